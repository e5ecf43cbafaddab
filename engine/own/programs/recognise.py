"""Tells what a launch computed, by comparing what it left with each problem's reference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...backends.model.persistent.launch import Ran
from ...backends.model.persistent.session import Contents
from ...backends.model.persistent.usage import Argument
from ...core.comparison import judge
from ...core.data.patterns import Pattern
from ...core.errors import InputError
from ...core.geometry import WARP
from ...core.number_types import is_float
from ...core.plan import Answer
from ...core.problems import Problem, problems
from ...core.problems.framing import Framing
from ...core.trace.journal import Recognised

MOST_VALUES = 1 << 23
_MOST_TRIED = 1 << 20
"""Above so many values, a launch is not run again on other data."""


@dataclass(frozen=True)
class _Fit:
    problem: Problem
    framing: Framing = Framing()
    partials: bool = False
    first_cell: bool = False
    """The answer has replaced the input's first value."""


def _taken(argument: Argument, data: np.ndarray, touched: np.ndarray) -> np.ndarray:
    """The values in the cells that were touched. They keep their shape if all were."""
    values, mask = argument.values(data), argument.of(touched)
    return values if mask.all() else values[mask]


class _Outcome:
    """The values that went into one run, and those that it left in one array."""

    def __init__(
        self, ran: Ran, inputs: Sequence[Argument], output: Argument, before: Contents, after: Contents
    ) -> None:
        self.inputs = [_taken(each, before[each.use.allocation], each.use.read) for each in inputs]
        self.whole = output.values(after[output.use.allocation]).reshape(-1)
        self.left = _taken(output, after[output.use.allocation], output.use.written).reshape(-1)
        self.depth = ran.depth

    def has(self, fit: _Fit) -> bool:
        problem, framing, flat = fit.problem, fit.framing, [x.reshape(-1) for x in self.inputs]
        left = self.whole if problem.answer == "bins" else self.left[:1] if fit.first_cell else self.left
        if framing.per in ("row", "run"):  # nearly every wrong guess fails on the first piece
            head = left[: framing.width if problem.answer == "each" else 1]
            if not self._agrees(_Fit(problem), [x[: framing.width] for x in flat], head):
                return False
        return self._agrees(fit, flat, left)

    def could_be_chance(self, problem: Problem) -> bool:
        """A faulty kernel easily leaves a zero, an index, or the last of some rising values."""
        one_whole_number = len(self.left) == 1 and not is_float(self.left.dtype)
        alike = any((x == x.flat[0]).all() for x in self.inputs)
        return bool(alike or one_whole_number or not self.left.any() or problem.gives_index or problem.picks)

    def _agrees(self, fit: _Fit, inputs: list[np.ndarray], left: np.ndarray) -> bool:
        answer = Answer.at("", "partials" if fit.partials else "value", len(left))
        try:
            reference = fit.framing.reference(fit.problem, inputs, left.dtype.name)
        except InputError:  # it has no answer for such data
            return False
        result = answer.result(lambda cells: left, fit.problem, lambda: inputs[0])
        return bool(judge(result, reference, inputs[0].dtype.name, self.depth).correct)


