"""What recognition errors make an agent do."""
