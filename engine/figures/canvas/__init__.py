"""What every picture is drawn with: paths, labels, colours, numbers and source text."""
