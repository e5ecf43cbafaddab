"""The smallest value. NaN is skipped, as CUDA's fmin skips it."""

import math

import numpy as np

from ..problem import Problem, Solution, whole_row


def solve(rows: np.ndarray) -> Solution:
    return Solution(np.fmin.reduce(rows, axis=1))


def join(partials: np.ndarray, data: object) -> np.ndarray:
    return solve(partials.T).values


PROBLEM = Problem(
    "min",
    "min",
    solve,
    operator="min",
    plain=True,
    join=join,
    start=math.inf,
    made_of=whole_row,
    exposing=("distinct", "offset", "arange", "close", "large"),
    called="min minimum",
    rank=2,
)
