"""The quarterly drift flow."""
