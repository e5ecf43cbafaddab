"""Why a run with no finding may still get no tick. Each doubt is a sentence, most with a question."""

import re
from collections.abc import Iterator

import numpy as np

from ...analysis.words import number
from ...core.number_types import number_type
from ...core.problems import problems
from ...core.text import counted
from ...core.trace.answer import cell_name
from ...core.wording import Message, Option, give
from ..planning.make_plan import make_plan
from .attempts import Attempt
from .infer_setup import Inference
from .recognise import hands_over_totals


def doubts(inference: Inference) -> Iterator[str]:
    setup, results = inference.setup, inference.results
    options, claim = results.survey.options, inference.recognition.claim
    if not results.trial.finished:
        return
    if not (claim.problem or setup.reference):
        yield from [] if options.op else [_unknown(inference.recognition.nearest)]
        yield from _oddities(inference)
    elif not (options.op or setup.reference):
        yield from _misnamed(inference)
    if claim.problem and claim.framing.per == "run" and not hands_over_totals(setup.others):
        alone = f"It gives the {claim.framing.describe(claim.problem)} values on its own"
        yield f"{alone}: nothing is carried from one run to the next. Is that what is meant?"
    if claim.problem and inference.recognition.any_tie:
        ties = "Of equal values it does not give the first, as NumPy would. If that matters, "
        yield Message(ties, give, Option("op", claim.problem.name), ".")
    if not options.result:
        yield from _untouched(inference)
        yield from _uncompared(inference) if claim.problem or setup.reference else ()


def _untouched(inference: Inference) -> Iterator[str]:
    survey = inference.results.survey
    settled = survey.usage.read | survey.usage.written | survey.options.args.keys()
    for name, role in inference.setup.arrays.items():
        if not (role.parameter.const or role.parameter.length or name in settled):
            yield f"It never touches {name}, although it could write there. Is the answer meant for it?"


def _uncompared(inference: Inference) -> Iterator[str]:
    results, answer = inference.results, inference.recognition.claim.answer
    for cells in (other.answer.places[0] for other in inference.setup.others if not other.problem):
        name = cells.buffer if cells.count > 1 else cell_name((cells,), 0)
        yield f"It also writes {name}, which matches no reference. What should it hold?"
    for cells in answer.places if inference.setup.reference and answer.kind == "vector" else ():
        array = results.trial.arrays[cells.buffer]
        if (array.written & (array.values != 0))[cells.end :].any():
            yield f"It writes more of {cells.buffer} than the {cells.count:,} values of the reference."
    if answer.kind == "partials" and answer.places[0] == results.cells(answer.buffer):
        yield from _never_written(inference, answer.buffer)


def _unknown(nearest: Attempt | None) -> Message:
    words = "Its answer matches no operation that we know, so it was not compared."
    if nearest and (problem := nearest.claim.problem):
        got, wanted, wrong = nearest.result, nearest.expected, nearest.comparison.wrong
        words += f" The nearest is the {nearest.claim.framing.describe(problem)}: on trial data, "
        words += "it has the right values in the wrong places: " * nearest.is_shuffled
        if isinstance(got, tuple) and isinstance(wanted, tuple) and len(wrong):
            index, cell = int(wrong[0]), cell_name(nearest.claim.answer.places, int(wrong[0]))
            words += (
                f"{len(wrong):,} of {len(wanted):,} values differ, and {cell} is {number(got[index])} for "
                f"{number(wanted[index])}."
            )
        else:
            words += f"it gives {number(got)} for {number(wanted)}."
    return Message(words, " If it is meant to be one, ", give, Option("op"), ".")


def _oddities(inference: Inference) -> Iterator[str]:
    """What looks wrong whatever it is meant to compute."""
    results, setup = inference.results, inference.setup
    name = results.inputs[0]
    unread = np.flatnonzero(~results.trial.arrays[name].read)
    if len(unread):
        yield (
            f"{len(unread):,} of the {counted(setup.n, 'input')} {'is' if len(unread) == 1 else 'are'} "
            f"never read, starting with {name}[{unread[0]}]."
        )
    finite = all(np.isfinite(buffer.values()).all() for buffer in make_plan(setup).inputs)
    for output in results.arrays:
        yield from _never_written(inference, output)
        values = results.trial.arrays[output].values
        if finite and number_type(values.dtype).is_float and (nan := np.flatnonzero(np.isnan(values))).size:
            yield (
                f"Every input is finite, yet {output}[{nan[0]}] is NaN, as "
                f"{'is' if len(nan) == 1 else 'are'} {len(nan):,} in all."
            )


def _never_written(inference: Inference, name: str) -> Iterator[str]:
    results = inference.results
    array = results.trial.arrays[name]
    holes = np.flatnonzero(~array.written[results.cells(name).indices])
    if not array.written.any():
        yield f"{name} is never written."
    elif len(holes) and not array.needs_start:
        yield (
            f"{name}[{holes[0]}] is never written, although later cells are: "
            f"{counted(len(holes), 'such cell')} in all."
        )


def _misnamed(inference: Inference) -> Iterator[Message]:
    """A name settles nothing. But one that claims another operation is worth a question."""
    setup = inference.setup
    assert setup.claim and setup.claim.problem
    problem, name = setup.claim.problem, setup.kernel.name
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    said = {*words, *map(str.__add__, words, words[1:])}
    computed = [claim.problem for claim in (setup.claim, *setup.others) if claim.problem]
    fitting = {word for each in computed for word in f"{each.called} {each.may_be_called}".split()}
    claimed = [(word, each) for each in problems().values() for word in each.called.split() if word in said]
    misfits = [(word, each) for word, each in claimed if word not in fitting]
    if len(misfits) < len(claimed):  # as in softmax_row_max, the others may name what it is a part of
        misfits = [(word, each) for word, each in misfits if each.answer == problem.answer]
    if misfits:
        asks = (
            f"It is called {name}, but it computes the {setup.claim.framing.describe(problem)}. Which is "
            "meant? To say, "
        )
        yield Message(asks, give, Option("op", misfits[0][1].name), " or ", Option("op", problem.name), ".")
