"""What surrounds every page: its style, its address and its watch on the server."""
