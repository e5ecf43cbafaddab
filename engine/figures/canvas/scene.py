"""A drawing that knows where its cells are, and which values travel: what the player needs to interact."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Literal, NamedTuple

from .drawing import INKS, Box, Drawing, Label, Piece, arrowhead, curve, rectangle

SMALLEST_TYPE = 10
PADDING = 3.5
"""Between the numbers of neighbouring cells."""

_TEXT_ON = {
    "written": "on-strong",
    "even-warp": "on-strong",
    "conflict": "on-strong",
    "working": "on-strong",
    "partner": "on-partner",
    "stalled": "on-partner",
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
    """Of one line."""

    @classmethod
    def even(cls, slots: range | tuple[int, ...], box: Box, columns: int) -> "Patch":
        width = box.width / columns
        lefts = tuple(box.x + column * width for column in range(columns))
        return cls(slots, lefts, (width,) * columns, box.y, box.height / math.ceil(len(slots) / columns))

    @property
    def lines(self) -> int:
        return math.ceil(len(self.slots) / len(self.lefts))

    @property
    def bounds(self) -> Box:
        last = min(len(self.slots), len(self.lefts)) - 1
        width = self.lefts[last] + self.widths[last] - self.lefts[0]
        return Box(self.lefts[0], self.top, width, self.lines * self.height)

    def at(self, index: int) -> Box:
        line, column = divmod(index, len(self.lefts))
        return Box(self.lefts[column], self.top + line * self.height, self.widths[column], self.height)

    def box(self, slot: int) -> Box:
        return self.at(self.slots.index(slot))

    @property
    def index(self) -> slice | list[int]:
        """Picks its slots out of an array."""
        return slice(self.slots.start, self.slots.stop) if isinstance(self.slots, range) else list(self.slots)

    @cached_property
    def centres(self) -> list[tuple[float, float]]:
        return [(round(box.centre, 1), round(box.middle, 1)) for box in map(self.at, range(len(self.slots)))]

    @cached_property
    def tiles(self) -> list[str]:
        """Each cell as a rounded rectangle; empty where cells are too small for that to show."""
        if min(*self.widths, self.height) < 11:
            return []
        radius = 3 if min(self.widths) < 30 else 4
        return [rectangle(self.at(index).grown(-0.9), radius) for index in range(len(self.slots))]

    @cached_property
    def edges(self) -> tuple[list[str], list[str]]:
        """Each column's left and right, as a path has them."""
        rights = [left + width for left, width in zip(self.lefts, self.widths, strict=True)]
        return [f"{x:.1f}" for x in self.lefts], [f"{x:.1f}" for x in rights]


class Spot(NamedTuple):
    """A patch that answers to the pointer, showing cells as they are after `step`, or threads in it."""

    patch: Patch
    step: int
    kind: Literal["cells", "threads"] = "cells"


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

    def paint(self, patch: Patch, inks: Sequence[str], texts: Sequence[str] = (), size: float = 0) -> None:
        self.pieces.append(_painted(patch, tuple(inks), tuple(texts), size))

    def include(self, parts: Parts, key: Hashable, draw: Callable[["Scene"], object]) -> None:
        """Add what `draw` draws. Steps differ little, so it is kept in `parts` for the next with that key."""
        if key not in parts:
            draw(part := Scene())
            parts[key] = part
        self.pieces += parts[key].pieces
        self.spots += parts[key].spots
        self.flights += parts[key].flights

    def arrows(self, links: Sequence[tuple[Box, Box, str]], heads: bool = True) -> None:
        """From the foot of each first box to the top of the second, in the given ink."""
        head = min(
            (min(4.5, end.width / 3, (end.y - start.bottom) / 4) for start, end, _ in links), default=0
        )
        head = head if heads and head >= 2 else 0
        for ink in dict.fromkeys(ink for _, _, ink in links):
            ends = [(start, end) for start, end, own in links if own == ink]
            crowded = len(ends) > 12 and f"fine-{ink}" in INKS
            self.path(
                "fine-" * crowded + ink,
                "".join(curve(a.centre, a.bottom, b.centre, b.y - head) for a, b in ends),
            )
        if head:
            tips = dict.fromkeys((end.centre, end.y + 0.5) for _, end, _ in links)
            self.path("head", "".join(arrowhead(x, y, head + 0.5) for x, y in tips))


@lru_cache(maxsize=256)
def _painted(patch: Patch, inks: tuple[str, ...], texts: tuple[str, ...], size: float) -> Piece:
    paths: dict[str, list[str]] = {}
    if patch.tiles:
        for ink, tile in zip(inks, patch.tiles, strict=True):
            paths.setdefault(ink, []).append(tile)
    else:  # runs of equal cells, cut apart by seams, are far less to draw than a rectangle a cell
        lefts, rights = patch.edges
        for line, start in enumerate(range(0, len(inks), len(lefts))):
            top, bottom = (f"{patch.top + edge * patch.height:.1f}" for edge in (line, line + 1))
            column = 0
            for ink, run in groupby(inks[start : start + len(lefts)]):
                left, column = lefts[column], column + len(list(run))
                paths.setdefault(ink, []).append(f"M{left},{top}H{rights[column - 1]}V{bottom}H{left}Z")
        paths["seam"] = _seams(patch)
    labels = (Label(*patch.centres[i], text, size, text_on(inks[i])) for i, text in enumerate(texts) if text)
    return Piece(tuple((ink, "".join(parts)) for ink, parts in paths.items() if parts), tuple(labels))


def _seams(patch: Patch) -> list[str]:
    box, seams = patch.bounds, []
    if min(patch.widths) >= 3.5:
        lefts = patch.lefts[1 : len(patch.slots)]
        seams += [f"M{x:.1f},{box.y:.1f}V{box.bottom:.1f}" for x in lefts]
    if patch.height >= 3.5:
        tops = (box.y + line * patch.height for line in range(1, patch.lines))
        seams += [f"M{box.x:.1f},{y:.1f}H{box.right:.1f}" for y in tops]
    return seams
