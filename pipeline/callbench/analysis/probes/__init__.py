"""What the probes show of each engine."""
