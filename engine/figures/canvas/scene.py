"""A drawing that knows where its cells are, and which values travel: what the player needs to interact."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from .drawing import INKS, SHADES, Box, Drawing, Label, Piece, arrowhead, curve, line, rectangle

SMALLEST_TYPE = 10
PADDING = 3.5
"""Between the numbers of neighbouring cells."""

_TEXT_ON = {
    "written": "on-strong",
    "even-warp": "on-strong",
    "conflict": "on-strong",
    "used": "on-strong",
    "wasted": "on-partner",
    "working": "on-strong",
    "queued": "on-strong",
    "partner": "on-partner",
    "picks": "on-partner",
    "stalled": "on-partner",
    "stale": "on-stale",
    "lost": "fault",
    "padding": "muted",
    "spent": "on-spent",
    "idle": "muted",
    "unwritten": "on-spent",
    "garbage": "fault",
    "outside": "fault",
}


def text_on(ink: str) -> str:
    return _TEXT_ON.get(ink, "text")


@dataclass(frozen=True)
class Patch:
    """Slots (or threads) laid out in columns, wrapping onto further lines."""

    slots: range | tuple[int, ...]
    lefts: tuple[float, ...]
    widths: tuple[float, ...]
    top: float
    height: float
    """The height of one line."""

    @staticmethod
    @lru_cache(maxsize=512)
    def even(slots: range | tuple[int, ...], box: Box, columns: int) -> "Patch":
        width = box.width / columns
        lefts = tuple(box.x + column * width for column in range(columns))
        return Patch(slots, lefts, (width,) * columns, box.y, box.height / math.ceil(len(slots) / columns))

    @property
    def lines(self) -> int:
        return math.ceil(len(self.slots) / len(self.lefts))

    @property
    def bounds(self) -> Box:
        last = min(len(self.slots), len(self.lefts)) - 1
        width = self.lefts[last] + self.widths[last] - self.lefts[0]
        return Box(self.lefts[0], self.top, width, self.lines * self.height)

    def at(self, index: int) -> Box:
        row, column = divmod(index, len(self.lefts))
        return Box(self.lefts[column], self.top + row * self.height, self.widths[column], self.height)

    def __hash__(self) -> int:
        return hash((self.slots, self.top, self.lefts[-1]))

    def box(self, slot: int) -> Box:
        return self.at(self.slots.index(slot))

    @property
    def index(self) -> slice | list[int]:
        """Picks its slots out of an array."""
        return slice(self.slots.start, self.slots.stop) if isinstance(self.slots, range) else list(self.slots)

    @property
    def centres(self) -> list[tuple[float, float]]:
        return self.outlines.centres

    @property
    def tiles(self) -> list[str]:
        """Each cell as a rounded rectangle; empty where cells are too small for that to show."""
        return self.outlines.tiles

    @cached_property
    def outlines(self) -> "_Outlines":
        return _outlines(Patch(range(len(self.slots)), self.lefts, self.widths, self.top, self.height))


class _Outlines:
    """What depends only on where a patch's cells lie. Steps and runs put cells in the same few places."""

    def __init__(self, patch: Patch) -> None:
        self.patch = patch

    def _boxes(self) -> Iterator[Box]:
        return map(self.patch.at, range(len(self.patch.slots)))

    @cached_property
    def centres(self) -> list[tuple[float, float]]:
        return [(round(box.centre, 1), round(box.middle, 1)) for box in self._boxes()]

    @cached_property
    def tiles(self) -> list[str]:
        patch = self.patch
        if min(*patch.widths, patch.height) < 11:
            return []
        radius = 3 if min(patch.widths) < 30 else 4
        return [rectangle(box.grown(-0.9), radius) for box in self._boxes()]

    @cached_property
    def edges(self) -> tuple[list[str], list[str]]:
        """Each column's left and right, as a path has them."""
        rights = [left + width for left, width in zip(self.patch.lefts, self.patch.widths, strict=True)]
        return [f"{x:.1f}" for x in self.patch.lefts], [f"{x:.1f}" for x in rights]

    @cached_property
    def whole_edges(self) -> list[list[str]]:
        """The same, to the nearest pixel."""
        return [[f"{float(x):.0f}" for x in side] for side in self.edges]

    @cached_property
    def tops(self) -> list[str]:
        """Each line's top, and the last one's bottom, as a path has them."""
        patch = self.patch
        return [f"{round(patch.top + line * patch.height, 1):g}" for line in range(patch.lines + 1)]


