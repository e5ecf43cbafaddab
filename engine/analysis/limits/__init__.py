"""What limits a kernel's speed: from a sample of its run to counts, and from counts to a time."""
