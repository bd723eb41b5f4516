"""Words and charts for the `capture` section, which its template calls as `capture.NAME`."""
