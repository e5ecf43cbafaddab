"""Own numbers, as people type, paste and save them: the right values, or a message, never a guess."""

from .cells import ALL, Unclear
from .reader import MOST_BYTES, Numbers, read_file, read_numbers

__all__ = ["ALL", "MOST_BYTES", "Numbers", "Unclear", "read_file", "read_numbers"]
