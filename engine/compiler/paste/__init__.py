"""From what people hand over to source text."""
