"""The findings on confidence, as a section of the report and on their own."""
