"""The sum of the values."""

from ..problem import Problem, whole_row
from ..totals import add_partials, totals

PROBLEM = Problem(
    "sum",
    "sum",
    totals,
    operator="add",
    join=add_partials,
    made_of=whole_row,
    plain=True,
    exposing=("distinct", "large"),
    called="sum",
    may_be_called="histogram total",
    rank=0,
)
