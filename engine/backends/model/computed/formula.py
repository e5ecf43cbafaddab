"""Writes an expression in index notation as NumPy. Each index variable becomes an axis."""

import math
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise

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
    ShapedArray,
    Total,
    counted,
    parts_of,
)
from .fitting import Region
from .spelling import ATOM, ConstantSpelling, Text, applied

BORDERS = ("zero", "skip", "edge", "wrap", "reflect", "symmetric")
"""What a read outside an array may mean: 0, no term at all, or one of the modes of `np.pad`."""
_IDENTITIES = {
    "max": "-np.inf",
    "min": "np.inf",
    "argmax": "-np.inf",
    "argmin": "np.inf",
    "prod": "1",
    "and": "-1",
}
_ROUNDING = ("trunc", "floor", "ceil", "rint")


@dataclass(frozen=True)
class IndexedArray:
    """A NumPy expression, and the index variable of each of its axes."""

    code: Text
    axes: tuple[str, ...] = ()

    def then(self, suffix: str, axes: tuple[str, ...]) -> "IndexedArray":
        return IndexedArray(Text(self.code.at_least(ATOM) + suffix), axes)

    def along(self, axes: tuple[str, ...], whole: bool = False) -> "IndexedArray":
        """Ready to broadcast with an array that has these axes. If `whole`, it has all of them itself."""
        own = tuple(axis for axis in axes if axis in self.axes)
        turned = self
        if own != self.axes:
            order = ", ".join(str(self.axes.index(axis)) for axis in own)
            turned = self.then(".T" if own == self.axes[::-1] else f".transpose({order})", own)
        spanned = axes if whole else axes[axes.index(own[0]) :] if own else ()
        if own == spanned or not own:
            return turned
        return turned.then(f"[{', '.join(':' if axis in own else 'None' for axis in spanned)}]", spanned)


def _call(function: str, *arguments: object, axes: tuple[str, ...]) -> IndexedArray:
    texts = (each.code.text if isinstance(each, IndexedArray) else str(each) for each in arguments)
    return IndexedArray(Text(f"np.{function}({', '.join(texts)})"), axes)


def padded(array: IndexedArray, widths: list[tuple[int, int]], mode: str = "zero") -> IndexedArray:
    if not any(map(any, widths)):
        return array
    alike = len({width for both in widths for width in both}) == 1
    amount = widths[0][0] if alike else widths[0] if len(widths) == 1 else tuple(widths)
    return _call("pad", array, amount, *([] if mode in ("zero", "skip") else [repr(mode)]), axes=array.axes)


def viewed(view: ShapedArray) -> IndexedArray:
    array, size = IndexedArray(Text(view.name)), math.prod(view.shape)
    if len(view.shape) > 1:
        return array if view.shape == view.declared else array.then(f".reshape{view.shape}", ())
    array = array if len(view.declared) == 1 else array.then(".ravel()", ())
    return array if size == math.prod(view.declared) else array.then(f"[:{size}]", ())


def _slice(index: Affine, ranges: Ranges, length: int) -> str:
    if not index.steps:
        return str(int(index.offset))
    (low, high), step = index.bounds(ranges), int(index.steps[0][1])
    if step < 0:
        return f"{'' if high == length - 1 else high}:{low - 1 if low else ''}:{step}"
    return f"{low or ''}:{high + 1 if high + step < length else ''}{f':{step}' if step > 1 else ''}"