def _guesses(ran: Ran, problem: Problem, shape: tuple[int, ...], left: int, in_place: bool) -> Iterator[_Fit]:
    """Each way in which so many results can be a problem's answer; the plainest first."""
    n, size = int(np.prod(shape)), ran.work.geometry
    rows = [Framing("row", shape[-1])] if 1 < shape[-1] < n else []
    widths = [size.threads << k for k in range(4)] + [WARP, -(-n // size.blocks), n // left]
    runs = [Framing("run", width) for width in dict.fromkeys(widths) if 1 < width < n]
    columns = [Framing("column", shape[-1] if rows else left)] if rows or (n % left == 0 and left < n) else []
    if problem.answer == "bins":
        yield from [_Fit(problem)] * (left < n and not in_place)
        return
    for framing in (Framing(), *rows, *runs, *(columns if rows or left != size.blocks else ())):
        if framing.count(problem, n) == left and (left < n or problem.answer == "each"):
            yield _Fit(problem, framing)
    if problem.answer == "one" and in_place and size.blocks == 1 < left:
        yield _Fit(problem, first_cell=True)
    sharers = size.blocks, size.blocks * -(-size.threads // WARP), size.blocks * size.threads
    if (
        problem.answer == "one"
        and problem.join
        and not problem.gives_index
        and 1 < left < n
        and left in sharers
    ):
        yield _Fit(problem, partials=True)


def _titles(fits: Sequence[_Fit]) -> list[str]:
    return list(dict.fromkeys(fit.problem.title for fit in fits))


@dataclass(frozen=True)
class _Route:
    """From a launch's inputs to one array that it writes."""

    ran: Ran
    inputs: Sequence[Argument]
    output: Argument
    on_top: bool = False
    """The output held something already, so the launch is judged by what it does to a zeroed one."""

    def recognised(self) -> Recognised | None:
        ran, output, reads = self.ran, self.output, self.inputs[0].reads
        left = {use.allocation: use.region.data for use in ran.uses}
        if not (outcome := self._trial({}) if self.on_top else self._outcome({}, left)):
            return None
        fits = [
            fit
            for problem in problems().values()
            if problem.inputs == len(self.inputs)
            for fit in _guesses(ran, problem, outcome.inputs[0].shape, output.writes, output in self.inputs)
            if outcome.has(fit)
        ]
        if not fits:
            may_add = (
                output.start.any() and output not in self.inputs and output.writes < reads <= _MOST_TRIED
            )
            return replace(self, on_top=True).recognised() if may_add and not self.on_top else None
        if counts := [fit for fit in fits if fit.problem.answer == "bins"]:
            return self._named(counts[0])
        if len(_titles(fits)) == 1 and not outcome.could_be_chance(fits[0].problem):
            return self._named(fits[0])
        return self._by_other_data(fits)

    def _by_other_data(self, fits: list[_Fit]) -> Recognised | None:
        # A kernel that keeps one place's value may find the largest there once, but not after a shift too.
        for shift in (0, 1):
            if self.inputs[0].reads > _MOST_TRIED or not (trial := self._trial(self._other_data(shift))):
                return Recognised(
                    None, f"perhaps the {' or '.join(_titles(fits))}, {self._words}: this data cannot tell"
                )
            fits = [fit for fit in fits if trial.has(fit)]
            if not any(fit.problem.picks or fit.problem.gives_index for fit in fits):
                break
        if len(titles := _titles(fits)) > 1:
            return Recognised(
                None, f"the {' or '.join(titles)}, {self._words}: other data cannot tell either"
            )
        return self._named(fits[0], " (tried on other data too)") if fits else None

    def _other_data(self, shift: int) -> Contents:
        changed = {each.use.allocation: each.use.before.copy() for each in self.inputs}
        for seed, each in enumerate(self.inputs):
            values, read = each.values(changed[each.use.allocation]), each.of(each.use.read)
            values[read] = np.roll(Pattern("distinct", seed).values(each.reads, values.dtype.name), shift)
        return changed

    def _trial(self, changed: Contents) -> _Outcome | None:
        if self.on_top:
            use = self.output.use
            zeroed = changed.get(use.allocation, use.before).copy()
            self.output.values(zeroed)[self.output.of(use.written)] = 0
            changed = {**changed, use.allocation: zeroed}
        after = self.ran.on(changed)
        return self._outcome(changed, after) if after else None

    def _outcome(self, changed: Contents, after: Contents) -> _Outcome:
        before = {use.allocation: use.before for use in self.ran.uses} | {**changed}
        return _Outcome(self.ran, self.inputs, self.output, before, after)

    @property
    def _words(self) -> str:
        names = (e.name if e.reads == e.of(e.use.read).size else f"part of {e.name}" for e in self.inputs)
        return (
            f"from {' and '.join(names)} into {self.output.name}" + ", on top of what that held" * self.on_top
        )

    def _named(self, fit: _Fit, remark: str = "") -> Recognised:
        what = fit.framing.describe(fit.problem)
        if fit.partials:
            what += f" in {self.output.writes:,} partial results"
        elif fit.framing.per == "column":
            what += f" of rows of {fit.framing.width:,}"
        return Recognised(fit.problem.name, f"{what}, {self._words}{remark}", self.on_top)


def recognise(ran: Ran) -> Recognised:
    """Of several results, the one with most values names the problem."""
    inputs = [each for each in ran.inputs if each.reads > 1]
    inputs = [each for each in inputs if not each.writes] or sorted(inputs, key=lambda e: -e.reads)[:1]
    if any(each.reads > MOST_VALUES for each in inputs):
        return Recognised(None, "too large to compare with the known reductions")
    if len({each.reads for each in inputs}) != 1:
        return Recognised()
    outputs = sorted((each for each in ran.arguments if each.writes), key=lambda each: -each.writes)
    found = [each for output in outputs if (each := _Route(ran, inputs, output).recognised())]
    return replace(found[0], words="; ".join(each.words for each in found)) if found else Recognised()
