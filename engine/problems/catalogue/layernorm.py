"""Each row less its mean, over its standard deviation; then times a weight, plus a bias."""

import numpy as np

from ..norms import normalised
from ..problem import Problem, Solution


def solve(
    rows: np.ndarray, epsilon: float, weight: np.ndarray | float = 1, bias: np.ndarray | float = 0
) -> Solution:
    return normalised(rows, True, epsilon, weight, bias)


PROBLEM = Problem(
    "layernorm",
    "layer norm",
    solve,
    optional=("weight", "bias"),
    takes_epsilon=True,
    answer="each",
    per_row=True,
    called="layernorm",
    may_be_called="mean variance var welford sum",
    rank=24,
)
