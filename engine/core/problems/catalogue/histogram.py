"""How often each whole number occurs, from 0 to the largest."""

import numpy as np

from ..problem import Problem, Solution
from ..totals import add_partials


def solve(rows: np.ndarray) -> Solution:
    bins = rows.astype(np.int64)
    return Solution(np.array([np.bincount(row, minlength=bins.max() + 1) for row in bins]))


PROBLEM = Problem(
    "histogram",
    "histogram",
    solve,
    answer="bins",
    join=add_partials,
    exposing=("every-bin", "ones"),
    called="histogram hist histo",
    may_be_called="sum",
    rank=22,
)
