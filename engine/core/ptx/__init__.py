"""PTX as plain data: its parser, and what can be told from a program without running it."""
