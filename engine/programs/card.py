"""The card that the modelled device says it is. Its limits are those of compute capability 9.0."""

NAME = "Reduction Lab CPU model"
CAPABILITY = 9, 0
MULTIPROCESSORS = 4
"""Few, so that a grid which is sized to fill the card stays small."""
MEMORY_BYTES = 80 << 30
WARP = 32
THREADS = 1024
THREADS_PER_MULTIPROCESSOR = 2048
BLOCK = 1024, 1024, 64
GRID = 2**31 - 1, 65535, 65535
SHARED_BYTES = 48 << 10
"""In a block, unless the program asks for more."""
MOST_SHARED_BYTES = 227 << 10
CONSTANT_BYTES = 64 << 10
