"""The CPU model for a whole program: memory that lasts from launch to launch, and one launch on it."""
