"""Which rows the tree has, on which page, and how wide its columns are."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ...analysis.membership import among
from ...analysis.story import Strip
from ..canvas.scene import PADDING, SMALLEST_TYPE
from .cells import BlockCells
from .phases import HEADING, phase_at

WIDEST_CELL = 58
LARGEST_TYPE = 16
MOST_LAYERS = 2
LEAST_PITCH = 21
LEAST_LINE = 15
"""The least height of each of the values that travel together."""
LEAST_QUEUE = 80


@dataclass(frozen=True)
class Row:
    """A strip as it is after step `time`: because that step wrote it, or only because the next reads it."""

    strip: Strip
    time: int
    written: bool
    layer: int = 0
    """From 1: only those cells in which the next step read another value, with that value."""
    joined: bool = False
    """Whether it lies close under the row above: as a layer of it, or since their values travel together."""


def pages(cells: BlockCells, height: float) -> list[list[Row]]:
    """Every step's rows, below the rows that it reads, cut into pages: between phases, where that will do.

    A last step is given company, if that takes no more pages.
    """
    full = _cut(cells, height)
    lonely = len(full) > 1 and len({row.time for row in full[-1] if row.written}) == 1
    return even if lonely and len(even := _cut(cells, 0.8 * height)) == len(full) else full


def _cut(cells: BlockCells, height: float) -> list[list[Row]]:
    done: list[list[Row]] = [[]]
    for _, phase in groupby(range(len(cells.story.steps)), lambda step: phase_at(cells.story, step)):
        steps, whole = list(phase), list(done[-1])
        for step in steps:
            whole += _rows_of(cells, step, whole)
        if done[-1] and least_height(cells, whole) > height:
            done.append([])
        for step in steps:
            rows = _rows_of(cells, step, done[-1])
            if len(done[-1]) > 2 and least_height(cells, done[-1] + rows) > height:
                done.append(_rows_of(cells, step, []))
            else:
                done[-1] += rows
    return done


def least_height(cells: BlockCells, rows: list[Row]) -> float:
    """Rows that have names to tell apart need two lines for them."""
    pitch = LEAST_PITCH + 4 * bool(cells.story.phases or cells.story.bundles)
    lines = sum(LEAST_LINE + 2 if row.joined and not row.layer else pitch for row in rows)
    return (
        lines
        + HEADING * len(phase_spans(cells, rows))
        + LEAST_QUEUE * sum(has_queues(cells, r) for r in rows)
    )


def phase_spans(cells: BlockCells, rows: list[Row]) -> dict[int, tuple[str, int]]:
    """For each phase's first row, its name and its last row. A row that is only read goes with its reader.

    One phase of several needs no bracket, under a ribbon that names it.
    """
    runs = groupby(
        enumerate(rows), lambda each: cells.story.steps[each[1].time + (not each[1].written)].phase
    )
    named = [(name, [index for index, _ in run]) for name, run in runs if name]
    return {run[0]: (name, run[-1]) for name, run in named if named[1:] or not cells.story.phases[1:]}


def has_queues(cells: BlockCells, row: Row) -> bool:
    return row.written and any(slot in row.strip.slots for slot in cells.queues(row.time))


def broadcaster(cells: BlockCells, step: int, rows: list[Row]) -> int | None:
    """The last row to hold what a step broadcasts, if the step needs nothing else of that strip."""
    slot, sources = cells.story.steps[step].broadcast, cells.links[step].source
    if slot < 0 or among(sources[sources != slot], cells.strip(slot).slots).any():
        return None
    holding = (
        index
        for index, row in enumerate(rows)
        if slot in row.strip.slots and row.time < step and not row.layer
        if cells.held(row.time)[slot] == cells.held(step - 1)[slot]
    )
    return max(holding, default=None)


def _rows_of(cells: BlockCells, step: int, above: list[Row]) -> list[Row]:
    links = cells.links[step]
    written = cells.strips_at(links.target) or cells.strips_at(links.source) or list(cells.story.strips[:1])
    at_hand = [row.strip for row in above if row.time == step - 1]
    # An output that is added to would only repeat itself, with an arrow from each cell to the same cell.
    read = [s for s in cells.strips_at(links.source) if not (s.role == "output" and s in written)]
    if (broadcast := cells.story.steps[step].broadcast) >= 0 and (holder := cells.strip(broadcast)) in read:
        read.sort(key=lambda strip: strip is not holder)  # its bus runs down the side, past the other rows
        if broadcaster(cells, step, above) is not None:
            at_hand.append(holder)
    layers = [
        Row(strip, step - 1, False, layer, joined=True)
        for layer, odd in enumerate(links.layers[:MOST_LAYERS], 1)
        for strip in cells.strips_at(np.array([*odd]))
    ]

    def together(strips: list[Strip], time: int) -> list[Row]:
        bundles = dict.fromkeys(map(cells.bundle, strips))
        return [
            Row(strip, time, time == step, joined=strip is not each[0]) for each in bundles for strip in each
        ]

    return together([s for s in read if s not in at_hand], step - 1) + layers + together(written, step)


def column_count(cells: BlockCells, rows: list[Row]) -> int:
    """Enough for the longest strip that the block works in. A longer input wraps."""
    inner = [
        cells.story.threads if row.strip.role == "register" else len(row.strip.indices)
        for row in rows
        if row.strip.role in ("work", "register") and row.strip not in cells.bins
    ]
    longest = max(len(row.strip.indices) for row in rows)
    return max(inner, default=min(longest, max(cells.story.threads, 32)))


def stands_alone(cells: BlockCells, strip: Strip, columns: int) -> bool:
    """Whether its cells have no need to stand under those of the other rows."""
    count = len(strip.indices)
    return strip in cells.bins or (
        strip.role == "output" and count <= 32 and (count != columns or bool(cells.bins))
    )


def column_widths(
    cells: BlockCells, rows: list[Row], room: float, largest: float
) -> tuple[np.ndarray, float]:
    """Each column's width, and the largest type in which every number fits; 0 if there is none.

    Sums grow longer in the few columns where they gather, so those columns alone are widened.
    """
    count = column_count(cells, rows)
    even = np.full(count, min(room / count, WIDEST_CELL))
    if room / count < SMALLEST_TYPE:
        return even, 0
    needs = np.zeros(count)
    for row in rows:
        if not stands_alone(cells, row.strip, count) and len(row.strip.indices) <= 2 * count:
            need = cells.needs(row.time, row.strip.slots, row.layer)
            np.maximum.at(needs, np.arange(len(need)) % count, need)
    for size in range(int(largest), SMALLEST_TYPE - 1, -1):
        least = np.maximum(needs, 0.6) * size + PADDING + (size - SMALLEST_TYPE) * 1.2
        nearly_even = np.count_nonzero(least > room / count) <= count / 8
        if least.sum() <= room and (nearly_even or size <= SMALLEST_TYPE + 1):
            return _filled(least, room), size
    return even, 0


def _filled(least: np.ndarray, room: float) -> np.ndarray:
    """Widen the narrowest columns until the room is used."""
    low, high = 0.0, max(WIDEST_CELL, least.max())
    for _ in range(20):
        level = (low + high) / 2
        low, high = (level, high) if np.maximum(least, level).sum() <= room else (low, level)
    return np.maximum(least, low)