_outlines = lru_cache(maxsize=256)(_Outlines)


class Spot(NamedTuple):
    """A patch that answers to the pointer, showing cells as they are after `step`, or threads in it."""

    patch: Patch
    step: int
    kind: Literal["cells", "threads"] = "cells"
    instead: tuple[tuple[int, int], ...] = ()
    """Slots that are drawn as the next step, or this one, really read them, each with that value."""
    inks: tuple[str, ...] = ()
    """The inks of a map, over which the reader can move the magnifier."""
    numbered: bool = True


class Flight(NamedTuple):
    """A value on its way from a cell read to the cell written."""

    source: Box
    target: Box
    ink: str
    text: str
    size: float


Parts = dict[Hashable, "Scene"]


@dataclass
class Scene(Drawing):
    spots: list[Spot] = field(default_factory=list)
    flights: list[Flight] = field(default_factory=list)
    magnifier: "Scene | None" = None
    """The part with which the scene begins, and that a magnifier moved elsewhere replaces."""

    def paint(self, patch: Patch, inks: Sequence[str], texts: Sequence[str] = (), size: float = 0) -> None:
        self.pieces.append(_painted(patch, tuple(inks), tuple(texts), size))

    def shade(self, patch: Patch, levels: Sequence[int]) -> None:
        self.pieces.append(_shaded(patch, tuple(levels)))

    def include(self, parts: Parts, key: Hashable, draw: Callable[["Scene"], object]) -> None:
        """Add what `draw` draws. Steps differ little, so it is kept in `parts` for the next with that key."""
        if key not in parts:
            draw(part := Scene())
            parts[key] = part
        self.add(parts[key])

    def add(self, part: "Scene") -> None:
        self.pieces += part.pieces
        self.spots += part.spots
        self.flights += part.flights

    def more_into(self, cells: Sequence[Box]) -> None:
        """A dotted arrow from nowhere, into each cell that is made of more than is drawn."""
        stubs = (
            curve(box.centre - min(box.width / 2, 14), box.y - 11, box.centre, box.y - 1) for box in cells
        )
        self.path("undrawn-arrow", "".join(stubs))

    def bus(self, source: Box, targets: Sequence[Box], drop: float, ink: str) -> None:
        """One value for many cells: down past its own side, along `drop` above them, and off into each."""
        x, y = source.x, min(box.y for box in targets) - drop
        turns = [(box.centre - min(drop, box.width / 2), box) for box in targets]
        ends = x, turns[0][0], turns[-1][0]
        self.path(
            ink,
            rectangle(source, 3)
            + f"M{x:.1f},{source.middle:.1f}H{x - 2:.1f}V{y:.1f}"
            + line(min(x - 2, *ends), y, max(ends), y)
            + "".join(
                f"M{at:.1f},{y:.1f}Q{b.centre:.1f},{y:.1f} {b.centre:.1f},{b.y:.1f}" for at, b in turns
            ),
        )

    def arrows(self, links: Sequence[tuple[Box, Box, str]], heads: bool = True) -> None:
        """From the foot of each first box to the top of the second, in the given ink."""
        self.pieces += _arrows(tuple(links), heads)


@lru_cache(maxsize=256)
def _arrows(links: tuple[tuple[Box, Box, str], ...], heads: bool) -> tuple[Piece, ...]:
    head = min((min(4.5, end.width / 3, (end.y - start.bottom) / 4) for start, end, _ in links), default=0)
    head = head if heads and head >= 2 else 0
    paths = []
    for ink in dict.fromkeys(ink for _, _, ink in links):
        ends = [(start, end) for start, end, own in links if own == ink]
        crowded = len(ends) > 12 and f"fine-{ink}" in INKS
        data = "".join(curve(a.centre, a.bottom, b.centre, b.y - head) for a, b in ends)
        paths.append((f"fine-{ink}" if crowded else ink, data))
    if head:
        tips = dict.fromkeys((end.centre, end.y + 0.5) for _, end, _ in links)
        paths.append(("head", "".join(arrowhead(x, y, head + 0.5) for x, y in tips)))
    return tuple(Piece(paths=(path,)) for path in paths)


