"""The finding that the answer is wrong: what it was, and which other finding explains it."""

from dataclasses import replace

import numpy as np

from ...core.comparison import Comparison
from ...core.number_types import number_type
from ...core.problems.reference import Number
from ...core.ptx.dialects import DIALECTS
from ...core.trace.answer import Span, WrongValue, cell_at
from ...core.trace.data import Trace
from ...core.trace.hazards import (
    Absorbed,
    Cancellation,
    DroppedInput,
    RepeatedInput,
    WrongAnswerStored,
    WrongInputs,
)
from ..cell_names import answer_cell_named, cell_named, indexing_of
from ..story import Story
from ..words import number
from .finding import Finding
from .launch_faults import at_its_cause
from .slots import slot_of

_NAMED = 3


def with_answer(findings: list[Finding], trace: Trace, story: Story, comparison: Comparison) -> list[Finding]:
    """Say in the wrong-result finding what the answer was, and add one if only the GPU's answer is wrong."""
    causes = [at_its_cause(f, trace) for f in findings if f.kind != "wrong-result"]
    wrong = [f for f in findings if f.kind == "wrong-result"]
    if comparison.correct is not False or trace.result is None:
        hidden = " This data hides it: the answer is right by luck." if comparison.correct else ""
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
    if isinstance(result, tuple) and isinstance(expected, tuple) and len(comparison.wrong):
        answer = _by_element(trace, result, expected, comparison.wrong)
        known = next((each for each in trace.wrong_values if each.index == comparison.wrong[0]), None)
        # A list of ranges adds little to a hazard that follows one of the inputs.
        is_traced = isinstance(first.hazard, DroppedInput | RepeatedInput | WrongInputs)
        if known and not (is_traced and len(known.made_of or ()) > 1):
            answer += _origin(trace, known)
        if known and isinstance(first.hazard, WrongAnswerStored):
            first = _at_wrong_value(first, known, trace, story)
    first = replace(first, what=f"{answer} {first.what}".strip())
    if causes:
        first = replace(
            first, advice=f"Fix the fault on line {causes[0].line} first: it probably causes this one too."
        )
    elif isinstance(first.hazard, WrongAnswerStored) and not trace.reference.non_finite and _has_nan(result):
        advice = (
            "Every input is finite, so look for what makes NaN: exp of a large value, 0 / 0, or inf - inf."
        )
        first = replace(first, advice=advice)
    elif comparison.precision_lost and not isinstance(first.hazard, Absorbed | Cancellation):
        first = replace(first, headline="Precision was lost", what=answer, advice=comparison.note)
    return [*causes, first] if causes else [first, *wrong[1:]]


def _at_wrong_value(finding: Finding, value: WrongValue, trace: Trace, story: Story) -> Finding:
    """The finding, moved from the store of the answer's first value to the first value that is wrong."""
    cell = cell_at(trace.answer, value.index)
    slot = slot_of(story, *cell) if cell else None
    finding = replace(
        finding, what="", threads=(), slot=slot, step=finding.step if slot is not None else None
    )
    if value.line:
        return replace(finding, line=value.line)
    advice = (
        "Check the condition on this store, the end of its loop, and that the grid covers the whole output."
    )
    return replace(finding, headline="Part of the answer is never written", advice=advice)


def _by_element(
    trace: Trace, result: tuple[Number, ...], expected: tuple[Number, ...], wrong: np.ndarray
) -> str:
    def value(values: tuple[Number, ...], index: int) -> str:
        return number(values[index] if index < len(values) else 0)

    def named(index: int) -> str:
        cell = answer_cell_named(trace, index)
        return f"{cell} is {value(result, index)}, and should be {value(expected, index)}"

    total = max(len(result), len(expected))
    head = f"{len(wrong):,} of the {total:,} values {'is' if len(wrong) == 1 else 'are'} wrong"
    run = len(wrong) > _NAMED and wrong[-1] - wrong[0] == len(wrong) - 1 < total - 1
    where = (
        f", from {answer_cell_named(trace, wrong[0])} to {answer_cell_named(trace, wrong[-1])}" if run else ""
    )
    return f"{head}{where}: {'; '.join(map(named, wrong[:_NAMED].tolist()))}."


def _origin(trace: Trace, value: WrongValue) -> str:
    def spelled(span: Span) -> str:
        first, last, step = span
        cells = " to ".join(
            dict.fromkeys(cell_named(trace, trace.input_name, index) for index in (first, last))
        )
        is_column = indexing_of(trace, trace.input_name).shape[1:] == (step,)
        return f"{cells} in steps of {step:,}" if step > 1 and not is_column else cells

    cell = answer_cell_named(trace, value.index)
    if not value.line:
        return f" No {'program' if DIALECTS[trace.language].hides_threads else 'thread'} writes {cell}."
    if value.made_of is None:
        return ""
    more = value.inputs - sum((last - first) // max(step, 1) + 1 for first, last, step in value.made_of)
    made_of = ", ".join(map(spelled, value.made_of)) + (f" and {more:,} more" if more else "")
    should = spelled(value.should_be) if value.should_be else "no input"
    return f" {cell} is made of {made_of or 'no input'}, and should be made of {should}."


def _has_nan(result: Number | tuple[Number, ...]) -> bool:
    return any(value != value for value in (result if isinstance(result, tuple) else (result,)))


def _wrapped(trace: Trace) -> bool:
    result, expected, dtype = trace.result, trace.reference.expected, number_type(trace.dtype)
    if isinstance(result, int) and isinstance(expected, int):
        return (result - expected) % 256**dtype.size == 0
    return isinstance(expected, float) and dtype.is_float and abs(expected) > dtype.highest
