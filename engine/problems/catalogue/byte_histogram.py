"""A histogram of the input's bytes, for kernels that load them a word at a time."""

from dataclasses import replace

import numpy as np

from ..problem import Solution
from . import histogram


def solve(rows: np.ndarray) -> Solution:
    return histogram.solve(np.ascontiguousarray(rows).view(np.uint8))


PROBLEM = replace(histogram.PROBLEM, name="byte-histogram", title="histogram of bytes", solve=solve, rank=26)
