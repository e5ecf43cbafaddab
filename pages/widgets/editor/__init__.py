"""The code editor of Your kernel and of the Workshop's exercises."""
