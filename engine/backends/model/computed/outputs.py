"""Explains one output array: its shape, and an expression for each region of it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ....analysis.words import listed
from ....core.geometry import show
from ....core.plan import Buffer, Plan
from ..tape import Contents, Recording
from ..tape.structure import Structure
from .expressions import Bins, Expression, Number, Ranges, Read, ShapedArray, Total, children_of, parts_of
from .fitting import NoPattern, Points, Region, lattice, region, sample, some_of
from .formula import BORDERS, Formula, IndexedArray, padded, viewed
from .lifting import Effort, Lifter, free_names
from .sentence import Sentence
from .spelling import ConstantSpelling
from .trial import Trial, holds_data

_PIECES = 3
_SHAPES = 10
_LONGEST = 600
_LETTERS = {1: "ijl", 2: "rcij", 3: "zyxijl"}
_AT_BORDER = {
    "zero": "Cells outside {} count as 0.",
    "skip": "Terms that would need a cell outside {} are left out.",
    "edge": "For a cell outside {}, it takes the nearest one inside.",
    "wrap": "Indices wrap around at the ends of {}.",
    "reflect": "Indices are mirrored at the ends of {}.",
    "symmetric": "Indices are mirrored at the ends of {}, repeating the outermost cell.",
}


@dataclass(frozen=True)
class Context:
    """One run on the tape, and what is known of its call."""

    plan: Plan
    scalars: Mapping[str, float]
    recording: Recording
    structure: Structure
    effort: Effort = field(default_factory=Effort)

    @property
    def names(self) -> set[str]:
        return {*self.scalars, *(buffer.name for buffer in self.plan.buffers)}

    def lifter(self, shape: tuple[int, ...]) -> Lifter:
        ends = {
            name: len(own.read) - int(own.read[::-1].argmax()) for name, own in self.recording.arrays.items()
        }
        return Lifter(
            self.structure, {b.name: b for b in self.plan.buffers}, ends, shape, self.names, self.effort
        )


class OutputLayout:
    """An output array in one shape, with an index variable for each axis. The last row may be cut short."""

    def __init__(
        self, buffer: Buffer, contents: Contents, shape: tuple[int, ...], variables: list[str]
    ) -> None:
        self.buffer, self.shape = buffer, shape
        self.size = min(math.prod(shape), buffer.size)
        self.nodes, self.values, self.written = (
            cells[: self.size] for cells in (contents.nodes, contents.values, contents.written)
        )
        along = np.unravel_index(np.arange(self.size), shape) if shape else ()
        self.points: Points = dict(zip(variables, along, strict=True))
        self.box: Ranges = {
            name: range(int(own[self.written].min()), int(own[self.written].max()) + 1)
            for name, own in self.points.items()
        }

    @property
    def cell(self) -> str:
        indices = (name if length > 1 else "0" for name, length in zip(self.points, self.shape, strict=True))
        return f"{self.buffer.name}[{', '.join(indices) or 0}]"

    @property
    def is_reshaped(self) -> bool:
        return len(self.shape) > 1 and self.shape != self.buffer.shape

    def filled(self, formula: Formula, array: IndexedArray) -> IndexedArray:
        """An expression over the box of the written cells, with zeros around it."""
        widths = [
            (span.start, length - span.stop)
            for span, length in zip(self.box.values(), self.shape, strict=True)
        ]
        return padded(formula.spread(array), widths)


def layouts(context: Context, buffer: Buffer) -> Iterator[OutputLayout]:
    """The shapes that an output may have, the likeliest first."""
    contents, structure = context.recording.arrays[buffer.name], context.structure
    count = len(contents.written) - int(contents.written[::-1].argmax())
    inputs = [each.shape for each in context.plan.buffers if each.name in structure.tape.inputs]
    shapes = [
        shape for shape in (buffer.shape, *inputs) if len(shape) > 1 and math.prod(shape) == buffer.size
    ]
    shapes += [(count,), lattice(structure.key[contents.nodes[:count]], 4) or (count,)]
    widths = [
        *(shape[-1] for shape in inputs),
        *context.scalars.values(),
        context.plan.launches[0].threads,
        32,
        2,
        3,
    ]
    shapes += [
        (-(-count // int(width)), int(width)) for width in widths if 1 < width < count and width % 1 == 0
    ]
    for shape in list(dict.fromkeys(shapes))[:_SHAPES] if count > 1 else [()]:
        if len(shape) == 2 and math.prod(shape) < buffer.size < 2 * count and buffer.size % shape[1] == 0:
            shape = (buffer.size // shape[1], shape[1])
        letters = _LETTERS.get(len(shape), "ijlno")
        if len(shape) == 1 and (matrix := next((each for each in inputs if len(each) == 2), None)):
            letters = (
                {matrix[1]: "c", matrix[0]: "r"}.get(count, "") + letters
                if matrix[0] != matrix[1]
                else letters
            )
        yield OutputLayout(buffer, contents, shape, free_names(letters, context.names)[: len(shape)])


@dataclass(frozen=True)
class Piece:
    expression: Expression
    border: str | None
    """How it reads outside an array, if it does."""
    region: Region | None
    """None for all the written cells that no earlier piece has."""
    cells: np.ndarray


@dataclass(frozen=True)
class Explanation:
    layout: OutputLayout
    pieces: tuple[Piece, ...]
    numbers: ConstantSpelling

    @property
    def covered(self) -> np.ndarray:
        return np.any([piece.cells for piece in self.pieces], axis=0)

    @property
    def is_complete(self) -> bool:
        return self.pieces[-1].region is None

    def on_written_cells(self) -> IndexedArray:
        formula = Formula(self.layout.box, self.numbers)
        *others, array = (replace(formula, border=p.border or "zero").of(p.expression) for p in self.pieces)
        for piece, own in reversed(list(zip(self.pieces, others, strict=False))):
            array = formula.joined("where", formula.mask(piece.region or ()), own, array)
        return self.layout.filled(formula, array)

    def formula(self) -> str | None:
        """The whole array up to its last written cell. The cells that are not written keep their start."""
        layout, buffer = self.layout, self.layout.buffer
        if not self.is_complete:
            return None
        array = self.on_written_cells()
        fills_box = layout.written.sum() == math.prod(map(len, layout.box.values()))
        if not layout.written.all() and (holds_data(buffer) or buffer.contents or not fills_box):
            if (written := region(layout.written, np.ones(layout.size, bool), layout.points)) is None:
                return None
            formula = Formula(dict(zip(layout.points, map(range, layout.shape), strict=True)), self.numbers)
            if holds_data(buffer):
                start = IndexedArray(
                    viewed(ShapedArray(buffer.name, buffer.shape, layout.shape)).code, array.axes
                )
            else:
                start = formula.of(Number(buffer.values().flat[0].item()))
            array = formula.joined("where", formula.mask(written), array, start)
        if math.prod(layout.shape) > buffer.size:
            array = array.then(f".ravel()[:{buffer.size}]", ())
        return array.code.text

    def sentences(self) -> list[str]:
        layout, words, said = self.layout, Sentence(self.numbers), list[str]()
        everything = tuple(piece.expression for piece in self.pieces)
        views = [part for part in parts_of(everything) if isinstance(part, ShapedArray)]
        for piece in self.pieces:
            statement = (
                f"{layout.cell} {'becomes' if layout.buffer.role == 'input' else 'is'} "
                f"{words.phrase(piece.expression)}"
            )
            limits = piece.region
            if not said and not layout.written.all():
                limits = region(piece.cells, np.ones(layout.size, bool), layout.points) or limits
            where = f"{'Otherwise, w' if said else 'W'}here {words.region(limits)}, " if limits else ""
            said.append(f"{where or ('Elsewhere, ' if said else '')}{statement}.")
            if (
                isinstance(piece.expression, Bins)
                and np.ptp(np.flatnonzero(layout.nodes)) + 1 < layout.buffer.size
            ):
                first, last = np.flatnonzero(layout.nodes)[[0, -1]]
                said.append(f"The data that was tried reaches only bins {first} to {last}.")
            if piece.border:
                said.append(_AT_BORDER[piece.border].format(listed(_overrun(piece.expression, layout.box))))
        if not self.is_complete:
            said.append(
                f"The other {(layout.written & ~self.covered).sum():,} cells that it writes follow another "
                "rule."
            )
        reshaped = [layout.buffer.name] if layout.is_reshaped else []
        reshaped += [view.name for view in views if len(view.shape) > 1 and view.shape != view.declared]
        flat = [view.name for view in views if len(view.shape) == 1 < len(view.declared)]
        return said + _indexed(reshaped, show(layout.shape)) + _indexed(flat, "a flat array")


def _overrun(part: object, ranges: Ranges) -> list[str]:
    """The arrays that an expression reads outside of."""
    if isinstance(part, Read):
        view, bounds = part.view, (index.bounds(ranges) for index in part.indices)
        if all(low >= 0 and high < length for (low, high), length in zip(bounds, view.shape, strict=True)):
            return []
        is_cut = math.prod(view.shape) < math.prod(view.declared)
        return [f"{view.name}[0:{view.shape[0]}]" if is_cut else f"`{view.name}`"]
    inner = {**ranges, **dict(part.ranges)} if isinstance(part, Total | Bins) else ranges
    return list(dict.fromkeys(name for child in children_of(part) for name in _overrun(child, inner)))


def _indexed(names: list[str], how: str) -> list[str]:
    quoted = [f"`{name}`" for name in dict.fromkeys(names)]
    return [f"Here {listed(quoted)} {'are' if quoted[1:] else 'is'} indexed as {how}."] if quoted else []


class _Guess(NamedTuple):
    expression: Expression
    cells: np.ndarray
    """The cells that have its form."""
    borders: tuple[str, ...] = BORDERS


def explain(context: Context, buffer: Buffer, trial: Trial, numbers: ConstantSpelling) -> Explanation | None:
    """The explanation in the first shape that has a complete one; else one that covers half the cells."""
    partial, context = None, replace(context, effort=Effort())
    for layout in layouts(context, buffer):
        pieces, left = list[Piece](), layout.written
        while (
            left.any() and len(pieces) < _PIECES and (piece := _piece(context, layout, left, trial, numbers))
        ):
            pieces.append(piece)
            left = left & ~piece.cells
        if not left.any():
            return Explanation(layout, tuple(pieces), numbers)
        if partial is None and 2 * left.sum() < layout.written.sum():
            partial = Explanation(layout, tuple(pieces), numbers)
    return partial


def _guesses(context: Context, layout: OutputLayout, left: np.ndarray) -> Iterator[_Guess]:
    """An expression for each of the commonest forms among the cells that are left, and the cells of that
    form."""
    forms = context.structure.form[layout.nodes]
    kinds, counts = np.unique(forms[left], return_counts=True)
    if len(layout.shape) == 1:
        try:
            size = np.dtype(layout.buffer.dtype).itemsize
            if bins := context.lifter(layout.shape).bins(
                layout.nodes * layout.written, next(iter(layout.points)), size
            ):
                yield _Guess(bins, left)
        except NoPattern:
            return
    for kind in kinds[np.lexsort((-counts, kinds == 0))][:_PIECES]:
        alike, lifter = left & (forms == kind), context.lifter(layout.shape)
        chosen = np.flatnonzero(alike)[sample(int(alike.sum()), 200)]
        points = some_of(layout.points, chosen)
        try:
            if kind:
                expression = lifter.lift(layout.nodes[chosen], points)
                # On most data a max cannot tell a 0 from no term at all, so the tape has to.
                picks = any(
                    isinstance(part, Total) and part.function[-3:] in ("max", "min")
                    for part in parts_of(expression)
                )
                yield _Guess(expression, alike, ("zero",) if lifter.pads_with_zero else BORDERS[picks:])
            else:
                yield _Guess(lifter.numbers(layout.values[chosen].astype(np.float64), points), alike)
        except NoPattern:
            continue


def _piece(
    context: Context, layout: OutputLayout, left: np.ndarray, trial: Trial, numbers: ConstantSpelling
) -> Piece | None:
    """A region of the cells that are left, and an expression that has the value of every cell in it."""
    for expression, alike, borders in _guesses(context, layout, left):
        overruns, agreeing = bool(_overrun(expression, layout.box)), {}
        if borders == ("zero",) and not overruns:
            continue
        for border in borders if overruns else borders[:1]:
            formula = Formula(layout.box, numbers, border)
            text = layout.filled(formula, formula.of(expression)).code.text
            agrees = trial.agrees(text) if len(text) < _LONGEST else None
            if agrees is None or len(agrees) != layout.size:
                break
            agreeing[border] = agrees
            if agrees[left].all():
                # What lies at a border is only known if another kind of border gives other values.
                other = replace(formula, border="zero" if border == "wrap" else "wrap")
                if (
                    overruns
                    and borders == BORDERS
                    and _all_agree(trial, layout.filled(other, other.of(expression)), left)
                ):
                    break
                return Piece(expression, border if overruns else None, None, left)
        if agreeing and not any(agrees[left].all() for agrees in agreeing.values()):
            # These cells have the expression's value whatever lies outside the arrays.
            inside = np.all(list(agreeing.values()), axis=0) & alike
            for cells in (inside, agreeing[borders[0]] & alike):
                if cells.any() and (found := region(cells, left, layout.points)):
                    return Piece(
                        expression, None if cells is inside or not overruns else borders[0], found, cells
                    )
    return None


def _all_agree(trial: Trial, array: IndexedArray, cells: np.ndarray) -> bool:
    agrees = trial.agrees(array.code.text)
    return agrees is not None and bool(agrees[cells].all())
