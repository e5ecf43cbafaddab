"""The finding that the answer is wrong: what it was, and which other finding explains it."""

from dataclasses import replace

from ..core.number_types import number_type
from ..trace.data import Trace
from .finding import Finding
from .story import Story
from .verdict import Verdict
from .words import number


def with_answer(findings: list[Finding], trace: Trace, story: Story, verdict: Verdict) -> list[Finding]:
    """Say in the wrong-result finding what the answer was, and add one if only the GPU's answer is wrong."""
    causes = [f for f in findings if f.kind != "wrong-result"]
    wrong = [f for f in findings if f.kind == "wrong-result"]
    if verdict.correct is not False or trace.result is None:
        hidden = " This data hides it: the answer is right by luck." if verdict.correct else ""
        return [*causes, *(replace(f, what=f.what + hidden) for f in wrong)]

    result, expected = trace.result, trace.reference.expected
    line = story.steps[-1].line if story.steps else 1
    if not causes and trace.checked == "shown-block" and _wrapped(trace):
        what = (
            f"The true total, {number(expected)}, does not fit {trace.dtype}, so it wraps around to "
            f"{number(result)}."
        )
        causes = [
            Finding(
                "overflow",
                line,
                "The total does not fit its type",
                what,
                "Use a wider type, or smaller data.",
            )
        ]
    answer = f"The answer is {number(result)}, and should be {number(expected)}."
    first = wrong[0] if wrong else Finding("wrong-result", line, "The answer is wrong", "", "")
    first = replace(first, what=f"{answer} {first.what}".strip())
    if causes:
        first = replace(
            first, advice=f"Mend the fault on line {causes[0].line} first: this may well follow from it."
        )
    elif verdict.precision_lost:
        first = replace(first, headline="Precision was lost", what=answer, advice=verdict.note)
    return [*causes, first] if causes else [first, *wrong[1:]]


def _wrapped(trace: Trace) -> bool:
    result, expected, dtype = trace.result, trace.reference.expected, number_type(trace.dtype)
    if isinstance(result, int) and isinstance(expected, int):
        return (result - expected) % 256**dtype.size == 0
    return isinstance(expected, float) and dtype.is_float and abs(expected) > dtype.highest
