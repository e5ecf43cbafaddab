"""The sum, divided by the count."""

from dataclasses import replace

import numpy as np

from ..problem import Problem, Solution, whole_row
from ..totals import add_partials, totals


def solve(rows: np.ndarray) -> Solution:
    total, count = totals(rows), rows.shape[1]
    return Solution(total.values / count, total.magnitude / count)


def rounded_towards_zero(rows: np.ndarray) -> Solution:
    return Solution(np.trunc(solve(rows).values.astype(np.float64)))


_PLAIN = Problem(
    "mean",
    "mean",
    solve,
    operator="add",
    join=add_partials,
    made_of=whole_row,
    exposing=("distinct", "large"),
    called="mean average avg",
    may_be_called="sum",
    rank=4,
)
_UNDIVIDED = replace(_PLAIN, title="undivided sum", solve=totals)
_ROUNDED = replace(_PLAIN, title="mean in whole numbers", solve=rounded_towards_zero)
PROBLEM = replace(_PLAIN, variants=(_UNDIVIDED, _ROUNDED))
