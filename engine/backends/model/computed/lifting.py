"""Reads one expression off the tape for many cells at once, by finding how their inputs' indices move."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ....core.plan import Buffer
from ..tape.nodes import Op
from ..tape.structure import FEW, Structure, Terms
from .expressions import (
    Affine,
    Apply,
    Bins,
    ConstantTable,
    Expression,
    Lookup,
    Number,
    Read,
    Scalar,
    ShapedArray,
    Total,
    choice,
    negated,
    over,
    parts_of,
    plus,
    times,
)
from .fitting import NoPattern, Points, fit, lattice, sample, some_of
from .library import library_call

_MOST_PARTS = 150
_MOST_EFFORT = 400
"""Over all the attempts at one output.

A part of an expression counts 1, and so do `_TERMS_PER_PART` terms.
"""
_TERMS_PER_PART = 2000
_MOST_TERMS = 1 << 21
_SAMPLED_TERMS = 1 << 14
_WRITTEN_OUT = 3
"""Up to so many terms are written one by one, and up to `_IRREGULAR` if they follow no pattern."""
_IRREGULAR = 32
_LONGEST_TABLE = 16
_VARIABLES = "kmpqstuvwabdefgh"

_FUNCTIONS = {
    Op.REM: "fmod", Op.MAX: "maximum", Op.MIN: "minimum", Op.NEG: "neg", Op.ABS: "abs", Op.SQRT: "sqrt",
    Op.EX2: "exp2", Op.LG2: "log2", Op.SIN: "sin", Op.COS: "cos", Op.TANH: "tanh", Op.TRUNC: "trunc",
    Op.FLOOR: "floor", Op.CEIL: "ceil", Op.RINT: "rint", Op.AND: "&", Op.OR: "|", Op.XOR: "^",
    Op.SHR: ">>", Op.POPC: "bitwise_count", Op.LT: "<", Op.LE: "<=", Op.GT: ">", Op.GE: ">=", Op.EQ: "==",
    Op.NE: "!=",
}  # fmt: skip
_BUILT: dict[Op, Callable[..., Expression]] = {
    Op.ADD: plus,
    Op.MUL: times,
    Op.NOT: negated,
    Op.SELECT: choice,
    Op.DIV: over,
    Op.RCP: lambda x: over(Number(1), x),
    Op.RSQRT: lambda x: over(Number(1), Apply("sqrt", (x,))),
    Op.QUOTIENT: lambda a, b: Apply("trunc", (Apply("/", (a, b)),)),
}
_TOTALS = {
    Op.ADD: "sum",
    Op.MAX: "max",
    Op.MIN: "min",
    Op.MUL: "prod",
    Op.AND: "and",
    Op.OR: "or",
    Op.XOR: "xor",
}


def free_names(letters: str, taken: set[str]) -> list[str]:
    """Names for index variables that no parameter has."""
    return [name for name in (*letters, *(letter + "_" for letter in letters)) if name not in taken]


def _applied(op: Op, *arguments: Expression) -> Expression:
    if op in _BUILT:
        return _BUILT[op](*arguments)
    if op not in _FUNCTIONS:
        raise NoPattern
    return Apply(_FUNCTIONS[op], arguments)


def commonest(values: np.ndarray) -> np.ndarray:
    """A mask of the places that hold the commonest value."""
    if (same := values == values[0]).all():
        return same
    kinds, counts = np.unique(values, return_counts=True)
    return values == kinds[counts.argmax()]


@dataclass
class Effort:
    spent: float = 0

    def spend(self, parts: float) -> None:
        self.spent += parts
        if self.spent > _MOST_EFFORT:
            raise NoPattern


class Lifter:
    """What it returns holds for the cases that it looked at. It is a guess about the others, to be tested."""

    def __init__(
        self,
        structure: Structure,
        buffers: Mapping[str, Buffer],
        read: Mapping[str, int],
        shape: tuple[int, ...],
        names: set[str],
        effort: Effort,
    ) -> None:
        """`read` says where the reads of each array end, and `shape` is the output's. `names` are taken."""
        self.structure, self.tape = structure, structure.tape
        self.buffers, self.read, self.shape, self.names = buffers, read, shape, names
        self.pads_with_zero = False
        """Whether only some of the totals of a max or a min had a 0 among their terms."""
        self._parts, self._effort = 0, effort

    def lift(self, nodes: np.ndarray, points: Points) -> Expression:
        tape, structure = self.tape, self.structure
        self._parts += 1
        self._effort.spend(1)
        if self._parts > _MOST_PARTS:
            raise NoPattern
        if not (alike := commonest(structure.form[nodes])).all():
            nodes, points = nodes[alike], some_of(points, alike)
        op = Op(tape.ops[nodes[0]])
        if op == Op.CONSTANT:
            return self.numbers(tape.values[nodes], points)
        if op == Op.SCALAR:
            return Scalar(tape.scalars[int(nodes[0])])
        if op == Op.INPUT:
            name, first = tape.input_of(int(nodes[0]))
            return self._read(name, nodes - first, points)
        if op == Op.GATHER:
            return self._lookup(nodes, points)
        if op == Op.SELECT and (position := self._position(nodes, points)):
            return position
        if call := library_call(tape, nodes):
            return call[0](self.lift(call[1], points))
        family = Op(structure.family[nodes[0]])
        if op in (Op.ADD, Op.SUB, Op.MAX, Op.MIN) or (
            op == family and op in _TOTALS and structure.count[nodes].max() > FEW
        ):
            return self._total(family, nodes, points)
        if op not in _BUILT and op not in _FUNCTIONS:
            raise NoPattern
        operands = tape.operands[nodes]
        if op in (Op.MUL, Op.AND, Op.OR, Op.XOR):
            swapped = structure.form[operands[:, 0]] != structure.form[operands[0, 0]]
            operands[swapped, :2] = operands[swapped, 1::-1]
        arguments = [self.lift(column, points) for column in operands.T[:1]]
        for column in (column for column in operands.T[1:] if column[0]):
            arguments.append(arguments[0] if (column == operands[:, 0]).all() else self.lift(column, points))
        return _applied(op, *arguments)

    def numbers(self, values: np.ndarray, points: Points) -> Expression:
        """An expression for constants that may differ from case to case."""
        if np.allclose(values, values[0], rtol=1e-6, atol=0, equal_nan=True):
            return Number(float(values[0]))
        if affine := fit(values, points) or fit(values, points, whole=False):
            return affine
        for name, own in points.items():
            if own.max() < _LONGEST_TABLE:
                table = np.zeros(own.max() + 1)
                table[own] = values
                if len(np.unique(own)) == len(table) and (table[own] == values).all():
                    return ConstantTable(tuple(table.tolist()), name)
        # A border may have other constants, as when a blur divides by the number of neighbours that exist.
        if (usual := commonest(values)).mean() > 0.5 and len(points) <= len(self.shape):
            return Number(float(values[usual][0]))
        raise NoPattern

    def _position(self, nodes: np.ndarray, points: Points) -> Total | None:
        """An argmax or an argmin, if these choices among indices follow the comparisons of a max or a min."""
        tape, structure = self.tape, self.structure
        tests, arms = tape.operands[nodes, 0], tape.operands[nodes[0], 1:]
        if not np.isin(tape.ops[arms], (Op.SELECT, Op.CONSTANT)).all():
            return None
        while tape.ops[tests[0]] in (Op.AND, Op.OR, Op.NOT):  # a rule for ties
            tests = tape.operands[tests, 0]
        sides = tape.operands[tests, :2].T
        op = Op(structure.family[sides[:, 0]].max())
        if op not in (Op.MAX, Op.MIN) or Op.SELECT not in tape.ops[arms] or (tape.values[nodes] % 1).any():
            return None
        terms = Terms.joined([structure.terms(op, side) for side in sides])
        total = self._joined(op, terms.of(tape.ops[terms.nodes] != Op.CONSTANT), points, len(nodes))
        is_plain = isinstance(total, Total) and len(total.ranges) == 1
        return (
            replace(total, function=f"arg{total.function}") if isinstance(total, Total) and is_plain else None
        )

    def _views(self, name: str) -> Iterator[ShapedArray]:
        buffer = self.buffers[name]
        if len(buffer.shape) > 1:
            yield ShapedArray(name, buffer.shape, buffer.shape)
        if len(self.shape) > 1 and self.shape != buffer.shape and math.prod(self.shape) == buffer.size:
            yield ShapedArray(name, buffer.shape, self.shape)
        yield ShapedArray(name, buffer.shape, (self.read[name],))

    def _read(self, name: str, cells: np.ndarray, points: Points) -> Read:
        for view in self._views(name):
            indices = []
            for along, length in zip(np.unravel_index(cells, view.shape), view.shape, strict=True):
                if (index := fit(along, points, length)) is None:
                    break
                indices.append(index)
            else:
                return Read(view, tuple(indices))
        raise NoPattern

    def _lookup(self, nodes: np.ndarray, points: Points) -> Lookup:
        found, addresses = self.tape.operands[nodes, 0], self.tape.operands[nodes, 1]
        if self.tape.ops[found[0]] != Op.INPUT:
            raise NoPattern
        name, first = self.tape.input_of(int(found[0]))
        buffer = self.buffers[name]
        index = self._index(addresses, found - first, np.dtype(buffer.dtype).itemsize, points)
        return Lookup(ShapedArray(name, buffer.shape, (buffer.size,)), index)

    def _index(self, addresses: np.ndarray, cells: np.ndarray, size: int, points: Points) -> Expression:
        """The index that these addresses stand for: the part that the data gives, plus the rest of the
        cell."""
        if call := library_call(self.tape, addresses, cells):  # such as a division by the width of a bin
            return call[0](self.lift(call[1], points))
        terms = self.structure.terms(Op.ADD, addresses, most_whole=0)
        terms = self._without_idle(terms.of(self.tape.ops[terms.nodes] != Op.CONSTANT))
        terms = Terms(terms.owners, terms.nodes, terms.weights / size)
        given = np.bincount(terms.owners, terms.weights * self.tape.values[terms.nodes], len(cells))
        return plus(self._joined(Op.ADD, terms, points, len(cells)), self.numbers(cells - given, points))

    def _without_idle(self, terms: Terms) -> Terms:
        """The terms, apart from a choice that never adds anything: Numba's, for one, for a negative index."""
        forms, values = self.structure.form[terms.nodes], self.tape.values[terms.nodes]
        is_choice = np.isin(self.tape.ops[terms.nodes], (Op.SELECT, Op.SCATTER))
        return terms.of(~is_choice | np.isin(forms, forms[values != 0]))

    def bins(self, totals: np.ndarray, variable: str, size: int) -> Bins | None:
        """A histogram, if all that these cells of `size` bytes hold was sent to them by the data."""
        tape, cells = self.tape, np.flatnonzero(totals)
        if not tape.chooses_addresses or not len(cells) or self.structure.count[totals].sum() > _MOST_TERMS:
            return None
        terms = self.structure.terms(Op.ADD, totals[cells])
        # A block may skip its empty bins, and then adds the count only if it is above 0.
        if (guarded := np.isin(tape.ops[terms.nodes], (Op.MAX, Op.SELECT))).any():
            operands, is_select = (
                tape.operands[terms.nodes[guarded]],
                tape.ops[terms.nodes[guarded]] == Op.SELECT,
            )
            both = np.where(is_select[:, None], operands[:, 1:], operands[:, :2])
            inner = self.structure.terms(Op.ADD, np.where(tape.varies[both[:, 0]], both[:, 0], both[:, 1]))
            terms = Terms.joined(
                [terms.of(~guarded), replace(inner, owners=terms.owners[guarded][inner.owners])]
            )
        terms = self._without_idle(terms)
        if not len(terms.nodes) or (tape.ops[terms.nodes] != Op.SCATTER).any() or (terms.weights != 1).any():
            return None
        sender = tape.step_of(int(terms.nodes[0])).issue
        if sender is None or sender.instruction.opcode == "st":  # a store replaces what is there
            return None
        terms = self._in_order(Terms(np.zeros_like(terms.owners), terms.nodes, cells[terms.owners]))
        ranges, points = self._numbered(terms, {variable: np.zeros(1, int)})
        points = {name: points[name] for name, _ in ranges}
        index = self._index(tape.operands[terms.nodes, 1], terms.weights, size, points)
        return Bins(ranges, index, self.lift(tape.operands[terms.nodes, 0], points), variable)

    def _total(self, op: Op, nodes: np.ndarray, points: Points) -> Expression:
        count = float(self.structure.count[nodes].max())
        chosen = sample(len(nodes), int(np.clip(_SAMPLED_TERMS / max(count, 1), 4 + 2 * len(points), 256)))
        if count * len(chosen) > _MOST_TERMS:
            raise NoPattern
        self._effort.spend(min(count * len(chosen) / _TERMS_PER_PART, _MOST_EFFORT / 4))
        terms, points = self.structure.terms(op, nodes[chosen]), some_of(points, chosen)
        is_constant = self.tape.ops[terms.nodes] == Op.CONSTANT
        total = self._joined(op, terms.of(~is_constant), points, len(chosen))
        if not is_constant.any():
            return total
        constants = terms.of(is_constant)
        values = self.tape.values[constants.nodes] * constants.weights
        join = {Op.ADD: np.add, Op.MAX: np.fmax, Op.MIN: np.fmin, Op.MUL: np.multiply}.get(op)
        joined = np.full(len(chosen), {Op.ADD: 0.0, Op.MUL: 1.0}.get(op, np.nan))
        (join or np.fmax).at(joined, constants.owners, values)
        if not np.isnan(joined).any():
            return _applied(op, total, self.numbers(joined, points))
        if np.nan_to_num(joined).any():
            raise NoPattern
        self.pads_with_zero = True
        return total

    def _joined(self, op: Op, terms: Terms, points: Points, totals: int) -> Expression:
        """The terms of each form, joined by the operation."""
        # In x[j] - x[i], either index may be the larger, or both the same. Only the signs tell the terms
        # apart.
        is_short = (
            op == Op.ADD and np.bincount(terms.owners).max(initial=0) == 2 and (terms.weights < 0).any()
        )
        terms = terms if is_short else terms.merged()
        if op in (Op.MAX, Op.MIN, Op.AND, Op.OR):
            terms.weights[:] = 1
        terms = terms.of(terms.weights != 0)
        if not len(terms.nodes) or (op != Op.ADD and (terms.weights != 1).any()):
            raise NoPattern
        forms = self.structure.form[terms.nodes] + (is_short & (terms.weights < 0))
        parts = [
            part
            for first in np.sort(np.unique(forms, return_index=True)[1])
            for part in self._alike(op, self._in_order(terms.of(forms == forms[first])), points, totals)
        ]
        return reduce(lambda left, right: _applied(op, left, right), sorted(parts, key=self._place))

    def _place(self, part: Expression) -> int:
        """Where the first array that a part reads stands among the parameters."""
        views = (each for each in parts_of(part) if isinstance(each, ShapedArray))
        return min((list(self.buffers).index(view.name) for view in views), default=len(self.buffers))

    def _in_order(self, terms: Terms) -> Terms:
        """Each total's terms, sorted by whichever of their inputs tells them apart best."""
        structure, owners = self.structure, terms.owners.astype(np.int64) << 32
        key, ends = (
            structure.key[terms.nodes],
            (structure.lowest[terms.nodes], structure.highest[terms.nodes]),
        )
        best = (
            ends[0] if (ends[0] == ends[1]).all() else max(ends, key=lambda end: len(np.unique(owners | end)))
        )
        return terms.of(np.lexsort((key, owners | best)))

    def _alike(self, op: Op, terms: Terms, points: Points, totals: int) -> list[Expression]:
        """Terms of one form, in order. Totals at a border may have fewer, or have them in another order."""
        counts = np.bincount(terms.owners, minlength=totals)
        longest, starts = int(counts.max()), np.cumsum(counts) - counts
        keys = self.structure.key[terms.nodes]
        spacing = np.bincount(terms.owners, keys - keys[starts[terms.owners]], totals)
        usual = np.flatnonzero(counts == longest)
        usual = usual[commonest(spacing[usual])]
        regular = terms.of(np.isin(terms.owners, usual))
        if longest > _WRITTEN_OUT:
            limit = fit(counts, points) if len(np.unique(counts)) > 2 else None
            for some in (terms, regular) if len(usual) < totals else (terms,):
                parts = self._parts
                try:
                    return [self._reduction(op, some, points, limit)]
                except NoPattern:
                    self._parts, limit = parts, None
        if longest > _IRREGULAR:
            raise NoPattern
        own = some_of(points, usual)
        columns = zip(
            regular.nodes.reshape(-1, longest).T, regular.weights.reshape(-1, longest).T, strict=True
        )
        return [times(self.numbers(weights, own), self.lift(nodes, own)) for nodes, weights in columns]

    def _numbered(self, terms: Terms, points: Points) -> tuple[tuple[tuple[str, range], ...], Points]:
        """New index variables that count each total's terms, and the points with those added."""
        counts = np.bincount(terms.owners)
        lengths = lattice(self.structure.key[terms.nodes[terms.owners == counts.argmax()]])
        if lengths is None:
            raise NoPattern
        names = free_names(_VARIABLES, self.names | set(points))[: len(lengths)]
        ranks = np.arange(len(terms.nodes)) - (np.cumsum(counts) - counts)[terms.owners]
        added = dict(zip(names, np.unravel_index(ranks, lengths), strict=True))
        return tuple(zip(names, map(range, lengths), strict=True)), {**some_of(points, terms.owners), **added}

    def _reduction(self, op: Op, terms: Terms, points: Points, limit: Affine | None) -> Expression:
        ranges, inner = self._numbered(terms, points)
        longest = np.bincount(terms.owners).max()
        if longest <= _IRREGULAR and longest != math.prod(len(span) for _, span in ranges):
            raise NoPattern  # the five cells of a cross are no rectangle
        weight, term = self.numbers(terms.weights, inner), self.lift(terms.nodes, inner)
        own = {name for name, _ in ranges}
        uses = [own & {*part.variables} for part in parts_of(term) if isinstance(part, Affine)]
        if longest <= FEW and any(len(used) > 1 for used in uses):
            raise NoPattern  # the four neighbours of a cell are a square only on the diagonal
        if not any(uses):  # such as the padding of a row, which is the same term many times
            vanishes = (
                op == Op.ADD
                and not self.tape.values[terms.nodes].any()
                and any(isinstance(part, Number) and math.isinf(part.value) for part in parts_of(term))
            )
            return (
                Number(0)
                if vanishes
                else times(times(Number(float(longest)), weight), term)
                if op == Op.ADD
                else term
            )
        limit = limit if len(ranges) == 1 else None
        if isinstance(weight, Number):
            return times(weight, Total(_TOTALS[op], ranges, term, limit))
        return Total(_TOTALS[op], ranges, times(weight, term), limit)
