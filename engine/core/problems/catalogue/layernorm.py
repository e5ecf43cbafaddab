"""Each row less its mean, over its standard deviation; then times a weight, plus a bias."""

from functools import partial

from ..norms import normalised
from ..problem import Problem

PROBLEM = Problem(
    "layernorm",
    "layer norm",
    partial(normalised, centred=True),
    optional=("weight", "bias"),
    takes_epsilon=True,
    answer="each",
    per_row=True,
    called="layernorm",
    may_be_called="mean variance var welford sum",
    rank=24,
)
