"""Warm processes for work that can crash, hang or eat memory: compiling, and anything on a GPU.

Each kind of work has a process of its own, so that a faulting kernel does not cost the warm compiler.
"""

from .child import inside, retire
from .worker import Worker

__all__ = ["COMPILER", "PASTED", "Worker", "inside", "retire"]

GIGABYTE = 2**30

COMPILER = Worker.shared("compiler", memory=3 * GIGABYTE, computes=True)
"""Compiles the kernels that ship with the package."""

PASTED = Worker.shared("compiler for your kernel", memory=2 * GIGABYTE, computes=True)
"""Compiles what users paste, apart from everything else."""
