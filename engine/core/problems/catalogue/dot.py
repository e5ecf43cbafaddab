"""The sum of two arrays' products."""

from ..problem import Problem, whole_row
from ..totals import add_partials, totals

PROBLEM = Problem(
    "dot",
    "dot product",
    totals,
    inputs=2,
    operator="add",
    join=add_partials,
    made_of=whole_row,
    exposing=("distinct", "large"),
    called="dot",
    may_be_called="sum",
    rank=3,
)
