"""The population variance: the mean of the squared distances from the mean."""

import numpy as np

from ..problem import Problem, Solution, rounding, whole_row


def solve(rows: np.ndarray) -> Solution:
    values, eps = rows.astype(np.float64), rounding(rows)
    mean, variance = np.abs(values.mean(axis=1)), values.var(axis=1)
    # Far from zero, a sound method still rounds its mean. One that cancels is off by eps times its square.
    slack = 4 * eps * (variance + mean * np.sqrt(variance)) + rows.shape[1] * (eps * mean) ** 2
    return Solution(variance, variance, slack)


PROBLEM = Problem(
    "variance",
    "variance",
    solve,
    made_of=whole_row,
    exposing=("distinct", "offset"),
    called="variance var welford",
    may_be_called="mean average avg sum",
    rank=9,
)
