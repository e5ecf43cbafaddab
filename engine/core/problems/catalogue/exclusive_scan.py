"""The running total of the values before each."""

import numpy as np

from ..problem import Problem, Solution
from ..totals import running_totals


def solve(rows: np.ndarray) -> Solution:
    before = running_totals(np.hstack([np.zeros_like(rows[:, :1]), rows[:, :-1]]))
    # A kernel may subtract each value from its inclusive scan, and so round at that size.
    return Solution(before.values, running_totals(rows).magnitude)


def made_of(place: int, length: int) -> range:
    return range(place)


PROBLEM = Problem(
    "exclusive-scan",
    "exclusive scan",
    solve,
    answer="each",
    made_of=made_of,
    exposing=("distinct", "large"),
    called="scan prefix exclusive",
    may_be_called="sum cumsum",
    rank=21,
)
