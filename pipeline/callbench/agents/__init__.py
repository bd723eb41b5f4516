"""Voice agents under test: capturing IDs, and acting on misheard text."""
