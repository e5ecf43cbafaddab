"""The sum, divided by the count."""

import numpy as np

from ..problem import Problem, Solution
from ..totals import totals


def solve(rows: np.ndarray) -> Solution:
    total, count = totals(rows), rows.shape[1]
    return Solution(total.values / count, total.magnitude / count)


PROBLEM = Problem("mean", "mean", solve, operator="add", rank=4)
