"""Runs a trial's call on chosen data, and hands the outcome to the recogniser."""

from dataclasses import replace

import numpy as np

from ...backends.model.probe import Probe
from ...core.data.patterns import Pattern
from ..call.call import Call
from ..call.make_plan import make_plan
from ..recognition.observed import Observed
from .runner import Runner
from .trial import Trial


def observe(trial: Trial, call: Call, runner: Runner, data: Pattern | None = None) -> Observed:
    """`call` is the trial's, perhaps with other values in it."""
    call = replace(call, data=data or call.data, claim=None, others=())
    return observed(trial, call, runner.run(call) if trial.run.finished else trial.run, with_values=True)


def observed(trial: Trial, call: Call, run: Probe, with_values: bool = False) -> Observed:
    """Without values, it only tells where the answer may lie. That costs no run."""
    inputs = {
        each.name: np.broadcast_to(np.zeros((), each.parameter.dtype), each.shape) for each in call.inputs
    }
    if with_values:
        inputs = {each.name: each.values() for each in make_plan(replace(call, passes=None)).inputs}
    results = _results(trial, call)
    names = dict.fromkeys((*results, *trial.written))
    written = {name: run.arrays[name].written[: call.arrays[name].size] for name in names}
    if not run.finished:  # it stopped before it wrote: a block writes one cell, or they all write the first
        for name in results:
            count = call.geometry.blocks if trial.survey.usage.by_block(name) else 1
            written[name] = np.arange(len(written[name])) < count
    knows_shapes = call.kernel.arrays_carry_shape
    return Observed(
        call.geometry,
        inputs,
        {name: run.arrays[name].values[: call.arrays[name].size] for name in names},
        written,
        results,
        frozenset(name for name in names if name in trial.survey.usage.read),
        frozenset(
            each.name
            for each in call.inputs
            if each.source == "given"
            or knows_shapes
            or (len(each.shape) == 1 and each.size in call.scalars.values())
        ),
    )


def _results(trial: Trial, call: Call) -> tuple[str, ...]:
    """The arrays that are handed over: no counter, and no working space whose values go on to another."""
    survey, written = trial.survey, trial.written
    use = survey.usage
    if survey.options.result == "inplace":
        return (call.data_name,)
    if named := [name for name, given in survey.array_settings.items() if given.role == "output"]:
        return tuple(named)

    def is_working_space(name: str) -> bool:
        cells = int(trial.run.arrays[name].written.sum())
        is_counter = name in use.atomic and not use.holds[name] and (cells <= 1 or name in use.steering)
        passed_on = any(name in use.holds[other] for other in written if other != name)
        replaced = call.arrays[name].role == "input" and cells >= max(call.arrays[name].size - 1, 2)
        return survey.array_settings[name].role == "scratch" or is_counter or (passed_on and not replaced)

    final = [name for name in written if not is_working_space(name)] or written[-1:]
    idle = [name for name, each in call.arrays.items() if each.role != "input" and not each.parameter.const]
    return tuple(sorted(final, key=lambda name: not use.holds[name])) or tuple(idle[:1]) or (call.data_name,)
