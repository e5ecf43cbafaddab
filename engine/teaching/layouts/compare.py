"""Compare: two algorithms on the same data, with what each costs."""

from collections.abc import Iterator
from typing import NamedTuple

from ...analysis.report import Report
from ...analysis.timings.results import Timed
from ...explore.words import COSTS
from ...figures.summary import panels
from ...kernels import Algorithm
from .parts import Columns, Heading, Panel, Part, Player, Prose, Slot

OPENING = ("interleaved-divergent", "sequential")
"""The algorithms that the page opens with."""


class Side(NamedTuple):
    algorithm: Algorithm
    report: Report


def side_titles(left: Side, right: Side) -> tuple[str, str]:
    first, second = left.algorithm.title, right.algorithm.title
    return first, f"{second} (again)" if first == second else second


def compare_layout(left: Side, right: Side, about: str = "") -> Iterator[Part]:
    """The slot "times" is for `times_layout`."""
    titles, reports = side_titles(left, right), (left.report, right.report)
    yield Player(reports, " beside ".join(titles), about, titles)
    yield Columns([list(_summary(title, side)) for title, side in zip(titles, (left, right), strict=True)])

    yield Heading("What each one costs")
    yield Prose(COSTS, "quiet")
    yield Panel(panels.costs_html(dict(zip(titles, reports, strict=True))))

    yield Heading("Measured times")
    yield Slot("times")

    yield Heading("What differs in the source")
    yield Panel(panels.difference_html(left.report.trace.source, right.report.trace.source, titles=titles))


def times_layout(times: dict[str, Timed | None]) -> Iterator[Part]:
    """`times` has each side's time under its title."""
    yield Panel(panels.times_html(times))


def _summary(title: str, side: Side) -> Iterator[Part]:
    yield Prose(f"**{title}.** {side.algorithm.summary}")
    if side.report.findings:
        yield Panel(panels.findings_html(side.report, "player"))
