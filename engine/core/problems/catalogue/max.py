"""The largest value. NaN is skipped, as CUDA's fmax skips it."""

import math

import numpy as np

from ..problem import Problem, Solution, whole_row


def solve(rows: np.ndarray) -> Solution:
    return Solution(np.fmax.reduce(rows, axis=1))


def join(partials: np.ndarray, data: object) -> np.ndarray:
    return solve(partials.T).values


PROBLEM = Problem(
    "max",
    "max",
    solve,
    operator="max",
    plain=True,
    join=join,
    start=-math.inf,
    made_of=whole_row,
    exposing=("distinct", "negative", "falling", "close", "large"),
    called="max maximum",
    rank=1,
)
