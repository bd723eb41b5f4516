"""How well spoken IDs are captured: policies, thresholds and the baseline."""
