"""Why one kernel is faster than another. Compare, Speed and the clinic all use what `profile` finds."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from ...analysis.limits import wording
from ...analysis.limits.estimate import Estimate
from ...analysis.timings.ladder import LADDER
from ...analysis.timings.results import BenchmarkCase
from ...analysis.timings.tables import size_text
from ...core.markup import element, tag
from ...explore.estimates import estimate_of
from ...figures.summary.limits import limits_html
from .parts import Columns, Panel, Part, Text


def _label(values: str) -> str:
    return f"These are estimates for {values} on an {wording.CARD}, not measurements. {wording.KNOWN_ERROR}"


def limits_layout(estimates: Mapping[str, Estimate], values: str, rivals: bool = True) -> Iterator[Part]:
    """Two kernels' limits side by side, under their titles. `rivals` is whether they do the same job."""
    longest = max(each.limit.microseconds for each in estimates.values())
    yield Columns(
        [
            [
                Text(f"about {wording.time_text(each.microseconds)}", lead=f"{title}:"),
                Panel(limits_html(each, longest)),
            ]
            for title, each in estimates.items()
        ],
        boxed=True,
    )
    if rivals:
        slower, faster = sorted(estimates.values(), key=lambda each: -each.microseconds)
        yield Text(wording.why_faster(slower, faster), lead="From the slower to the faster.")
    yield Text(f"{wording.CHART} {_label(values)}", "quiet")


def ladder_limits_layout(cases: list[BenchmarkCase]) -> Iterator[Part]:
    """`cases` are the rungs, in order."""
    if not cases:
        return
    first, *_ = estimates = [estimate_of(case) for case in cases]
    reasons = [f"The limit is {first.limit.title.lower()}. {first.limit.why}"]
    reasons += [wording.why_faster(*pair) for pair in pairwise(estimates)]
    rows = (
        element("p", "", tag("b", "", f"{case.name}. "), tag("span", "", f"{LADDER[case.name][0]}. {reason}"))
        for case, reason in zip(cases, reasons, strict=True)
    )
    yield Panel(element("div", "rl-limits", *rows))
    yield Text(_label(f"{size_text(cases[0].n)} {cases[0].dtype} values"), "quiet")
