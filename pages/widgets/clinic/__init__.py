"""The controls of the bug clinic."""
