"""Host code is read, never run: from either language to terms, and from terms to a launch."""
