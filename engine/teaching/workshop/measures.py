"""What the questions count in a run."""

from ...analysis.report import Report
from ...analysis.story import Step
from ...core.trace.data import Totals
from ...figures.canvas.numbers import result_text


def rounds(report: Report) -> list[Step]:
    """The shown block's steps that combine values."""
    return [step for step in report.story.steps if step.kind in ("combine", "shuffle", "atomic")]


def totals(report: Report) -> Totals:
    assert report.totals, "only a run that was saved long ago has none"
    return report.totals


def gave(report: Report) -> str:
    return result_text(report.result, report.trace.dtype)


def should_give(report: Report) -> str:
    return result_text(report.expected, report.trace.dtype)
