"""The parts of the page Your kernel."""