@lru_cache(maxsize=256)
def _painted(patch: Patch, inks: tuple[str, ...], texts: tuple[str, ...], size: float) -> Piece:
    paths: dict[str, list[str]] = {}
    if patch.tiles:
        for ink, tile in zip(inks, patch.tiles, strict=True):
            paths.setdefault(ink, []).append(tile)
    else:  # runs of equal cells, cut apart by seams, are far less to draw than one rectangle per cell
        for ink, top, bottom, columns in _runs(patch, inks):
            paths.setdefault(ink, []).append(_run(patch, top, bottom, columns))
        paths["seam"] = _seams(patch.outlines)
    if "padding" in paths and min(patch.widths) >= 3.5:
        paths["slash"] = _slashes(patch, inks, texts)
    labels = [
        Label(x, y, text, size, _TEXT_ON.get(ink, "text"))
        for (x, y), text, ink in zip(patch.centres if texts else (), texts, inks, strict=False)
        if text
    ]
    return Piece(tuple((ink, "".join(parts)) for ink, parts in paths.items() if parts), tuple(labels))


@lru_cache(maxsize=256)
def _shaded(patch: Patch, levels: tuple[int, ...]) -> Piece:
    """A line's cells of one shade are one outline, joined along their feet, which is far less to send."""
    columns, paths = len(patch.lefts), dict.fromkeys(SHADES[1:], "")
    for row, start in enumerate(range(0, len(levels), columns)):
        if any(own := levels[start : start + columns]):
            for shade, data in _shaded_line(patch.outlines, row, own):
                paths[shade] += data
    return Piece(tuple(path for path in paths.items() if path[1]))


@lru_cache(maxsize=512)
def _shaded_line(outlines: _Outlines, row: int, levels: tuple[int, ...]) -> list[tuple[str, str]]:
    (lefts, rights), (top, bottom) = outlines.whole_edges, outlines.tops[row : row + 2]
    parts: dict[int, str] = {}
    first = 0
    for column, (level, following) in enumerate(pairwise((*levels, -1))):
        if level != following:
            start = f"{parts[level]}H{lefts[first]}" if level in parts else f"M{lefts[first]},{bottom}"
            parts[level], first = f"{start}V{top}H{rights[column]}V{bottom}", column + 1
    return [(SHADES[level], f"{data}Z") for level, data in parts.items() if level]


def _runs(patch: Patch, inks: Sequence[str]) -> Iterator[tuple[str, str, str, range]]:
    """Neighbours of one ink on one line: the ink, the line's top and bottom, and their columns."""
    for row, start in enumerate(range(0, len(inks), len(patch.lefts))):
        top, bottom = patch.outlines.tops[row : row + 2]
        column = 0
        for ink, run in groupby(inks[start : start + len(patch.lefts)]):
            columns = range(column, column := column + len(list(run)))
            yield ink, top, bottom, columns


def _run(patch: Patch, top: str, bottom: str, columns: range) -> str:
    left, right = patch.outlines.edges[0][columns[0]], patch.outlines.edges[1][columns[-1]]
    return f"M{left},{top}H{right}V{bottom}H{left}Z"


def _slashes(patch: Patch, inks: Sequence[str], texts: Sequence[str]) -> list[str]:
    """Padding is struck through, or where it has a number, has its corners cut."""
    if any(texts):
        boxes = (patch.at(index).grown(-0.9) for index, ink in enumerate(inks) if ink == "padding")
        return [corners(box) for box in boxes]
    lefts, rights = patch.outlines.edges
    return [
        f"M{lefts[columns[0]]},{bottom}" + f"V{bottom}".join(f"L{rights[c]},{top}" for c in columns)
        for ink, top, bottom, columns in _runs(patch, inks)
        if ink == "padding"
    ]


def corners(box: Box) -> str:
    cut = min(box.width, box.height) * 0.45
    return line(box.x, box.y + cut, box.x + cut, box.y) + line(
        box.right - cut, box.bottom, box.right, box.bottom - cut
    )


@lru_cache(maxsize=64)
def _seams(outlines: _Outlines) -> list[str]:
    patch = outlines.patch
    box, seams = patch.bounds, []
    if min(patch.widths) >= 3.5:
        lefts = patch.lefts[1 : len(patch.slots)]
        seams += [f"M{x:.1f},{box.y:.1f}V{box.bottom:.1f}" for x in lefts]
    if patch.height >= 3.5:
        tops = (box.y + row * patch.height for row in range(1, patch.lines))
        seams += [f"M{box.x:.1f},{y:.1f}H{box.right:.1f}" for y in tops]
    return seams
