"""How many bins a histogram kernel has, told by running it on inputs that all have one value."""

from dataclasses import replace

import numpy as np

from ...backends.model.probe import Probe
from ...core.number_types import number_type
from ..call.call import Call
from .trial import Runner, Trial

USUAL_BINS = 256
"""For a kernel that counts whatever it is given."""
_MOST_BINS = 1 << 16
_DIGITS = 10


def counts_by_value(trial: Trial, runner: Runner) -> bool:
    """Whether a value goes to the bin of that number, and not to a wider one or to a letter's."""
    return all(_counts(trial, trial.call, runner, value)[0] for value in (3, 7))


def declared_bins(trial: Trial, call: Call, runner: Runner) -> int:
    """The bins that reach the output; or those of the shared array that it counts in, if that has more."""
    most = int(min(_MOST_BINS, number_type(call.dtype).highest + 1))
    if _counts(trial, call, runner, most - 1)[0]:
        return min(USUAL_BINS, most)
    low, high = 0, most
    likely = [*call.scalars.values(), USUAL_BINS, _DIGITS]
    guesses = iter(int(value) + step for value in likely for step in (-1, 0) if value != call.n)
    while high - low > 1:
        value = next((each for each in guesses if low < each < high), (low + high) // 2)
        low, high = (value, high) if _counts(trial, call, runner, value)[0] else (low, value)
    if high not in call.scalars.values():
        for nbytes in sorted(trial.survey.usage.shared_arrays, reverse=True):
            if high < (cells := nbytes // 4) <= most:
                run = _counts(trial, call, runner, cells - 1)[1]
                if run.shared_atomics_reach == cells and not run.strays_elsewhere:
                    return cells
    return high


def with_room_for(bins: int, trial: Trial, call: Call) -> Call:
    """With that many cells in each output of open size."""
    outputs = [
        each for each in call.arrays.values() if each.role != "input" and each.name not in trial.bounded
    ]
    return call.with_shapes(
        {
            each.name: (max(each.size, bins),)
            for each in outputs
            if len(each.shape) == 1
            and (
                each.size > 1
                or not trial.run.finished
                or not call.claim
                or call.claim.answer.buffer == each.name
            )
        }
    )


def _counts(trial: Trial, call: Call, runner: Runner, value: int) -> tuple[bool, Probe]:
    """Whether inputs of this value are counted in that bin, with no stray access; and the run."""
    call = replace(with_room_for(value + 1, trial, call), data=np.full(call.n, value))
    run = runner.run(call)
    bins = (run.arrays[name].values.reshape(-1) for name in trial.written)
    counted = any(len(each) > value and each[value] and not each[:value].any() for each in bins)
    return bool(counted and not run.strays_elsewhere and not any(a.strays for a in run.arrays.values())), run
