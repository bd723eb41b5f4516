"""What a report that gets emailed may show, and what stands in for the rest."""
