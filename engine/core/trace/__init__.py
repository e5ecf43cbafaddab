"""The trace: plain data between running and drawing, and its file format."""
