"""The range of values that a histogram kernel has bins for, told by running it on chosen values."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...backends.model.probe import Probe
from ...core.number_types import number_type
from ...core.plan import Answer
from ..call.call import Call
from .runner import Runner
from .trial import Trial

DIGITS = 10
USUAL_BINS = 256
"""For a kernel that counts whatever it is given, in an array of open size."""
MOST_TRIED = 1 << 16


def counts_by_value(trial: Trial, runner: Runner) -> bool:
    """Whether a value goes to the bin of that number, and not to a wider one or to a letter's."""

    def first_filled(value: int) -> set[int]:
        run = runner.run(replace(trial.call, data=np.full(trial.call.n, value)))
        return {int(at) for name in trial.written for at in np.flatnonzero(run.arrays[name].values)[:1]}

    return 3 in first_filled(3) and (7 in (filled := first_filled(7)) or not filled)


def declared_bins(trial: Trial, call: Call, runner: Runner) -> int:
    """The bins that reach the output, or more if a parameter, an allocation or a shared array says so."""
    return _Histogram(trial, call, runner).declared()


def bin_settings(trial: Trial, call: Call) -> tuple[object, ...]:
    """All in a call that the number of bins can depend on."""
    assert call.claim is not None
    answer = call.claim.answer
    room = call.arrays[answer.buffer].size if answer.buffer in trial.bounded and answer.width == 1 else 0
    return call.kernel.ptx, call.block, _free_numbers(trial, call), answer.width, room


def with_room_for(bins: int, trial: Trial, call: Call) -> Call:
    """With that many cells in the answer, if its size is open. All of them are compared."""
    claim = call.claim
    assert claim is not None
    array = call.arrays[claim.answer.buffer]
    if claim.answer.kind == "partials":  # each copy has its width already
        return call
    if array.name not in trial.bounded and array.role != "input" and len(array.shape) == 1:
        call = call.with_shapes({array.name: (max(array.size, bins),)})
    count = max(claim.answer.count, min(bins, call.arrays[array.name].size))
    return replace(call, claim=replace(claim, answer=Answer.at(array.name, "vector", count)))


def values_counted(call: Call) -> int:
    """How many values go into bins. A histogram of bytes takes four from each word."""
    return call.n * (call.problem.counted(np.zeros(1, call.dtype)).size if call.problem else 1)


def _free_numbers(trial: Trial, call: Call) -> dict[str, int]:
    """The whole-number parameters that the kernel uses, and that follow neither the input nor the launch."""
    free = (each for each in call.arguments if each.role in ("value", "bins"))
    return {
        e.name: e.value for e in free if isinstance(e.value, int) and e.name in trial.survey.usage.scalars
    }


@dataclass(frozen=True)
class _Histogram:
    trial: Trial
    call: Call
    runner: Runner

    def declared(self) -> int:
        reached = self._reached() if self.trial.run.finished else 0
        if reached < 2:  # it is no histogram at all, which any data shows
            return DIGITS
        if reached == self._most and self._room is None:
            return min(reached, USUAL_BINS)
        if reached in (self._most, self._room, *_free_numbers(self.trial, self.call).values()):
            return reached
        # One cell after an even number of bins is padding, or takes the values that are out of range.
        spare = reached + 1 if reached % 2 == 0 else reached
        return min(next((bins for bins in self._stated(reached) if bins > spare), reached), self._most)

    @property
    def _answer(self) -> Answer:
        assert self.call.claim is not None
        return self.call.claim.answer

    @property
    def _value_type(self) -> np.dtype:
        assert self.call.problem is not None
        return self.call.problem.counted(np.zeros(1, self.call.dtype)).dtype

    @property
    def _most(self) -> int:
        return min(MOST_TRIED, 2 ** number_type(self._value_type).precision)

    @property
    def _room(self) -> int | None:
        """The cells of one copy of the bins in the output. None if that is ours to choose."""
        if self._answer.kind == "partials":
            return self._answer.width
        name = self._answer.buffer
        return self.call.arrays[name].size if name in self.trial.bounded else None

    def _reached(self) -> int:
        """One more than the highest value that arrives in its bin. Each run tries many values."""
        low, high = -1, min(self._most, self._room or self._most)
        count = values_counted(self.call)
        while high - low > 1:
            tried = np.unique(np.linspace(low, high, min(count, high - low - 1) + 2).round())[1:-1].astype(
                int
            )
            counts, _ = self._run(tried)
            low = int(max(tried[counts[tried] != 0], default=low))
            high = int(min(tried[tried > low], default=high))
        return high

    def _stated(self, reached: int) -> Iterator[int]:
        """The numbers of bins that the call states, the surest first."""
        for name, value in _free_numbers(self.trial, self.call).items():
            fewer = replace(self, call=self.call.with_argument(name, value=reached // 2))
            if value > reached and not fewer._run(np.array([reached - 1]))[0][reached - 1]:
                yield value
        if self._answer.kind == "vector":  # the cells that it is given, or else those that it adds to
            yield self._room or self._answer.count
        yield from self._in_shared_memory(reached)

    def _in_shared_memory(self, reached: int) -> Iterator[int]:
        """The bins of a shared array, or of each copy in it, if a value gets no further than that."""
        sizes = (*self.trial.survey.usage.shared_arrays, self.call.geometry.shared_bytes)
        if not any(sizes):
            return
        counts, lost = self._run(np.array([reached]))
        spills_into_next_copy = counts.any() and lost.shared_atomics_reach > reached + 1
        if spills_into_next_copy or lost.strays_elsewhere:
            return
        step = lost.shared_atomics_reach - self._run(np.array([reached - 1]))[1].shared_atomics_reach
        for nbytes in sorted(sizes, reverse=True) if step > 0 else ():
            further = min((nbytes // 4 - lost.shared_atomics_reach) // step, self._most - 1 - reached)
            run = self._run(np.array([reached + further]))[1] if further > 0 else lost
            if (
                run.shared_atomics_reach == lost.shared_atomics_reach + further * step
                and not run.strays_elsewhere
            ):
                yield reached + further + 1

    def _run(self, values: np.ndarray) -> tuple[np.ndarray, Probe]:
        """With these values, repeated, as the input. Returns the count in each bin, and the run."""
        bins, count = int(values.max()) + 1, values_counted(self.call)
        call = with_room_for(bins, self.trial, self.call)
        data = np.resize(values, count).astype(self._value_type).view(self.call.dtype)
        run = self.runner.run(replace(call, data=data))
        counts = run.arrays[self._answer.buffer].values
        if self._answer.kind == "partials":
            counts = np.resize(counts, self._answer.count).reshape(-1, self._answer.width).sum(axis=0)
        return np.pad(counts, (0, max(bins - len(counts), 0))), run
