"""What the questions and the marking count in a run."""

from ..analysis.report import Report
from ..analysis.story import Step
from ..figures.canvas.numbers import result_text


def rounds(report: Report) -> list[Step]:
    """The shown block's steps that combine values."""
    return [step for step in report.story.steps if step.kind in ("combine", "shuffle", "atomic")]


def longest_chain(report: Report) -> int:
    """In the shown block, the most additions that each had to wait for the one before."""
    values = report.story.values
    chains: dict[int, int] = {}
    # A value is made of more inputs than any of its parts, or is a copy of an earlier one.
    for index in sorted(range(len(values)), key=lambda index: values[index].inputs):
        parts = values[index].parts
        chains[index] = max((chains.get(part, 0) for part in parts), default=0) + max(len(parts) - 1, 0)
    return max(chains.values(), default=0)


def gave(report: Report) -> str:
    return result_text(report.result, report.trace.dtype)


def should_give(report: Report) -> str:
    return result_text(report.expected, report.trace.dtype)
