"""The smallest value. NaN is skipped, as CUDA's fmin skips it."""

import numpy as np

from ..problem import Problem, Solution


def solve(rows: np.ndarray) -> Solution:
    return Solution(np.fmin.reduce(rows, axis=1))


PROBLEM = Problem("min", "min", solve, operator="min", plain=True, rank=2)
