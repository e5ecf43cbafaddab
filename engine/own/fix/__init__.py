"""Finds a tested fix for a faulty kernel. Its hazards suggest edits, and each edited kernel is checked."""
