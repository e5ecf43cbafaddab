"""Hands a program's launch to the recogniser, and puts what it computed in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...analysis.words import number
from ...backends.model.persistent.launch import Ran
from ...backends.model.persistent.session import Contents
from ...backends.model.persistent.usage import LaunchArgument
from ...core.problems import problems
from ...core.problems.framing import EPSILON
from ...core.problems.problem import Shape
from ...core.trace.answer import cell_name
from ...core.trace.journal import Recognised
from ..recognition import recognise as recogniser
from ..recognition.candidates import Asked
from ..recognition.claim import Claim
from ..recognition.kernel_names import claimed_by, is_misnamed
from ..recognition.observed import Attempt, Observed

MOST_VALUES = 1 << 23
_MOST_TRIED = 1 << 20
"""Above so many values, a launch is not run again on other data."""
_ASKED = Asked(epsilons=(EPSILON, 1e-3, 1e-4))


def recognise(ran: Ran) -> Recognised:
    inputs = [each for each in ran.inputs if each.reads > 1]
    only_read = sorted((each for each in inputs if not each.writes), key=lambda each: -each.reads)
    in_place = sorted((each for each in inputs if each.writes), key=lambda each: -each.reads)[:1]
    if any(each.reads > MOST_VALUES for each in inputs):
        return Recognised(None, "too large to compare with the known operations")
    outputs = [each for each in ran.arguments if each.writes]
    if not (inputs and outputs):
        return Recognised()
    readings = [_Reading(ran, only_read or in_place, outputs)]
    if only_read and in_place and in_place[0].reads > only_read[0].reads:  # a norm in place, with its weights
        readings.append(_Reading(ran, [*in_place, *only_read], outputs))
    may_add = any(each.start.any() and each not in readings[0].inputs for each in outputs)
    if may_add and readings[0].inputs[0].reads <= _MOST_TRIED:
        readings.append(replace(readings[0], on_top=True))
    found = next(filter(None, (each.recognised() for each in readings)), None)
    if found and not found.accusation:
        return found
    accusation = readings[-1].accusation() if readings[-1].on_top else readings[0].accusation()
    return replace(found or Recognised(), accusation=accusation)


@dataclass(frozen=True)
class _Reading:
    """From some of a launch's arrays to those that it writes."""

    ran: Ran
    inputs: Sequence[LaunchArgument]
    outputs: Sequence[LaunchArgument]
    on_top: bool = False
    """An output held something already, so the launch is judged by what it does to a zeroed one."""

    def recognised(self) -> Recognised | None:
        if not (seen := self._as_it_ran()):
            return None
        counting = [each for each in problems().values() if each.answer == "bins"]
        others: dict[int, Observed | None] = {}

        def again(seed: int, shape: Shape) -> Observed | None:
            if seed not in others:
                others[seed] = self._trial(self._other_data(seed)) if seen.data.size <= _MOST_TRIED else None
            return (other := others[seed]) and _shaped(_from_first_written(other), shape)

        found = recogniser.recognise(seen, lambda seed: None, _ASKED, counting)
        for shape in () if found.matched else self._shapes(seen):
            rest = [each for each in problems().values() if each not in counting]
            shaped = _shaped(_from_first_written(seen), shape)
            found = recogniser.recognise(shaped, lambda seed, shape=shape: again(seed, shape), _ASKED, rest)  # type: ignore[misc]
            if found.matched:
                break
        if not found.matched:
            return None
        if found.rivals:
            titles, route = " or ".join(found.rivals), self._route(found.claim)
            if all(others.values()):
                return Recognised(None, f"the {titles}, {route}: other data cannot tell either")
            return Recognised(None, f"perhaps the {titles}, {route}: this data cannot tell")
        words = "; ".join(self._words(each) for each in (found.claim, *found.others) if each.problem)
        words += " (tried on other data too)" if others else ""
        assert found.claim.problem is not None
        misnamed = "misnamed" if is_misnamed(self.ran.work.kernel.name, found) else ""
        return Recognised(found.claim.problem.name, words, self.on_top, misnamed)

    def accusation(self) -> str:
        """What is wrong, if the kernel's name claims a problem that its arrays fit."""
        claimed = [each for each in claimed_by(self.ran.work.kernel.name) if each.answer != "bins"]
        seen = self._as_it_ran() if claimed and not self.ran.hazards and not self.ran.garbage else None
        if not seen or not all(np.isfinite(values).all() for values in seen.inputs.values()):
            return ""
        attempts: list[Attempt] = []
        for problem in claimed:
            for shape in self._shapes(seen):
                shaped = _shaped(_from_first_written(seen), shape)
                is_sure = problem.answer == "one" or len(shape) == 2 or self.inputs[0].name in shaped.fixed
                held = is_sure and recogniser.held_to(problem, shaped, _ASKED, forced=False)
                if held and self._needs_nothing_else(held.claim) and (attempt := shaped.attempt(held.claim)):
                    attempts.append(attempt)
        if not attempts or any(each.correct for each in attempts):
            return ""
        nearest = min(attempts, key=lambda each: each.errors.mean())
        at = int(nearest.errors.argmax())
        answer = nearest.claim.answer
        cell = f"the total of {answer.buffer}" if answer.kind == "partials" else cell_name(answer.places, at)
        return (
            f"If {self.ran.work.kernel.name} is meant to give the {nearest.claim.words}, as its name says, "
            f"it is wrong: {cell} is {number(float(nearest.got[at]))}, and should be "
            f"{number(float(nearest.wanted[at]))}."
        )

    @property
    def _scalars(self) -> list[int]:
        """The bits of each parameter that is no pointer. A Numba array brings its own sides."""
        work = self.ran.work
        words = (int.from_bytes(each[:8], "little") for each in work.parameters)
        return [] if work.kernel.arrays_carry_shape else [w for w in words if not work.heap.near(w)]

    def _needs_nothing_else(self, claim: Claim) -> bool:
        """Whether every scalar is a size of the problem or of the launch. Another may change the answer."""
        geometry, shapes = self.ran.work.geometry, claim.shapes.values()
        sizes = {
            geometry.threads,
            geometry.blocks,
            *(int(np.prod(s)) for s in shapes),
            *(x for s in shapes for x in s),
        }
        epsilons = 1 if claim.problem and claim.problem.takes_epsilon else 0
        return sum(value not in sizes for value in self._scalars) <= epsilons and not self._has_own_scalars

    @property
    def _has_own_scalars(self) -> bool:
        """Of a Numba kernel, whose parameters' bytes do not say which is which."""
        kernel = self.ran.work.kernel
        return kernel.arrays_carry_shape and len(kernel.facts.parameter_names) > len(self.ran.arguments)

    def _shapes(self, seen: Observed) -> Iterator[Shape]:
        """A pointer's values may be rows whose length is one of the kernel's scalars."""
        n = seen.data.size
        if seen.data.ndim == 1 and n not in self._scalars:
            widths = [width for width in self._scalars[::-1] if 1 < width < n and n % width == 0]
            yield from ((n // width, width) for width in dict.fromkeys(widths))
        yield seen.data.shape

    def _as_it_ran(self) -> Observed | None:
        left = {use.allocation: use.region.data for use in self.ran.uses}
        return self._trial({}) if self.on_top else self._observed({}, left)

    def _other_data(self, seed: int) -> Contents:
        changed = {each.use.allocation: each.use.before.copy() for each in self.inputs}
        for index, each in enumerate(self.inputs):
            values, read = each.values(changed[each.use.allocation]), each.of(each.use.read)
            values[read] = recogniser.confirming_data(seed, index).values(each.reads, values.dtype.name)
        return changed

    def _trial(self, changed: Contents) -> Observed | None:
        for output in (each for each in self.outputs if self.on_top and each not in self.inputs):
            zeroed = changed.get(output.use.allocation, output.use.before).copy()
            output.values(zeroed)[output.of(output.use.written)] = 0
            changed = {**changed, output.use.allocation: zeroed}
        after = self.ran.on(changed)
        return self._observed(changed, after) if after else None

    def _observed(self, changed: Contents, after: Contents) -> Observed:
        before = {use.allocation: use.before for use in self.ran.uses} | {**changed}
        inputs = {}
        for each in self.inputs:  # the values that were read, which keep their shape if all were
            values, read = each.values(before[each.use.allocation]), each.of(each.use.read)
            inputs[each.name] = values if read.all() else values[read]
        knows_shapes = self.ran.work.kernel.arrays_carry_shape
        return Observed(
            self.ran.work.geometry,
            inputs,
            {each.name: each.values(after[each.use.allocation]).reshape(-1) for each in self.outputs},
            {each.name: each.of(each.use.written).reshape(-1) for each in self.outputs},
            tuple(each.name for each in self.outputs),
            frozenset(each.name for each in self.outputs if each.reads),
            frozenset(name for name, x in inputs.items() if knows_shapes or x.size in self._scalars),
        )

    def _route(self, claim: Claim) -> str:
        inputs = (each for name in claim.inputs for each in self.inputs if each.name == name)
        names = (e.name if e.reads == e.of(e.use.read).size else f"part of {e.name}" for e in inputs)
        route = f"from {' and '.join(names)} into {claim.answer.buffer}"
        return f"{route}, on top of what that held" if self.on_top else route

    def _words(self, claim: Claim) -> str:
        what = claim.words
        if claim.answer.kind == "partials":
            what += f" in {claim.answer.count // claim.answer.width:,} partial results"
        elif claim.framing.per == "column":
            what += f" of rows of {claim.framing.width:,}"
        return f"{what}, {self._route(claim)}"


def _from_first_written(seen: Observed) -> Observed:
    """A launch may leave its results anywhere in an array that other launches fill too."""
    first = {name: int(written.argmax()) for name, written in seen.written.items()}
    arrays = {name: values[first[name] :] for name, values in seen.arrays.items()}
    return replace(
        seen, arrays=arrays, written={name: each[first[name] :] for name, each in seen.written.items()}
    )


def _shaped(seen: Observed, shape: Shape) -> Observed:
    return replace(seen, inputs={**seen.inputs, next(iter(seen.inputs)): seen.data.reshape(shape)})
