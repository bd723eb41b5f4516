"""Words and charts for the `inject` section, which its template calls as `inject.NAME`."""
