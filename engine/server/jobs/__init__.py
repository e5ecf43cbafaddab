"""Many people, one server: runs queue for a few worker processes, and their results are kept for a while."""
