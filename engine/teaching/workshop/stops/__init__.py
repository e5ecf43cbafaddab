"""The stops, a file for each part of the tour. Every figure in an answer comes from the stop's `Evidence`."""
