"""From a faulty kernel to a fix that has been run: its hazards suggest edits, and each is checked."""
