"""One syntax tree for both languages, what can be told from it, and changes to its text."""
