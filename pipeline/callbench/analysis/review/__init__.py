"""What the confidential tables and pages show, which quote calls and name them."""
