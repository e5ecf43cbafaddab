"""Why a run with no finding may still not pass. Each doubt is a sentence, and most end in a question."""

from collections.abc import Iterator

import numpy as np

from ...analysis.words import listed, number
from ...core.number_types import number_type
from ...core.ptx.markers import NOT_CHECKED
from ...core.text import counted
from ...core.trace.answer import cell_name
from ...core.trace.data import Trace
from ...core.wording import Message, Option, give
from ..call.make_plan import make_plan
from ..recognition.observed import Attempt, Observed
from ..recognition.recognise import hands_over_totals
from ..search.shapes import products
from .prepare import Prepared


def doubts(prepared: Prepared, trace: Trace) -> Iterator[str]:
    call, trial, purpose = prepared.call, prepared.completed.trial, prepared.completed.purpose
    options, claim = trial.survey.options, purpose.recognition.claim
    if not trial.run.finished:
        return
    if call.kernel.checking_failed:
        yield NOT_CHECKED
    if not call.is_compared:
        yield from [] if options.op else [_unknown(purpose.recognition.nearest)]
        yield from _not_a_number(prepared, trace)
    if claim.problem and claim.is_variant:
        yield Message(
            f"It computes the {claim.words}, which is a variant of the usual operation. "
            "If the usual one is meant, ",
            give,
            Option("op", claim.problem.name),
            ".",
        )
    if claim.problem and claim.framing.per == "run" and not hands_over_totals(call.others):
        alone = f"It gives the {claim.words} values on its own"
        yield f"{alone}: nothing is carried from one run of values to the next. Is that what is meant?"
    if claim.problem and purpose.any_tie:
        ties = "Of equal values it does not give the first, as NumPy would. If that matters, "
        yield Message(ties, give, Option("op", claim.problem.name), ".")
    if trial.proposal.special and call.is_compared:
        asks = f"It fits its arrays only if {trial.proposal.special}, and that can hide a fault."
        yield Message(asks, " If your launch is like that, ", give, "the values with ", Option("arg"), ".")
    yield from _odd_count(prepared)
    if not options.result:
        yield from _untouched(prepared)
        yield from _uncompared(prepared) if call.is_compared else ()


def other_results(prepared: Prepared, trace: Trace) -> Iterator[str]:
    """A result beside the answer was recognised on one input. It has to hold on this one too."""
    call = prepared.call
    if not (any(claim.problem for claim in call.others) and trace.outputs) or call.passes:
        return
    inputs = {buffer.name: buffer.values() for buffer in make_plan(call).inputs}
    left = {out.name: out.values.astype(call.arrays[out.name].parameter.dtype) for out in trace.outputs}
    seen = Observed(call.geometry, inputs, left, {}, ())
    for claim in call.others:
        if (attempt := seen.attempt(claim)) and not attempt.correct:
            yield (
                f"{claim.answer.buffer} seems meant to hold the {claim.words}, but on "
                f"{trace.settings['data']} data it does not. What should it hold?"
            )


def _odd_count(prepared: Prepared) -> Iterator[str]:
    """The answer is right for an input whose size none of the kernel's counts gives."""
    call, completed = prepared.call, prepared.completed
    data, sizes = call.arrays[call.data_name], {n: v for n, v in completed.sizes.items() if v > 1}
    counts = {name: size for name, size in sizes.items() if name in call.scalars}
    if not (call.problem and completed.purpose.basis == "run") or data.source == "given":
        return
    if call.n == 1 and data.source == "assumed":
        asks = f"It reads only {data.name}[0], and one value proves nothing. To check more, "
        yield Message(asks, give, Option("n"), ".")
    read = completed.trial.run.arrays[call.data_name].reach
    if data.source == "read" and read < call.n and call.problem.answer == "one":
        yield f"It reads only the first {read:,} of the {call.n:,} values of {data.name}. Is that meant?"
    meant = {*products(sizes.values()), *(size * data.parameter.width for size in sizes.values())}
    if counts and len(call.shape) == 1 and call.n not in meant and data.source == "assumed":
        values = listed([f"{name} = {size:,}" for name, size in counts.items()])
        yield f"With {values}, it reads {data.name}[0] to {data.name}[{call.n - 1:,}]. Is that what is meant?"


def _untouched(prepared: Prepared) -> Iterator[str]:
    survey = prepared.survey
    resolved = survey.usage.read | survey.usage.written | survey.settings.keys()
    for name, array in prepared.call.arrays.items():
        if not (array.parameter.const or array.parameter.shape or name in resolved):
            yield f"It never touches {name}, although it could write there. Is the answer meant for it?"


def _uncompared(prepared: Prepared) -> Iterator[str]:
    call, arrays = prepared.call, prepared.completed.trial.run.arrays
    assert call.claim is not None
    answer = call.claim.answer
    for cells in (other.answer.places[0] for other in call.others if not other.problem):
        name = cells.buffer if cells.count > 1 else cell_name((cells,), 0)
        yield f"It also writes {name}, which was compared with nothing. What should it hold?"
    for cells in answer.places if (call.reference or call.expect) and answer.kind == "vector" else ():
        array = arrays[cells.buffer]
        if (array.written & (array.values != 0))[cells.end :].any():
            yield f"It writes more of {cells.buffer} than the {cells.count:,} values that were expected."
    if answer.kind == "value" and prepared.completed.purpose.basis != "asked":
        first, array = answer.places[0], arrays[answer.buffer]
        others = np.count_nonzero(array.written & (array.values != array.values[first.start]))
        if others > max(
            (call.n + 1) // 2 + call.geometry.blocks, len(call.others)
        ):  # more than a tree leaves
            asks = f"Only {cell_name((first,), 0)} was compared, but it writes {others:,} other values there."
            yield Message(asks, " If they do not matter, ", give, Option("result", "first"), ".")
    if answer.kind == "partials" and not prepared.bins:  # an empty bin need not be written
        cells, array = answer.places[0], arrays[answer.buffer]
        holes = cells.indices[~array.written[cells.indices]]
        if len(holes) and not array.needs_start:
            yield (
                f"{answer.buffer}[{holes[0]}] is never written, although later cells are: "
                f"{counted(len(holes), 'such cell')} in all."
            )


def _unknown(nearest: Attempt | None) -> Message:
    words = "It is none of the operations that we know, so its answer was not compared."
    if nearest:
        first = (
            int(np.argmax(nearest.errors > 1e-3))
            if nearest.errors.max() > 1e-3
            else int(nearest.errors.argmax())
        )
        cell, got, wanted = (
            cell_name(nearest.claim.answer.places, first),
            nearest.got[first],
            nearest.wanted[first],
        )
        how = "it has the right values in the wrong places" if nearest.is_shuffled else "some values differ"
        words += (
            f" The nearest is the {nearest.claim.words}, but on trial data {how}: {cell} is "
            f"{number(float(got))}, and would be {number(float(wanted))}."
        )
    return Message(words, " To say what it should be, ", give, Option("expect"), " or ", Option("op"), ".")


def _not_a_number(prepared: Prepared, trace: Trace) -> Iterator[str]:
    for output in (each for each in trace.outputs if number_type(each.values.dtype).is_float):
        nan = np.flatnonzero(np.isnan(output.values))
        if len(nan) and all(np.isfinite(buffer.values()).all() for buffer in prepared.plan.inputs):
            yield (
                f"Every input is finite, yet {output.name}[{nan[0]}] is NaN, as "
                f"{'is' if len(nan) == 1 else 'are'} {len(nan):,} in all."
            )
