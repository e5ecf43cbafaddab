"""From a trace's hazards to findings in words, and the verdict."""
