"""Writes an expression in index notation as words, such as "the sum of in[r, 0:32]"."""

from dataclasses import dataclass, replace

import numpy as np

from ....analysis.words import listed
from ....core.trace.answer import spans_of
from .expressions import (
    Affine,
    Apply,
    Bins,
    ConstantTable,
    Expression,
    Lookup,
    Number,
    Ranges,
    Read,
    Scalar,
    Total,
    counted,
    parts_of,
)
from .fitting import Region
from .spelling import ConstantSpelling, Text, applied

_TOTALS = {"prod": "product", "and": "bitwise and", "or": "bitwise or", "xor": "bitwise xor"}
_FUNCTIONS = {"maximum": "max", "minimum": "min"}
_SPANS = 3


@dataclass(frozen=True)
class Sentence:
    numbers: ConstantSpelling
    sliced: tuple[tuple[str, Affine], ...] = ()
    """The index variables that are written as slices, each with the value at which it stops."""

    def phrase(self, expression: Expression) -> str:
        """What follows "out[i] is"."""
        if isinstance(expression, Total):
            if (test := counted(expression)) and not expression.limit:
                return f"the number of {_loops(dict(expression.ranges))} for which {self.of(test).text}"
            name = _TOTALS.get(expression.function, expression.function)
            return f"the {name} of {self._terms(expression).at_least(1)}"
        if isinstance(expression, Bins):
            where = (
                f"{_loops(dict(expression.ranges))} for which {self.of(expression.bin).text} == "
                f"{expression.variable}"
            )
            counts = expression.weight == Number(1)
            return (
                f"the number of {where}"
                if counts
                else f"the sum of {self.of(expression.weight).text} over the {where}"
            )
        return self.of(expression).text

    def of(self, expression: Expression) -> Text:
        match expression:
            case Number(value):
                return self.numbers.spelled(value)
            case Scalar(name):
                return Text(name)
            case Affine():
                return self.numbers.affine(expression)
            case ConstantTable(values, variable):
                return Text(
                    f"[{', '.join(self.numbers.spelled(value).text for value in values)}][{variable}]"
                )
            case Read(view, indices):
                return Text(f"{view.name}[{', '.join(map(self._index, indices))}]")
            case Lookup(view, index):
                return Text(f"{view.name}[{self.of(index).text}]")
            case Apply("/", (left, right)) if divisor := self.numbers.divisor(right):
                return applied("/", [self.of(left), divisor])
            case Apply("where", arguments):
                test, first, second = (self.of(each).at_least(1) for each in arguments)
                return Text(f"{first} if {test} else {second}", 0)
            case Apply(function, arguments):
                return applied(_FUNCTIONS.get(function, function), [self.of(each) for each in arguments])
            case Total():
                return Text(
                    f"{_TOTALS.get(expression.function, expression.function)}({self._terms(expression).text})"
                )
        return Text(self.phrase(expression), 0)

    def _terms(self, total: Total) -> Text:
        stops = {name: total.limit or Affine(span.stop) for name, span in total.ranges}
        if _can_be_sliced(total):
            return replace(self, sliced=tuple(stops.items())).of(total.term)
        loops = [f"{name} in 0:{self.numbers.affine(stop).text}" for name, stop in stops.items()]
        return Text(f"{replace(self, sliced=()).of(total.term).at_least(1)} for {listed(loops)}")

    def _index(self, index: Affine) -> str:
        stops = dict(self.sliced)
        name, step = next((each for each in index.steps if each[0] in stops), ("", 0))
        if not name:
            return self.numbers.affine(index).text
        start = Affine(index.offset, tuple(each for each in index.steps if each[0] != name))
        steps = dict(start.steps)
        for other, by in stops[name].steps:
            steps[other] = steps.get(other, 0) + step * by
        stop = Affine(
            start.offset + step * (stops[name].offset - 1) + 1,
            tuple(each for each in steps.items() if each[1]),
        )
        return self.span(start, stop) + (f":{int(step)}" if step > 1 else "")

    def span(self, start: Affine, stop: Affine) -> str:
        colon = " : " if start.steps or stop.steps else ":"
        return self.numbers.affine(start).text + colon + self.numbers.affine(stop).text

    def region(self, region: Region) -> str:
        def condition(value: Affine, low: int | None, high: int | None, modulus: int) -> str:
            text = self.numbers.affine(value)
            if modulus:
                return f"{text.at_least(8)} % {modulus} == {low}"
            if low == high:
                return f"{text.text} == {low}"
            if low is not None and high is not None:
                return f"{low} <= {text.text} < {high + 1}"
            if len(value.steps) == 2:
                bound = self.numbers.affine(Affine(low or high or 0, ((value.variables[1], 1),))).text
                return f"{value.variables[0]} {'>=' if high is None else '<='} {bound}"
            return f"{text.text} >= {low}" if high is None else f"{text.text} < {high + 1}"

        return listed([condition(each.value, each.low, each.high, each.modulus) for each in region])


