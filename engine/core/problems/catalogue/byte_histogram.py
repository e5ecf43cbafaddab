"""A histogram of the input's bytes, for kernels that load them a word at a time."""

from dataclasses import replace

import numpy as np

from ..problem import Solution
from . import histogram


def as_bytes(words: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(words).view(np.uint8)


def solve(rows: np.ndarray) -> Solution:
    return histogram.solve(as_bytes(rows))


PROBLEM = replace(
    histogram.PROBLEM,
    name="byte-histogram",
    title="histogram of bytes",
    solve=solve,
    counted=as_bytes,
    exposing=("every-byte", "ones"),
    rank=26,
)
