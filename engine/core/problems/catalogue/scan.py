"""The running total, each value included."""

from ..problem import Problem
from ..totals import running_totals


def made_of(place: int, length: int) -> range:
    return range(place + 1)


PROBLEM = Problem(
    "scan",
    "inclusive scan",
    running_totals,
    answer="each",
    made_of=made_of,
    exposing=("distinct", "large"),
    called="scan prefix inclusive cumsum",
    may_be_called="sum",
    rank=20,
)
