"""A matrix with its rows and columns exchanged."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..problem import Problem, Shape, Solution


def solve(matrix: np.ndarray) -> Solution:
    return Solution(np.swapaxes(matrix, -1, -2))


def layouts(shapes: Sequence[Shape], results: int) -> Iterator[tuple[Shape, ...]]:
    """A flat input may be any matrix with that many values."""
    (shape,), size = shapes, math.prod(shapes[0])
    widths = [width for width in range(2, math.isqrt(size) + 1) if size % width == 0][::-1]
    flat = [each for width in widths for each in ((size // width, width), (width, size // width))]
    for matrix in [shape] if len(shape) > 1 else dict.fromkeys(flat):
        yield matrix, (*matrix[:-2], matrix[-1], matrix[-2])


PROBLEM = Problem(
    "transpose",
    "transpose",
    solve,
    answer="table",
    layouts=layouts,
    exposing=("distinct", "large"),
    called="transpose",
    rank=31,
)
