"""Each row over the root of its mean square; then times a weight, plus a bias."""

from dataclasses import replace
from functools import partial

from ..norms import normalised
from ..problem import Problem

_PLAIN = Problem(
    "rmsnorm",
    "RMS norm",
    partial(normalised, centred=False),
    optional=("weight", "bias"),
    takes_epsilon=True,
    answer="each",
    per_row=True,
    exposing=("distinct", "offset", "zeros"),
    called="rmsnorm rms",
    may_be_called="layernorm mean sum",
    rank=25,
)
_FROM_ONE = replace(
    _PLAIN,
    title="RMS norm that multiplies by 1 + weight",
    solve=partial(normalised, centred=False, weight_offset=1),
)
PROBLEM = replace(_PLAIN, variants=(_FROM_ONE,))