def _loops(ranges: Ranges) -> str:
    return listed([f"{name} in 0:{span.stop}" for name, span in ranges.items()])


def _can_be_sliced(total: Total) -> bool:
    """Whether `x[r, 0:32]` says it all: each variable only counts upwards, in indices of its own."""
    own, parts = {name for name, _ in total.ranges}, list(parts_of(total.term))
    indices = [index for part in parts if isinstance(part, Read) for index in part.indices]
    uses = [[step for name, step in part.steps if name in own] for part in parts if isinstance(part, Affine)]
    nested = (part for inner in parts if isinstance(inner, Total) for part in parts_of(inner))
    return (
        all(len(steps) < 2 and min(steps, default=1) > 0 for steps in uses)
        and sum(map(bool, uses)) == sum(not own.isdisjoint(index.variables) for index in indices)
        and not any(isinstance(part, ConstantTable) for part in parts)
        and not any(isinstance(part, Affine) and own & {*part.variables} for part in nested)
    )


def _runs(indices: np.ndarray) -> tuple[list[range], int]:
    """The first few runs of evenly spaced indices, and how many indices are left after those."""
    runs = [range(first, last + 1, step) for first, last, step in spans_of(indices, _SPANS)]
    return runs, len(indices) - sum(map(len, runs))


def cells(name: str, chosen: np.ndarray) -> tuple[str, bool]:
    """The cells of a mask that has the array's shape, as a phrase, and whether that is plural."""
    for axis, word in ((chosen.ndim - 1, "column"), (0, "row")) if chosen.ndim == 2 else ():
        along = chosen.any(axis=1 - axis)
        if (chosen.all(axis=1 - axis) == along).all() and not along.all():
            runs, more = _runs(np.flatnonzero(along))
            if more:
                examples = listed(list(map(str, np.flatnonzero(along)[:3])))
                return f"{along.sum():,} of the {along.size:,} {word}s of `{name}`, such as {examples},", True
            parts = [_run_in_words(run) for run in runs]
            many = bool(along.sum() > 1)
            return f"{word}{'s' if many else ''} {listed(parts)} of `{name}`", many
    if chosen.ndim > 1:
        box = [
            np.flatnonzero(chosen.any(axis=tuple(k for k in range(chosen.ndim) if k != axis)))
            for axis in range(chosen.ndim)
        ]
        if chosen.sum() == np.prod([along[-1] - along[0] + 1 for along in box]):
            return (
                f"{name}[{', '.join(_run_as_slice(range(along[0], along[-1] + 1)) for along in box)}]",
                False,
            )
        if not chosen[(slice(1, -1),) * chosen.ndim].any() and (~chosen).sum() == np.prod(
            np.subtract(chosen.shape, 2)
        ):
            return f"the outermost cells of `{name}`", True
        first = ", ".join(map(str, np.argwhere(chosen)[0]))
        return f"{chosen.sum():,} cells of `{name}`, such as {name}[{first}],", True
    runs, more = _runs(np.flatnonzero(chosen))
    if more:
        examples = listed([f"{name}[{index}]" for index in np.flatnonzero(chosen)[:3]])
        return f"{chosen.sum():,} cells of `{name}`, such as {examples},", True
    parts = [f"{name}[{_run_as_slice(run)}]" for run in runs]
    return listed(parts), len(parts) > 1


def _run_as_slice(run: range) -> str:
    return (
        str(run.start) if len(run) == 1 else f"{run.start}:{run.stop}{f':{run.step}' if run.step > 1 else ''}"
    )


def _run_in_words(run: range) -> str:
    if len(run) == 1:
        return str(run.start)
    return f"{run.start} to {run[-1]}{f' in steps of {run.step}' if run.step > 1 else ''}"


def said_of(name: str, chosen: np.ndarray, singular: str, plural: str) -> str:
    """A sentence about some cells of an array. An array's name keeps its case at the start."""
    subject, many = (f"`{name}`", False) if chosen.all() else cells(name, chosen)
    starts_with_name = subject.startswith(f"{name}[")
    return (
        f"{subject if starts_with_name else subject[0].upper() + subject[1:]} {plural if many else singular}."
    )
