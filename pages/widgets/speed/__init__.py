"""The controls of Speed."""
