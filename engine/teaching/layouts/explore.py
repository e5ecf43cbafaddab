"""Explore: one run, step by step, and then all of its blocks."""

from collections.abc import Iterator

from ...analysis.report import Report
from ...explore.words import ABOUT, PRIMER, PRIMER_TITLE
from ...figures.sheets.sheet import settings_text
from ...figures.summary import overview, panels
from ...figures.summary.result_panel import result_html
from ...figures.summary.vector import is_vector
from ...kernels import Algorithm
from .parts import Folded, Heading, Overview, Panel, Part, Player, Prose, Slot


def explore_layout(
    report: Report, algorithm: Algorithm | None, title: str, about: str = ""
) -> Iterator[Part]:
    """A saved run has no `algorithm`. `title` and `about` are those of the player."""
    # The first screen has room for either the introduction or a long result.
    has_room = algorithm and not (report.comparison.note or is_vector(report))
    yield Prose(ABOUT.format(threads=report.story.threads) if has_room else "")
    yield Player((report,), title, about, result=result_html(report))
    if report.findings:
        yield Panel(panels.findings_html(report, "player"))

    yield Heading(overview.heading(report))
    if algorithm:
        yield Prose(f"**{algorithm.title}.** {algorithm.summary}")
    yield Slot("blocks")
    yield Overview(report, title, f"{settings_text(report)} · {report.trace.origin.label}")
    yield Panel(panels.totals_html({"Total": report}))
    yield Folded(PRIMER_TITLE, [Prose(PRIMER)])
