"""Whether each engine knows when it mishears, and the thresholds to act on."""
