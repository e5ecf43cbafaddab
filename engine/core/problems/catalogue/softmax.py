"""exp(x), scaled so that each row adds up to 1."""

import numpy as np

from ..problem import Problem, Solution, rounding


def solve(rows: np.ndarray) -> Solution:
    x = rows.astype(np.float64)
    powers = np.exp(x - x.max(axis=1, keepdims=True))
    shares = powers / powers.sum(axis=1, keepdims=True)
    # exp turns a rounding of its argument into a share of its value, and may flush a tiny one to zero.
    largest = np.where(np.isfinite(x), np.abs(x), 0).max(axis=1, keepdims=True)
    flushed = float(np.finfo(np.float64 if rows.itemsize == 8 else np.float32).smallest_normal)
    return Solution(shares, shares, shares * rounding(rows) * (16 + 4 * largest) + flushed)


PROBLEM = Problem(
    "softmax",
    "softmax",
    solve,
    answer="each",
    per_row=True,
    exposing=("distinct", "offset", "far-below", "far-apart"),
    called="softmax",
    may_be_called="max sum",
    rank=23,
)
