"""The population variance: the mean of the squared distances from the mean."""

from dataclasses import replace

import numpy as np

from ..problem import Problem, Solution, rounding, whole_row


def solve(rows: np.ndarray) -> Solution:
    values, eps = rows.astype(np.float64), rounding(rows)
    mean, variance = np.abs(values.mean(axis=1)), values.var(axis=1)
    # Far from zero, a sound method still rounds its mean. One that cancels is off by eps times its square.
    slack = 4 * eps * (variance + mean * np.sqrt(variance)) + rows.shape[1] * (eps * mean) ** 2
    return Solution(variance, variance, slack)


def rescaled(rows: np.ndarray, times: float) -> Solution:
    plain = solve(rows)
    return Solution(plain.values * times, plain.magnitude * times, plain.slack * times)


def of_a_sample(rows: np.ndarray) -> Solution:
    return rescaled(rows, rows.shape[1] / max(rows.shape[1] - 1, 1))


def squared_deviations(rows: np.ndarray) -> Solution:
    return rescaled(rows, rows.shape[1])


def deviation(rows: np.ndarray) -> Solution:
    plain = solve(rows)
    root = np.sqrt(plain.values)
    return Solution(root, root, np.sqrt(plain.values + plain.slack) - root)


_PLAIN = Problem(
    "variance",
    "variance",
    solve,
    made_of=whole_row,
    exposing=("distinct", "offset"),
    called="variance var welford",
    may_be_called="mean average avg sum",
    rank=9,
)
PROBLEM = replace(
    _PLAIN,
    variants=(
        replace(_PLAIN, title="sample variance", solve=of_a_sample),
        replace(_PLAIN, title="sum of squared deviations", solve=squared_deviations),
        replace(_PLAIN, title="standard deviation", solve=deviation),
    ),
)
