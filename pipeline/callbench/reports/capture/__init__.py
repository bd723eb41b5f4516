"""The ID capture benchmark, as a section of the report and on its own."""
