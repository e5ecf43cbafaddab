"""A matrix times a matrix, or times a vector."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...number_types import number_type
from ..problem import Problem, Shape, Solution


def solve(a: np.ndarray, b: np.ndarray) -> Solution:
    wide = np.float64 if number_type(a.dtype).is_float or number_type(b.dtype).is_float else np.int64
    a, b = a.astype(wide), b.astype(wide)
    return Solution(a @ b, np.abs(a).astype(np.float64) @ np.abs(b).astype(np.float64))


def layouts(shapes: Sequence[Shape], results: int) -> Iterator[tuple[Shape, ...]]:
    """For M x K times K x N, the three sizes give K. So does the shape of either input."""
    a, b = map(math.prod, shapes)
    if len(shapes[0]) == 3:
        batch, rows, inner = shapes[0]
        if columns := results // (batch * rows):
            for second in ((batch, inner, columns), (inner, columns)):
                yield shapes[0], second, (batch, rows, columns)
    by_sizes = math.isqrt(a * b // results)
    by_shape = [shapes[0][-1]] if len(shapes[0]) > 1 else []
    for inner in dict.fromkeys([*by_shape, by_sizes]):
        if inner < 2 or a % inner:
            continue
        rows = a // inner
        columns = b // inner if b == inner * (b // inner) and results <= rows * (b // inner) else 0
        columns = columns or -(-results // rows)
        if rows > 1 and columns > 1:
            yield (rows, inner), (inner, columns), (rows, columns)
        elif rows > 1:
            yield (rows, inner), (inner,), (rows,)
        elif columns > 1:
            yield (inner,), (inner, columns), (columns,)


def second_turned(a: np.ndarray, b: np.ndarray) -> Solution:
    return solve(a, b.reshape(b.shape[::-1]).T if b.ndim == 2 else b)


def first_turned(a: np.ndarray, b: np.ndarray) -> Solution:
    return solve(a.reshape(a.shape[::-1]).T if a.ndim == 2 else a, b)


_PLAIN = Problem(
    "matmul",
    "matrix product",
    solve,
    inputs=2,
    answer="table",
    layouts=layouts,
    exposing=("distinct", "large"),
    called="matmul matmult matrixmul matrixmult matrixmultiply matrixmultiplication matrixproduct "
    "matvec gemm sgemm dgemm gemv sgemv",
    may_be_called="dot",
    rank=30,
)
PROBLEM = replace(
    _PLAIN,
    variants=(
        replace(_PLAIN, title="matrix product with the second matrix transposed", solve=second_turned),
        replace(_PLAIN, title="matrix product with the first matrix transposed", solve=first_turned),
    ),
)
