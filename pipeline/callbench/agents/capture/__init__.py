"""The ID capture benchmark: spoken IDs, an agent that hears them, and how it fared."""
