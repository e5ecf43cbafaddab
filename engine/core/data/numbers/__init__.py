"""Own numbers, as people type, paste and save them: the right values, or a message, never a guess."""
