"""The numbers that go in: generated patterns, the user's own, and the answer they should give."""
