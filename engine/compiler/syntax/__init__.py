"""One syntax tree for every language, what can be told from it, and changes to its text."""
