"""Says what a kernel computed, as a sentence and, where it can, as a NumPy expression.

The kernel runs once on the tape. An expression is read off the tape for a sample of the outputs, and is kept
only if it then has the value of every output, in that run and in another on fresh data. Where none is found,
the sentence says which inputs each output is made of.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ....analysis.words import listed
from ....core.errors import InputError
from ....core.expression import evaluate
from ....core.number_types import number_type
from ....core.plan import Buffer, Plan
from ....core.trace.answer import Cells
from ....core.usage import processor_time
from ..machine.launches import run_launches
from ..machine.stops import Endless, OverLimit
from ..tape import Recording, fresh_session, record
from ..tape.structure import Structure
from .dependence import dependence, unused
from .outputs import Context, Explanation, explain
from .sentence import Sentence, said_of
from .spelling import ConstantSpelling
from .trial import Data, Trial, holds_data, parameters, with_data

MOST_VALUES = 1 << 19
"""With more values than this in its arrays, a kernel is only said to read some and to write others."""
_GLANCE_SECONDS = 0.05


@dataclass(frozen=True)
class Description:
    sentence: str
    formula: str | None
    """An expression for `evaluate` that gives the output from cell 0 on, or a tuple with one for each
    output."""
    any_data: bool
    """Whether the data decided no address, and no branch around a memory access, a barrier or a loop.

    Then each thread makes the same accesses on any data, so the hazard checks of one run hold for all data.
    """
    is_too_large: bool = False
    """Whether a smaller launch would be described more fully."""


def describe(plan: Plan, scalars: Mapping[str, float], seconds: float | None = None) -> Description:
    """`scalars` has the kernel's scalar parameters, in their order. Each of its runs may take `seconds`."""
    with np.errstate(all="ignore"):
        if sum(buffer.size for buffer in plan.buffers) > MOST_VALUES:
            return _at_a_glance(plan, record(fresh_session(plan, _GLANCE_SECONDS), ()), is_large=True)
        started = processor_time()
        tried, recording = _recorded(with_data(plan, "positive", "positive", 1), scalars, seconds)
        if recording.tape.chooses_addresses or (recording.tape.steering and _has_integers(plan)):
            left = None if seconds is None else max(seconds - (processor_time() - started), _GLANCE_SECONDS)
            tried, recording = _recorded(with_data(plan, "shuffled", None, 1), scalars, left)
        if recording.stop:
            return _at_a_glance(
                plan,
                recording,
                isinstance(recording.stop, OverLimit) and not isinstance(recording.stop, Endless),
            )
        return _described(Context(tried, scalars, recording, Structure(recording.tape)), seconds)


def _has_integers(plan: Plan) -> bool:
    return not all(number_type(buffer.dtype).is_float for buffer in plan.inputs)


def _recorded(plan: Plan, scalars: Mapping[str, float], seconds: float | None) -> tuple[Plan, Recording]:
    inputs = [buffer.name for buffer in plan.buffers if holds_data(buffer)]
    return plan, record(fresh_session(plan, seconds), inputs, scalars)


def _at_a_glance(plan: Plan, recording: Recording, is_large: bool) -> Description:
    arrays = [(b.name, recording.arrays[b.name]) for b in plan.buffers if b.name in recording.arrays]
    written = [f"`{name}`" for name, own in arrays if own.written.any()]
    read = [f"`{name}`" for name, own in arrays if own.read.any() and plan.buffer(name).role == "input"]
    seen = listed(
        [f"{verb} {listed(names)}" for verb, names in (("reads", read), ("writes", written)) if names]
    )
    reason = (
        "This launch is too large to follow each value through it, but a smaller one can be described."
        if is_large
        else "The run stopped before its end, so it is not known what it computes."
    )
    return Description(f"It {seen}. {reason}" if seen else reason, None, False, is_large)


