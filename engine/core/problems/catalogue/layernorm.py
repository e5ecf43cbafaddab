"""Each row less its mean, over its standard deviation; then times a weight, plus a bias."""

from dataclasses import replace
from functools import partial

from ..norms import normalised
from ..problem import Problem

_PLAIN = Problem(
    "layernorm",
    "layer norm",
    partial(normalised, centred=True),
    optional=("weight", "bias"),
    takes_epsilon=True,
    answer="each",
    per_row=True,
    exposing=("distinct", "offset", "zeros"),
    called="layernorm",
    may_be_called="mean variance var welford sum",
    rank=24,
)
_SAMPLE = replace(
    _PLAIN, title="layer norm with the sample variance", solve=partial(normalised, centred=True, sample=True)
)
PROBLEM = replace(_PLAIN, variants=(_SAMPLE,))
