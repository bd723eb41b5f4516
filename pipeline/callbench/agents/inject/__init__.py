"""Error injection: what a misheard word makes an agent do."""
