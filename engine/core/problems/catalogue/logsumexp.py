"""The logarithm of the sum of exp(x), which a softmax and a cross-entropy divide by."""

import numpy as np

from ..problem import Problem, Solution, rounding, whole_row


def solve(rows: np.ndarray) -> Solution:
    x = rows.astype(np.float64)
    largest = x.max(axis=1)
    values = largest + np.log(np.exp(x - largest[:, None]).sum(axis=1))
    # A relative error in the sum is an absolute error in its logarithm.
    return Solution(values, np.ones_like(values), rounding(rows) * (16 + 4 * np.abs(x).max(axis=1)))


PROBLEM = Problem(
    "logsumexp",
    "log-sum-exp",
    solve,
    per_row=True,
    made_of=whole_row,
    exposing=("distinct", "offset", "far-below", "far-apart", "peak"),
    called="logsumexp lse",
    may_be_called="log sum exp max",
    rank=10,
)
