"""The reader's own numbers: typed, pasted or uploaded, and kept in the browser."""
