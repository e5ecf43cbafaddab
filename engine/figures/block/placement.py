"""Where each row of one page of the tree goes, and in what type its numbers fit."""

import math

import numpy as np

from ...analysis.story import Strip
from ..canvas.drawing import Box
from ..canvas.scene import PADDING, SMALLEST_TYPE, Patch
from .cells import BlockCells
from .phases import HEADING
from .queues import STEM, Queues, headroom
from .row_names import RULER, between_margins
from .rows import (
    LARGEST_TYPE,
    WIDEST_CELL,
    Row,
    broadcaster,
    column_count,
    column_widths,
    has_queues,
    phase_spans,
    stands_alone,
)

MOST_ARROWS = 96
INDICES = 13
"""The room under a row of bins for their numbers."""
FAN = 18
"""More room above their queues, for arrows that cross."""


class Placement:
    def __init__(self, cells: BlockCells, rows: list[Row], area: Box, largest: float = LARGEST_TYPE) -> None:
        self.cells, self.rows, self.area = cells, rows, area
        self.room = between_margins(cells, area)._replace(y=area.y + RULER, height=area.height - RULER)
        self.columns, self.phases = column_count(cells, rows), phase_spans(cells, rows)
        queued = [index for index, row in enumerate(rows) if has_queues(cells, row)]
        above = {
            i: headroom(cells.queues(rows[i].time), 0.3 * self.room.height / len(queued)) for i in queued
        }
        fixed = sum(above.values()) + (INDICES + STEM + FAN) * len(queued) + HEADING * len(self.phases)
        tall = [2 if self._wraps(row) else 1 for row in rows]
        apart = [not row.joined or index in self.phases for index, row in enumerate(rows)]
        gaps, free = sum(apart) - 1, self.room.height - fixed
        unit = free / (sum(tall) + (0.8 if any(row.layer for row in rows) else 1.15) * gaps)
        highest = 28 if cells.story.bundles or queued else 38
        height = min(max(unit, min(13, free / sum(tall) * 0.7)), highest)
        self.gap = min((free - height * sum(tall)) / max(gaps, 1), 76 if gaps > 2 else 130)
        self.widths, self.size = column_widths(
            cells, rows, self.room.width, min(largest, height * 0.45 + 4.5)
        )
        if height < self.size + 1.5:
            self.size = 0
        self.patches: list[Patch] = []
        self.sizes: list[float] = []
        self.queues: dict[int, Queues] = {}
        self._placed: dict[tuple[Strip, int, int], int] = {}
        top = self.room.y - self.gap
        for index, (row, lines) in enumerate(zip(rows, tall, strict=True)):
            top += (
                self.gap * apart[index]
                + HEADING * (index in self.phases)
                + (above[index] + STEM + FAN if index in above else 0)
            )
            self._place(row, top, height * lines)
            if index in above:
                self.queues[index] = Queues(cells.queues(row.time), self.patches[index], above[index])
            top = self.foot(index)
        self.shows_numbers = bool(self.size) and all(self.sizes[index] for index in queued)
        for step in {row.time for row in rows if row.written}:
            if (earlier := broadcaster(cells, step, rows)) is not None:
                self._placed.setdefault((rows[earlier].strip, step - 1, 0), earlier)

    def _wraps(self, row: Row) -> bool:
        longer = len(row.strip.indices) > self.columns and self.room.width / self.columns >= 10
        return longer and not stands_alone(self.cells, row.strip, self.columns)

    def _place(self, row: Row, top: float, height: float) -> None:
        slots, room, size = row.strip.slots, self.room, self.size
        short = not size and len(slots) < min(
            self.columns, 33
        )  # it need not share a long one's narrow columns
        if short or stands_alone(self.cells, row.strip, self.columns):
            patch, size = self._apart(row, top, height)
        elif len(slots) > self.columns and not self._wraps(row):
            patch = Patch.even(slots, Box(room.x, top, room.width, height), len(slots))
        else:
            lefts = room.x + np.cumsum(self.widths) - self.widths
            lines = math.ceil(len(slots) / self.columns)
            patch = Patch(slots, tuple(lefts.tolist()), tuple(self.widths.tolist()), top, height / lines)
        self._placed[row.strip, row.time, row.layer] = len(self.patches)
        self.patches.append(patch)
        self.sizes.append(size)

    def _apart(self, row: Row, top: float, height: float) -> tuple[Patch, float]:
        """Bins spread out. An output goes under the cells that it comes from."""
        cells, slots, room = self.cells, row.strip.slots, self.room
        size = min(self.size or 12, height - 2)
        need = max(cells.needs(row.time, each.slots, row.layer).max() for each in cells.bundle(row.strip))
        wanted = WIDEST_CELL if cells.bins else max(need * size + PADDING + 12, self.widths[0], 34)
        width = min(wanted * len(slots), room.width)
        size = min(size, (width / len(slots) - PADDING) // max(need, 0.1))
        centre = room.centre if cells.bins else self._under_sources(row) if row.strip.role == "output" else 0
        left = min(max(centre - width / 2, room.x), room.right - width)
        return Patch.even(
            slots, Box(left, top, width, height), len(slots)
        ), size if size >= SMALLEST_TYPE else 0

    def _under_sources(self, row: Row) -> float:
        links = self.cells.links[row.time].sample(MOST_ARROWS)[0] if row.written else []
        boxes = [self.box(link.source, row.time - 1) for link in links]
        centres = [box.centre for box in boxes if box]
        return sum(centres) / len(centres) if centres else self.room.x

    def row_at(self, slot: int, time: int, layer: int = 0) -> int | None:
        return self._placed.get((self.cells.strip(slot), time, layer))

    def box(self, slot: int, time: int, layer: int = 0) -> Box | None:
        index = self.row_at(slot, time, layer)
        return None if index is None else self.patches[index].box(slot)

    def foot(self, index: int) -> float:
        return self.patches[index].bounds.bottom + INDICES * (index in self.queues)

    def outline(self, slot: int, time: int, layer: int = 0) -> Box | None:
        """Where arrows start and end: a cell with those that travel with it, its queue and its number."""
        if (index := self.row_at(slot, time, layer)) is None:
            return None
        whole = self.patches[index].box(slot)
        if len(members := self.cells.members(slot)) > 1:
            boxes = [box for member in members if (box := self.box(member, time, layer))]
            whole = boxes[0]._replace(height=boxes[-1].bottom - boxes[0].y)
        if index in self.queues:
            return whole._replace(y=self.queues[index].top, height=self.foot(index) - self.queues[index].top)
        return whole
