"""A vector's length."""

import numpy as np

from ..problem import Problem, Solution, rounding, whole_row
from ..totals import totals


def solve(rows: np.ndarray) -> Solution:
    length = np.sqrt(totals(rows, rows).values.astype(np.float64))
    return Solution(length, length, 4 * rounding(rows) * length)


PROBLEM = Problem(
    "l2-norm",
    "L2 norm",
    solve,
    made_of=whole_row,
    exposing=("distinct", "large"),
    may_be_called="sum dot",
    rank=6,
)
