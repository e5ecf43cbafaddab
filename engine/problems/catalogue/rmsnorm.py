"""Each row over the root of its mean square; then times a weight, plus a bias."""

import numpy as np

from ..norms import normalised
from ..problem import Problem, Solution


def solve(
    rows: np.ndarray, epsilon: float, weight: np.ndarray | float = 1, bias: np.ndarray | float = 0
) -> Solution:
    return normalised(rows, False, epsilon, weight, bias)


PROBLEM = Problem(
    "rmsnorm",
    "RMS norm",
    solve,
    optional=("weight", "bias"),
    takes_epsilon=True,
    answer="each",
    per_row=True,
    called="rmsnorm rms",
    may_be_called="layernorm mean sum",
    rank=25,
)
