"""The index of the largest value; of several, the first."""

import math
from functools import partial

import numpy as np

from ..positions import best_of, first_of
from ..problem import Problem

PROBLEM = Problem(
    "argmax",
    "argmax",
    partial(first_of, np.fmax),
    gives_index=True,
    join=partial(best_of, np.fmax),
    start=-math.inf,
    exposing=("distinct", "negative", "falling", "ties", "close", "large"),
    called="argmax",
    may_be_called="max maximum",
    rank=11,
)
