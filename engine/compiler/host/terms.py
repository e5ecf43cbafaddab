"""Host code's arithmetic, kept as terms so that it can be worked out again for other sizes."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ..constant_arithmetic import Unknown, binary, dimensions, known
from ..outline import Fill


@dataclass(frozen=True, eq=False)
class Term:
    op: str
    """`number`; `name`, for a variable, with no parts if its value is unknown; or an operation."""
    parts: tuple["Term", ...] = ()
    label: Any = None
    """The number, or the name."""

    @property
    def root(self) -> "Term":
        """What it is, behind any variables that it was copied through."""
        term = self
        while term.op == "name" and term.parts:
            term = term.parts[0]
        return term


MOST_STEPS = 50_000
"""Statements and expressions, in one reading of the host code."""
LONGEST_LIST = 4096
UNKNOWN = Term("unknown")
ITEMSIZE = Term("itemsize")
"""The bytes of one input, where the host code is written for any type."""
DATA_SIZE = Term("data size")
"""The same, where the host code names a type that the user may replace. Only the shared bytes follow it."""


@lru_cache(maxsize=4096, typed=True)
def literal(value: Any) -> Term:
    return UNKNOWN if value is None else Term("number", label=value)


@lru_cache(maxsize=64)
def fixed(value: int | None) -> Term:
    """A number that cannot stand for a size of the launch: a `sizeof`, or an axis."""
    return UNKNOWN if value is None else Term("fixed", label=value)


@lru_cache(maxsize=4096)
def apply(op: str, *parts: Term) -> Term:
    """Cached, so that `B * T` is one term wherever it is written."""
    return Term(op, parts)


def named(name: str, term: Term = UNKNOWN) -> Term:
    return Term("name", () if term is UNKNOWN else (term,), name)


def within(term: Term, ends: Mapping[Term, Any] | tuple[()] = ()) -> set[Term]:
    """It and all its parts, without looking into `ends`."""
    seen, todo = set(), [term]
    while todo:
        if (each := todo.pop()) not in seen:
            seen.add(each)
            todo += () if each in ends else each.parts
    return seen


def _divide(a: Any, b: Any) -> Any:
    whole = isinstance(a, int) and isinstance(b, int)
    return binary("//", abs(a), abs(b)) * (1 if (a < 0) == (b < 0) else -1) if whole else binary("/", a, b)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "min": min, "max": max, "abs": abs, "ceil": math.ceil, "floor": math.floor, "sqrt": math.sqrt,
    "log2": math.log2, "int": int, "float": float, "pow": lambda a, b: binary("**", a, b),
}  # fmt: skip
"""Those that C++ and Python both call by these names."""


def _listed(count: int, *values: Any) -> Fill:
    """C fills the cells that a list leaves out with zeros."""
    if count > LONGEST_LIST and any(values):
        raise Unknown
    return Fill.listing([*values, *[0] * (min(count, LONGEST_LIST) - len(values))])


def _from(fill: Fill, first: int) -> Fill:
    if first < 0:
        raise Unknown
    return Fill.listing(fill.values[first:]) if fill.values else Fill(fill.at(first), fill.step)


def _mapped(fill: Fill, factor: Any, addend: Any) -> Fill:
    if fill.values:
        return Fill.listing([value * factor + addend for value in fill.values])
    return Fill(fill.start * factor + addend, fill.step * factor)


def _truncated(fill: Fill) -> Fill:
    """After a cast to an integer."""
    if fill.values:
        return Fill.listing([int(value) for value in fill.values])
    if fill.step and (fill.step % 1 or fill.start % 1):
        raise Unknown
    return Fill(int(fill.start), int(fill.step))


def _reshaped(shape: tuple[int, ...], old: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(old) // -math.prod(shape) if side == -1 else side for side in shape)


_OPERATIONS: dict[str, Callable[..., Any]] = FUNCTIONS | {
    "c/": _divide,
    "c%": lambda a, b: a - _divide(a, b) * b,
    "!": lambda a: not a,
    "&&": lambda a, b: bool(a and b),
    "||": lambda a, b: bool(a or b),
    "next power of 2": lambda a: 1 << int.bit_length(max(a - 1, 0)),
    "tuple": lambda *parts: parts,
    "shape": lambda size: size if isinstance(size, tuple) else (size,),
    "item": tuple.__getitem__,
    "axis": lambda size, axis: (*(dimensions(size) or ()), 1, 1)[axis],
    "size": lambda shape: math.prod(shape) if isinstance(shape, tuple) else shape,
    "reshaped": _reshaped,
    "sliced": lambda shape, start, stop: (len(range(shape[0])[start:stop]), *shape[1:]),
    "broadcast": np.broadcast_shapes,
    "spaced": lambda start, step=0: Fill(0 + start, 0 + step),
    "listed": _listed,
    "from": _from,
    "mapped": _mapped,
    "truncated": _truncated,
    "cell at": lambda fill, index: fill.at(index),
    "if constant": lambda fill: None if fill.constant is None else fill,
    "if zero": lambda fill: fill if fill.constant == 0 else None,
}
_LINEAR = {"name", "+", "-", "*", "/", "float"}


class Values:
    """Works terms out. A pinned term has the value that it was given, whatever the source says."""

    def __init__(self, constants: Mapping[str, Any] | None = None) -> None:
        self.constants = constants or {}
        self.pins: dict[Term, Any] = {}
        self.names: dict[Term, str] = {}
        """The variable that each pin stands for."""
        self._memo: dict[Term, Any] = {}

    def __call__(self, term: Term) -> Any:
        """None where it cannot be told."""
        if term in self.pins:
            return self.pins[term]
        if term not in self._memo:
            self._memo[term] = self.as_written(term)
        return self._memo[term]

    def as_written(self, term: Term) -> Any:
        return known(self._work_out, term)

    def _work_out(self, term: Term) -> Any:
        match term.op, term.parts:
            case "number" | "fixed", _:
                return term.label
            case "name", parts:
                return self.constants[term.label] if term.label in self.constants else self(parts[0])
            case "if", (test, yes, no):
                if self(test) is None:
                    return self(yes) if self(yes) == self(no) else None
                return self(yes if self(test) else no)
            case "or else", (one, other):
                return self(other) if self(one) is None else self(one)
            case "unless", (test, part):
                return None if self(test) else self(part)
            case "&&" | "||", parts if any(self(part) == (term.op == "||") for part in parts):
                return term.op == "||"  # whatever the other side is
            case "as written", names:  # worked out elsewhere, so it holds while these keep their values
                written = Values()
                return term.label if all(self(name) == written(name) for name in names) else None
            case "each", (index, element):
                return self._fill(index, element)
        values = [self(part) for part in term.parts]
        if not values or any(value is None for value in values):
            raise Unknown
        return _OPERATIONS[term.op](*values) if term.op in _OPERATIONS else binary(term.op, *values)

    def _fill(self, index: Term, element: Term) -> Fill | None:
        """The array of which `element` is the cell at `index`, if its cells are evenly spaced."""
        cells = []
        for at in range(5):
            values = Values(self.constants)
            values.pins = self.pins | {index: at}
            cells.append(values(element))
        varying = {term.op for term in within(element) if index in within(term)}
        fill = Fill(0 + cells[0], cells[1] - cells[0] if varying else 0)
        allowed = _LINEAR | ({"int"} if isinstance(fill.step, int) and fill.step else set())
        even = all(math.isclose(cell, fill.start + at * fill.step) for at, cell in enumerate(cells))
        return fill if even and varying <= allowed else None

    def pin(self, pins: Mapping[Term, Any]) -> None:
        self.pins |= pins
        self._memo.clear()

    def set(self, term: Term, value: Any, name: str = "") -> bool:
        """Pins `term`, or better what it was computed from, so that all else computed from that follows."""
        if not self._is_free(term):
            return False
        name = term.label if term.op == "name" else name
        if not known(self._set_within, term, value, name):
            self.pins[term], self.names[term] = value, name
            self._memo.clear()
        return True

    def _is_free(self, term: Term) -> bool:
        return any(t.op == "name" and t not in self.pins for t in within(term, self.pins))

    def _set_within(self, term: Term, value: Any, name: str) -> bool:
        parts = term.parts
        free = [part for part in parts if self._is_free(part)]
        free = [part for part in free if self(part) is None] or free
        match term.op:
            case "name" | "int" | "float":
                return self.set(parts[0], value, name)
            case "shape":
                return self.set(parts[0], value if len(value) > 1 else value[0], name)
            case "size":
                return self.set(parts[0], (value,), name)
            # The host may go on to choose another value; then that is the one it launches with.
            case "if" if self(parts[0]) is not None or any(arm in within(parts[0]) for arm in parts[1:]):
                return any(self.set(arm, value, name) for arm in reversed(parts[1:]))
            case "tuple" if isinstance(value, tuple) and len(value) == len(parts) > 1:
                return sum(self.set(part, size, name) for part, size in zip(parts, value, strict=True)) > 0
            case "tuple" if len(sizes := dimensions(value) or ()) > 1:
                padded = zip(parts, (*sizes, 1), strict=False)
                return len(parts) >= len(sizes) and sum(self.set(p, size, name) for p, size in padded) > 0
            case "*" if self(term) is not None and any(part.op == "number" for part in parts):
                return False  # In `4 * WARP`, the name is a unit.
            case "tuple" | "*" if len(free) == 1 or term.op == "tuple":
                last = ([part for part in free if self(part) != 1] or free)[-1]
                rest = math.prod(self(part) for part in parts if part is not last)
                total = math.prod(dimensions(value) or ())
                return parts.count(last) == 1 and not total % rest and self.set(last, total // rest, name)
            case "c/" | "//" if parts[0] in free:
                return self.set(parts[0], value * self(parts[1]), name)
        return False
