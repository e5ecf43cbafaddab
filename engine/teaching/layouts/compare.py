"""Compare: two algorithms on the same data, with what each costs."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from ...analysis.report import Report
from ...analysis.story import Step
from ...analysis.timings.contests import work_of
from ...analysis.timings.results import Timed
from ...analysis.timings.tables import size_text
from ...core.text import counted
from ...explore.estimates import estimate_of
from ...figures.block.cells import Overlay
from ...figures.summary import panels
from ...kernels import Algorithm
from .limits import limits_layout
from .parts import Columns, Heading, Panel, Part, Player, Prose, Slot

OPENING = ("interleaved-strided", "sequential")
"""The algorithms that the page opens with. The first has bank conflicts, and the second has none."""
_SAME_DATA = "Two kernels work on the same data, step by step. Each box is a memory cell. Press **Play**."
_BANKS = (
    "Shared memory has 32 **banks**. Threads of a **warp** (a group of 32) that want different cells of one "
    "bank must take turns. At worst, that takes **{} on the left** and **{} on the right**."
)
_WARPS = (
    "A **warp** is a group of 32 threads that run together. It **diverges** when some of them work and the "
    "rest wait. At worst, that happens to **{} on the left** and **{} on the right**."
)
_COSTS = (
    "“One block” is the first block of the first launch. To see where a cost arises, choose Warps or Banks "
    "above the picture."
)


class Difference(NamedTuple):
    words: str
    step: int = 0
    """The first step at which it is largest."""
    overlay: Overlay = "values"


class Side(NamedTuple):
    algorithm: Algorithm
    report: Report


def side_titles(left: Side, right: Side) -> tuple[str, str]:
    first, second = left.algorithm.title, right.algorithm.title
    return first, f"{second} (again)" if first == second else second


def compare_layout(left: Side, right: Side, about: str = "") -> Iterator[Part]:
    """The slot "times" is for `times_layout`."""
    titles, reports = side_titles(left, right), (left.report, right.report)
    point = _main_difference(*reports)
    yield Prose(point.words)
    yield Player(reports, " beside ".join(titles), about, titles, point.step, point.overlay)
    yield Columns([list(_summary(title, side)) for title, side in zip(titles, (left, right), strict=True)])

    yield Heading("What each one costs")
    yield Prose(_COSTS, "quiet")
    yield Panel(panels.costs_html(dict(zip(titles, reports, strict=True))))

    yield Heading("Measured times")
    yield Slot("times")

    yield Heading("What differs in the source")
    yield Panel(panels.difference_html(left.report.trace.source, right.report.trace.source, titles=titles))


def times_layout(times: Mapping[str, Timed | None]) -> Iterator[Part]:
    """`times` has each side's time under its title. Only times for the same size share a scale."""
    by_size: dict[int | None, dict[str, Timed | None]] = {}
    for title, timed in times.items():
        by_size.setdefault(timed.measurement.n if timed else None, {})[title] = timed
    yield from (Panel(panels.times_html(alike)) for alike in by_size.values())
    cases = {title: timed.measurement.case for title, timed in times.items() if timed}
    if len(cases) == 2 and len(by_size) == 1:
        left, right = cases.values()
        estimates = {title: estimate_of(case) for title, case in cases.items()}
        yield Heading("What limits each one")
        yield from limits_layout(
            estimates, f"{size_text(left.n)} values", work_of(left.op) == work_of(right.op)
        )


def _main_difference(left: Report, right: Report) -> Difference:
    """The cost that the page opens on: bank conflicts if the two differ in those, or else divergence."""
    costs: tuple[tuple[Overlay, Callable[[Step], int], int, str, str], ...] = (
        ("banks", lambda step: step.bank_conflict_ways, 1, "turn", _BANKS),
        ("warps", lambda step: step.divergent_warps, 0, "warp", _WARPS),
    )
    for overlay, cost, free, unit, words in costs:
        sides = [[max(cost(step), free) for step in report.story.steps] for report in (left, right)]
        worst = [max(side, default=free) for side in sides]
        if worst[0] != worst[1]:
            step = sides[worst.index(max(worst))].index(max(worst))
            return Difference(words.format(*(counted(each, unit) for each in worst)), step, overlay)
    return Difference(_SAME_DATA)


def _summary(title: str, side: Side) -> Iterator[Part]:
    yield Prose(f"**{title}.** {side.algorithm.summary}")
    if side.report.findings:
        yield Panel(panels.findings_html(side.report, "player"))
