"""The index of the smallest value; of several, the first."""

import math
from functools import partial

import numpy as np

from ..positions import best_of, first_of
from ..problem import Problem

PROBLEM = Problem(
    "argmin",
    "argmin",
    partial(first_of, np.fmin),
    gives_index=True,
    join=partial(best_of, np.fmin),
    start=math.inf,
    exposing=("distinct", "offset", "ties", "close", "large"),
    called="argmin",
    may_be_called="min minimum",
    rank=12,
)
