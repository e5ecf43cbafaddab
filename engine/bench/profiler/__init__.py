"""`profile`: how fast a user's kernel is, what limits it, and what to change."""
