"""Reads the user's own numbers, typed, pasted or saved. What is unclear gets a message, never a guess."""
