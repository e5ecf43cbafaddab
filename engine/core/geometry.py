"""The sizes of a launch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

Dim3 = tuple[int, int, int]

WARP = 32
"""Threads per warp."""
SECTOR = 32
"""Global memory is moved in pieces of this many bytes."""


def dim3(size: int | tuple[int, ...]) -> Dim3:
    x, y, z = (*((size,) if isinstance(size, int) else size), 1, 1)[:3]
    return x, y, z


def trimmed(size: Sequence[int]) -> tuple[int, ...]:
    """The size without its trailing ones: (16, 1, 1) becomes (16,)."""
    return trimmed(size[:-1]) if len(size) > 1 and size[-1] == 1 else tuple(size)


def show(size: Sequence[int]) -> str:
    return "x".join(map(str, size))


@dataclass(frozen=True, eq=False)
class Geometry:
    """What stands between `<<<` and `>>>`."""

    grid: Dim3
    block: Dim3
    shared_bytes: int
    """Dynamic shared memory."""

    @property
    def blocks(self) -> int:
        return math.prod(self.grid)

    @property
    def threads(self) -> int:
        """The number of threads in one block."""
        return math.prod(self.block)
