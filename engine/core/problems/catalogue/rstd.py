"""What a layer norm multiplies a row by: 1 / sqrt(variance + epsilon)."""

import numpy as np

from ..norms import one_pass_error
from ..problem import Problem, Solution, rounding, whole_row


def solve(rows: np.ndarray, epsilon: float) -> Solution:
    scale = 1 / np.sqrt(rows.astype(np.float64).var(axis=1, keepdims=True) + epsilon)
    return Solution(scale, scale, scale * (8 * rounding(rows) + one_pass_error(rows, scale)))


PROBLEM = Problem(
    "rstd",
    "reciprocal standard deviation",
    solve,
    takes_epsilon=True,
    per_row=True,
    made_of=whole_row,
    exposing=("distinct", "offset"),
    may_be_called="mean variance var welford",
    rank=8,
)
