"""The data, starting values and floats with which a kernel is run to see what it computes."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from ...core.data.patterns import Pattern
from ...core.number_types import number_type
from ...core.problems import Problem, problems
from ...core.problems.framing import EPSILON
from ..call.call import Call
from ..recognition.candidates import Asked
from ..recognition.recognise import Recognition
from .claimed_call import Purpose, accumulators, neutral_start, with_claims
from .other_bins import counts_its_data
from .trial import Trial

_UNLIKE_ANY_CONSTANT = (1.75, 0.625, 2.375, 0.4375, 3.125, 0.8125)
"""For floats that nobody gave, in a kernel that solves no known problem. A formula can then name them."""


def variations(trial: Trial, asked: Asked) -> Iterator[tuple[Call, list[Problem]]]:
    """Signed, distinct data tells the problems apart. Only a histogram needs other data."""
    call, use = trial.call, trial.survey.usage
    compares = any(use.operations[each] for each in ("max", "min", "compare", "test"))
    counting = [problem for problem in problems().values() if problem.answer == "bins"]
    digits = replace(call, data=Pattern("digits"))
    if asked.problem in counting or (call.data_name in use.indices and not asked.problem):
        yield digits, counting
        yield replace(call, data=Pattern("ties")), counting  # it may have fewer than ten bins
    if asked.problem in counting or (counts_its_data(trial) and not asked.problem):
        return
    # Among many results, one may be the right index or the extreme by chance.
    rest = [
        p
        for p in problems().values()
        if p not in counting and (compares or asked.problem or not (p.gives_index or p.picks))
    ]
    waiting, floats = accumulators(trial), _open_floats(trial)
    starts = [tuple(neutral_start(trial, name) for name in waiting)]
    starts += [(start,) * len(waiting) for start in (-math.inf, math.inf) if compares]
    values = [tuple(call.scalars[name] for name in floats)]
    values += list(product((1.0, EPSILON, 0.0), repeat=len(floats))) if len(floats) <= 2 else []
    for start, value in product(dict.fromkeys(starts), dict.fromkeys(values)):
        varied = replace(call, data=Pattern("distinct"))
        for name, each in zip((*waiting, *floats), (*start, *value), strict=True):
            varied = varied.with_argument(name, value=each, contents=None)
        yield varied, rest
        if (in_place := _updated_in_place(trial, varied)) is not varied and start == starts[0]:
            yield in_place, rest
    if use.operations["test"] and call.data_name not in use.indices and not asked.problem:
        yield digits, counting


def for_describing(trial: Trial, found: Recognition) -> Purpose:
    """The call of a kernel that solves no known problem, with values that let its formula be found."""
    call = _updated_in_place(trial, trial.call)
    for name, value in zip(_open_floats(trial), _UNLIKE_ANY_CONSTANT, strict=False):
        if name not in (each.name for each in call.named("epsilon")):
            call = call.with_argument(name, value=value)
    return with_claims(trial, call, found, "")


def _updated_in_place(trial: Trial, call: Call) -> Call:
    """With data in each array whose many cells are read and then replaced, as y is in y = a * x + y."""
    survey, changed = trial.survey, call
    for name in accumulators(trial):
        array, given = call.arrays[name], survey.array_settings[name]
        cells = int(trial.run.arrays[name].written.sum())
        is_own = given.role is None and given.fill is None and name not in survey.usage.atomic
        is_own = is_own and not survey.usage.is_counted_in(name)
        if is_own and cells > call.geometry.blocks and trial.run.finished:
            changed = changed.with_argument(name, role="input", value=None, contents=None, start_source=None)
            changed = replace(changed, data_name=name) if array.size > changed.n else changed
    return changed


def _open_floats(trial: Trial) -> list[str]:
    return [
        each.name
        for each in trial.call.arguments
        if each.source == "assumed" and each.name in trial.survey.usage.scalars - {*trial.survey.sizes}
        if each.name not in trial.survey.settings and number_type(each.parameter.dtype).is_float
    ]
