"""The largest value. NaN is skipped, as CUDA's fmax skips it."""

import numpy as np

from ..problem import Problem, Solution


def solve(rows: np.ndarray) -> Solution:
    return Solution(np.fmax.reduce(rows, axis=1))


PROBLEM = Problem("max", "max", solve, operator="max", plain=True, rank=1)
