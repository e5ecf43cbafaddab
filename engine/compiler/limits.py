"""What one check may cost. docs/security.md states these figures."""

SOURCE_CHARACTERS = 200_000
FILE_BYTES = 16 * 2**20
"""A notebook, with its outputs."""
INPUTS = 2**24
THREADS = 2**24
"""In one launch."""
BLOCK = (1024, 1024, 64)
BLOCK_THREADS = 1024
GRID = (2**31 - 1, 65_535, 65_535)
SHARED_BYTES = 227 * 1024
STATIC_SHARED_BYTES = 48 * 1024
BUFFER_BYTES = 2**30
"""All arrays together."""
COMPILE_SECONDS = 20.0
RUN_SECONDS = 4.0
"""The default for the model's run; the user may allow more."""
MAX_RUN_SECONDS = 600.0
REPEATS = 10_000
