"""The square of a vector's length."""

import numpy as np

from ..problem import Problem, Solution, whole_row
from ..totals import add_partials, totals


def solve(rows: np.ndarray) -> Solution:
    return totals(rows, rows)


PROBLEM = Problem(
    "sum-of-squares",
    "sum of squares",
    solve,
    join=add_partials,
    made_of=whole_row,
    exposing=("distinct", "large"),
    may_be_called="sum dot",
    rank=5,
)
