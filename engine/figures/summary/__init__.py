"""A run as a whole: its result, findings, counts and passes."""
