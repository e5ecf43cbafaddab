"""Each row over the root of its mean square; then times a weight, plus a bias."""

from functools import partial

from ..norms import normalised
from ..problem import Problem

PROBLEM = Problem(
    "rmsnorm",
    "RMS norm",
    partial(normalised, centred=False),
    optional=("weight", "bias"),
    takes_epsilon=True,
    answer="each",
    per_row=True,
    called="rmsnorm rms",
    may_be_called="layernorm mean sum",
    rank=25,
)