@dataclass(frozen=True)
class Formula:
    ranges: Ranges
    """In the order of the axes."""
    numbers: ConstantSpelling
    border: str = "zero"

    def of(self, expression: Expression) -> IndexedArray:
        match expression:
            case Number(value):
                return IndexedArray(self.numbers.spelled(value, "np."))
            case Scalar(name):
                return IndexedArray(Text(name))
            case Affine():
                return self._affine(expression, self._in_order(expression.variables))
            case ConstantTable(values, variable):
                span = self.ranges[variable]
                own = (self.numbers.spelled(value).text for value in values[span.start : span.stop])
                return _call("array", f"[{', '.join(own)}]", axes=(variable,))
            case Read():
                return self._read(expression)
            case Lookup(view, index):
                cells = self._whole(index)
                return viewed(view).then(f"[{cells.code.text}]", cells.axes)
            case Apply("/", (left, right)) if divisor := self.numbers.divisor(right):
                return self.joined("/", self.of(left), IndexedArray(divisor))
            case Apply(function, arguments):
                return self.joined(function, *map(self.of, arguments))
            case Total():
                return replace(self, ranges={**self.ranges, **dict(expression.ranges)})._total(expression)
        return replace(self, ranges={**self.ranges, **dict(expression.ranges)})._bins(expression)

    def joined(self, function: str, *arguments: IndexedArray) -> IndexedArray:
        """An element-wise function. The result has the axes of its largest argument, if that has them all."""
        axes = self._in_order(tuple(axis for each in arguments for axis in each.axes))
        axes = next((each.axes for each in arguments if len(each.axes) == len(axes)), axes)
        return IndexedArray(applied(function, [each.along(axes).code for each in arguments], "np."), axes)

    def spread(self, array: IndexedArray) -> IndexedArray:
        """With one axis for each variable, in order."""
        axes, lengths = tuple(self.ranges), tuple(map(len, self.ranges.values()))
        if all(axis in array.axes or len(self.ranges[axis]) == 1 for axis in axes) and (
            array.axes or not axes
        ):
            return array.along(axes, whole=True)
        return _call("broadcast_to", array.along(axes), lengths if lengths[1:] else lengths[0], axes=axes)

    def mask(self, region: Region) -> IndexedArray:
        tests = []
        for condition in region:
            value = self.of(condition.value)
            if condition.modulus:
                value = self.joined("%", value, self.of(Number(condition.modulus)))
            is_one_value = condition.modulus or condition.low == condition.high
            bounds = (
                [("==", condition.low)] if is_one_value else [(">=", condition.low), ("<=", condition.high)]
            )
            tests += [
                self.joined(order, value, self.of(Number(end))) for order, end in bounds if end is not None
            ]
        return reduce(lambda left, right: self.joined("&", left, right), tests)

    def _in_order(self, variables: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in self.ranges if name in variables)

    def _affine(self, affine: Affine, axes: tuple[str, ...]) -> IndexedArray:
        def counting(name: str) -> Text:
            span = self.ranges[name]
            bounds = (span.start, span.stop) if span.start else (span.stop,)
            return _call("arange", *bounds, axes=(name,)).along(axes).code

        return IndexedArray(
            self.numbers.affine(affine, {name: counting(name) for name in affine.variables}), axes
        )

    def _whole(self, index: Expression) -> IndexedArray:
        array = self.of(index)
        rounds = any(isinstance(part, Apply) and part.function in _ROUNDING for part in parts_of(index))
        return array.then(".astype(int)", array.axes) if rounds else array

    def _read(self, read: Read) -> IndexedArray:
        view, indices = read.view, read.indices
        bounds = [index.bounds(self.ranges) for index in indices]
        if len(view.shape) == 1 and bounds[0][1] < view.shape[0]:
            view = replace(view, shape=(math.prod(view.declared),))
        array, shape = viewed(view), view.shape
        widths = [
            (max(-low, 0), max(high + 1 - length, 0))
            for (low, high), length in zip(bounds, shape, strict=True)
        ]
        shape = tuple(length + sum(both) for length, both in zip(shape, widths, strict=True))
        indices = tuple(index.shifted(before) for index, (before, _) in zip(indices, widths, strict=True))
        if len(shape) == 1 and (cut := self._in_rows(indices[0], shape[0])):
            widths = [(widths[0][0], widths[0][1] + math.prod(cut[0]) - shape[0])]
            shape, indices = cut
            array = (
                padded(array, widths, self.border)
                if any(widths[0])
                else IndexedArray(Text(array.code.text.removesuffix(".ravel()")))
            )
            array = array.then(f".reshape{shape}", ())
        else:
            array = padded(array, widths, self.border)
        axes = tuple(name for index in indices for name in index.variables)
        if len(set(axes)) == len(axes) and (windows := self._in_windows(array, shape, indices)):
            array, shape, indices = windows
            axes = tuple(name for index in indices for name in index.variables)
            slices = [
                _slice(index, self.ranges, length) for index, length in zip(indices, shape, strict=True)
            ]
            while slices[-1:] == [":"]:
                slices.pop()
            return array.then(f"[{', '.join(slices)}]" if slices else "", axes)
        axes = self._in_order(axes)
        return array.then(f"[{', '.join(self._affine(index, axes).code.text for index in indices)}]", axes)

    def _in_windows(
        self, array: IndexedArray, shape: tuple[int, ...], indices: tuple[Affine, ...]
    ) -> tuple[IndexedArray, tuple[int, ...], tuple[Affine, ...]] | None:
        """The array with one variable for each axis.

        An index such as `i + k` gets a new axis for its window.
        """
        if all(len(index.steps) < 2 for index in indices):
            return array, shape, indices
        starts, within, widths = [], [], []
        for index in indices:
            name, step = index.steps[-1] if index.steps[1:] else ("", 0)
            if len(index.steps) > 2 or (name and self.ranges[name].start):
                return None
            reach = int(step) * (len(self.ranges[name]) - 1) if name else 0
            starts.append(Affine(index.offset + min(reach, 0), index.steps[:1]))
            within.append(Affine(-min(reach, 0), ((name, step),) if name else ()))
            widths.append(abs(reach) + 1)
        windows = _call(
            "lib.stride_tricks.sliding_window_view",
            array,
            tuple(widths) if widths[1:] else widths[0],
            axes=(),
        )
        lengths = (length + 1 - width for length, width in zip(shape, widths, strict=True))
        return windows, (*lengths, *widths), (*starts, *within)

    def _in_rows(self, index: Affine, length: int) -> tuple[tuple[int, ...], tuple[Affine, ...]] | None:
        """A shape for a flat array in which each variable has its own axis: rows of 256 for `256 * b + k`."""
        steps = sorted(((int(step), name) for name, step in index.steps), reverse=True)
        strides = [step for step, _ in steps[:-1]]
        if not strides or steps[-1][0] < 1 or any(outer % inner for outer, inner in pairwise(strides)):
            return None
        shape = (-(-length // strides[0]), *(outer // inner for outer, inner in pairwise([*strides, 1])))
        indices, left = [], int(index.offset)
        for (step, name), stride in zip(steps, [*strides, 1], strict=True):
            offset, left = divmod(left, stride)
            indices.append(Affine(offset, ((name, step // stride),)))
        bounds = [index.bounds(self.ranges) for index in indices]
        fits = all(low >= 0 and high < own for (low, high), own in zip(bounds, shape, strict=True))
        return (shape, tuple(indices)) if fits else None

    def _inside(self, total: Total) -> list[IndexedArray]:
        """The tests that a term must pass to be a part of the total."""
        own, tests = {name for name, _ in total.ranges}, []
        if total.limit:
            tests.append(
                self.joined("<", self.of(Affine(0, ((total.ranges[0][0], 1),))), self.of(total.limit))
            )
        for read in (
            part for part in parts_of(total.term) if isinstance(part, Read) and self.border == "skip"
        ):
            for index, length in zip(read.indices, read.view.shape, strict=True):
                if own & {*index.variables} and {*index.variables} <= {*self.ranges}:
                    low, high = index.bounds(self.ranges)
                    ends = ((">=", 0, low < 0), ("<", length, high >= length))
                    tests += [
                        self.joined(order, self.of(index), self.of(Number(end)))
                        for order, end, out in ends
                        if out
                    ]
        return list(dict.fromkeys(tests))

    def _total(self, total: Total) -> IndexedArray:
        own = tuple(name for name, _ in total.ranges)
        if running := self._running(total):
            return running
        tests = self._inside(total)
        if not tests and total.function == "sum" and (product := self._product(total.term, own)):
            return product
        term = self.of(counted(total) or total.term)
        if tests:
            inside = reduce(lambda left, right: self.joined("&", left, right), tests)
            term = self.joined(
                "where", inside, term, IndexedArray(Text(_IDENTITIES.get(total.function, "0")))
            )
        kept = tuple(axis for axis in term.axes if axis not in own)
        axes = tuple(place for place, axis in enumerate(term.axes) if axis in own)
        along = f"axis={axes[0] if len(axes) == 1 else axes}" if kept else ""
        if total.function in ("and", "or", "xor"):
            return _call(f"bitwise_{total.function}.reduce", term, along or "axis=None", axes=kept)
        if not kept:
            term = (
                IndexedArray(Text(term.code.text.removesuffix(".ravel()"), term.code.binding))
                if term.code.binding == ATOM
                else term
            )
        return term.then(f".{total.function}({along})", kept)

    def _running(self, total: Total) -> IndexedArray | None:
        """A scan: the total of the terms up to the output's own index."""
        if (
            not total.limit
            or len(total.limit.steps) != 1
            or total.function not in ("sum", "max", "min", "prod")
        ):
            return None
        ((outer, step),), inner = total.limit.steps, total.ranges[0][0]
        is_exclusive = total.limit.offset == 0 and total.function == "sum"
        if step != 1 or self.ranges[outer].start or not (total.limit.offset == 1 or is_exclusive):
            return None
        term = replace(self, ranges={**self.ranges, inner: self.ranges[outer]}).of(total.term)
        if outer in term.axes or inner not in term.axes:
            return None
        term = IndexedArray(term.code, tuple(outer if axis == inner else axis for axis in term.axes))
        name = (
            f"cum{total.function}"
            if total.function in ("sum", "prod")
            else f"{total.function}imum.accumulate"
        )
        along = [f"axis={term.axes.index(outer)}"] if term.axes[1:] else []
        running = _call(name, term, *along, axes=term.axes)
        return self.joined("-", running, term) if is_exclusive else running

    def _product(self, term: Expression, summed: tuple[str, ...]) -> IndexedArray | None:
        """A sum of products as `@` or `einsum`, which need no array of all the products."""
        if not (isinstance(term, Apply) and term.function == "*"):
            return None
        left, right = map(self.of, term.arguments)
        kept = tuple(axis for axis in self._in_order(left.axes + right.axes) if axis not in summed)
        if not kept or not all(axis in each.axes for each in (left, right) for axis in summed):
            return None
        if kept[0] not in left.axes:
            left, right = right, left
        rows, columns = (tuple(axis for axis in each.axes if axis not in summed) for each in (left, right))
        if len(summed) == 1 and len(rows) == 1 and len(columns) < 2 and rows != columns:
            return IndexedArray(
                applied("@", [left.along(rows + summed).code, right.along(summed + columns).code]), kept
            )
        if max(len(rows), len(columns)) == len(kept):
            return None
        letters = (
            "".join(chr(ord("i") + list(self.ranges).index(axis)) for axis in each)
            for each in (left.axes, right.axes, kept)
        )
        return _call("einsum", repr("{},{}->{}".format(*letters)), left, right, axes=kept)

    def _bins(self, bins: Bins) -> IndexedArray:
        span, own = self.ranges[bins.variable], replace(self, ranges=dict(bins.ranges))

        def flat(array: IndexedArray) -> IndexedArray:
            return own.spread(array).then(".ravel()" if bins.ranges[1:] else "", ())

        weights = [] if bins.weight == Number(1) else [flat(own.of(bins.weight))]
        counts = _call(
            "bincount", flat(own._whole(bins.bin)), *weights, f"minlength={span.stop}", axes=(bins.variable,)
        )
        return counts.then(f"[{span.start}:]" if span.start else "", counts.axes)
