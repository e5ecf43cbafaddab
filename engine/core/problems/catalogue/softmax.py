"""exp(x), scaled so that each row adds up to 1."""

from dataclasses import replace

import numpy as np

from ..problem import Problem, Solution, rounding
from . import logsumexp


def solve(rows: np.ndarray) -> Solution:
    x = rows.astype(np.float64)
    powers = np.exp(x - x.max(axis=1, keepdims=True))
    shares = powers / powers.sum(axis=1, keepdims=True)
    # exp turns a rounding of its argument into a share of its value, and may flush a tiny one to zero.
    largest = np.where(np.isfinite(x), np.abs(x), 0).max(axis=1, keepdims=True)
    flushed = float(np.finfo(np.float64 if rows.itemsize == 8 else np.float32).smallest_normal)
    return Solution(shares, shares, shares * rounding(rows) * (16 + 4 * largest) + flushed)


def logarithm(rows: np.ndarray) -> Solution:
    total = logsumexp.solve(rows)
    values = rows.astype(np.float64) - total.values[:, None]
    return Solution(values, np.abs(values) + 1, np.asarray(total.slack)[:, None])


def causal(rows: np.ndarray) -> Solution:
    """Row r sees its first r + 1 values. The rows of a taller table are several squares."""
    count, length = rows.shape
    seen = np.arange(length) <= np.arange(count)[:, None] % length
    return solve(np.where(seen, rows, -np.inf).astype(rows.dtype if rows.dtype.kind == "f" else np.float32))


def undivided(rows: np.ndarray) -> Solution:
    shares = solve(rows)
    largest = shares.values.max(axis=1, keepdims=True)
    return Solution(shares.values / largest, shares.values / largest, shares.slack / largest)


_PLAIN = Problem(
    "softmax",
    "softmax",
    solve,
    answer="each",
    per_row=True,
    exposing=("distinct", "offset", "far-below", "far-apart", "peak"),
    called="softmax",
    may_be_called="max sum",
    rank=23,
)
PROBLEM = replace(
    _PLAIN,
    variants=(
        replace(_PLAIN, title="log softmax", solve=logarithm),
        replace(_PLAIN, title="causal softmax", solve=causal),
        replace(_PLAIN, title="exp(x - max)", solve=undivided),
    ),
)
