"""Error injection, as a section of the report and on its own."""
