"""What an engine's confidence says about its errors, and what an agent should do with it."""
