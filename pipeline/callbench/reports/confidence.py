"""Words and charts for the `confidence` section, which its template calls as `confidence.NAME`."""
