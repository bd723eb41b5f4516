"""What cannot be made again: the append-only transcript store, and versioned records."""
