"""The sum, divided by the count."""

import numpy as np

from ..problem import Problem, Solution, whole_row
from ..totals import add_partials, totals


def solve(rows: np.ndarray) -> Solution:
    total, count = totals(rows), rows.shape[1]
    return Solution(total.values / count, total.magnitude / count)


PROBLEM = Problem(
    "mean",
    "mean",
    solve,
    operator="add",
    join=add_partials,
    made_of=whole_row,
    called="mean average avg",
    may_be_called="sum",
    rank=4,
)