def _described(context: Context, seconds: float | None) -> Description:
    plan, tape, arrays = context.plan, context.recording.tape, context.recording.arrays
    any_data = not (tape.steering or tape.chooses_addresses or tape.guards_memory)
    written = [b for b in plan.buffers if b.name in arrays and arrays[b.name].written.any()]
    outputs = [buffer for buffer in written if buffer.role != "scratch"] or written
    if not outputs:
        return Description("It writes to none of its arrays.", None, any_data)
    given, found = parameters(plan, context.scalars), {}
    for buffer in outputs:
        trial = Trial(given, arrays[buffer.name].values, _rounding(context, buffer))
        if explanation := explain(context, buffer, trial, _numbers(context, buffer)):
            found[buffer.name] = explanation
    formulas = _tested(context, found, seconds)
    said = []
    for buffer in outputs:
        if buffer.name in formulas:
            said += found[buffer.name].sentences()
        else:
            said += dependence(context, buffer, Sentence(_numbers(context, buffer)))
        if not (own := arrays[buffer.name].written).all() and not tape.chooses_addresses:
            said.append(
                said_of(buffer.name, ~own.reshape(buffer.shape), "is never written", "are never written")
            )
    if not tape.chooses_addresses:
        said += unused(context, outputs)
    if tape.steering or (tape.chooses_addresses and len(formulas) < len(outputs)):
        said.append(f"This holds for the data that was tried: {_decided(context)}.")
    each = [formulas.get(buffer.name) for buffer in outputs]
    return Description(" ".join(said), ", ".join(filter(None, each)) if all(each) else None, any_data)


def _decided(context: Context) -> str:
    lines = sorted({instruction.line for instruction, _ in context.recording.tape.steering})
    if not lines:
        return "the data decides which cells it uses"
    where = f"line {lines[0]}" if len(lines) == 1 else f"lines {listed(list(map(str, lines[:4])))}"
    return f"the data decides which way it goes on {where}"


def _numbers(context: Context, buffer: Buffer) -> ConstantSpelling:
    return ConstantSpelling(15 if buffer.dtype == "float64" else 7, context.scalars)


def _rounding(context: Context, buffer: Buffer) -> float:
    """The share of a value that rounding can explain. It grows with the number of terms in a total."""
    terms = max(float(context.structure.count.max()), 1)
    eps = max(context.recording.tape.eps, number_type(buffer.dtype).eps)
    if eps > number_type("float32").eps:
        return eps * (2 + math.log2(terms) / 4)
    return eps * (16 + math.sqrt(min(terms, MOST_VALUES)))


def _tested(
    context: Context, found: Mapping[str, Explanation], seconds: float | None
) -> dict[str, str | None]:
    """The explanations that also hold in a run on fresh data, each with its formula if it has one."""
    if not found:
        return {}
    texts = {name: explanation.on_written_cells().code.text for name, explanation in found.items()}
    plan = _fresh_plan(context, list(texts.values()))
    session = fresh_session(plan, seconds)
    if run_launches(session, lambda batch: ()):
        return {}
    given, formulas = parameters(plan, context.scalars), dict[str, str | None]()
    for name, explanation in found.items():
        buffer = plan.buffer(name)
        trial = Trial(given, session.read(Cells(name, buffer.size)), _rounding(context, buffer))
        agrees = trial.agrees(texts[name])
        if agrees is not None and agrees[explanation.covered].all():
            # The middle cell of a reversal is never written, and has the formula's value all the same.
            fits = explanation.is_complete and math.prod(explanation.layout.shape) <= buffer.size
            whole = [texts[name]] if fits and explanation.layout.written.mean() > 0.9 else []
            formulas[name] = next(filter(trial.is_exact, [*whole, explanation.formula()]), None)
    return formulas


def _fresh_plan(context: Context, formulas: list[str]) -> Plan:
    """Data of both signs, unless it would not do as indices or the formulas have no finite value for it."""
    tape = context.recording.tape
    choices: list[tuple[Data, Data]] = [("signed", "signed"), ("positive", "positive")]
    if tape.steering and _has_integers(context.plan):
        choices = [("signed", "shuffled"), ("positive", "shuffled")]
    if tape.chooses_addresses:
        choices = [("signed", "shuffled"), ("shuffled", "shuffled")]
    first, second = choices
    plan = with_data(context.plan, *first, 2)
    try:
        given = parameters(plan, context.scalars)
        if all(np.isfinite(evaluate(text, given)).all() for text in formulas):
            return plan
    except InputError:
        pass
    return with_data(context.plan, *second, 2)
