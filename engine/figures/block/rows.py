"""Which rows the tree has, on which page, and how wide its columns are."""

from dataclasses import dataclass

import numpy as np

from ...analysis.story import Strip
from ..canvas.scene import PADDING, SMALLEST_TYPE
from .cells import Cells

WIDEST_CELL = 58
LARGEST_TYPE = 16
MOST_LAYERS = 2


@dataclass(frozen=True)
class Row:
    """A strip as it is after step `time`: because that step wrote it, or only because the next reads it."""

    strip: Strip
    time: int
    written: bool
    layer: int = 0
    """From 1: only those cells in which the next step read another value, with that value."""


def pages(cells: Cells, most_rows: int) -> list[list[Row]]:
    """Every step's rows, below the rows that it reads, cut into pages of at most `most_rows`."""
    done: list[list[Row]] = [[]]
    for step in range(len(cells.story.steps)):
        rows = _rows_of(cells, step, done[-1])
        if done[-1] and len(done[-1]) + len(rows) > most_rows:
            done.append(_rows_of(cells, step, []))
        else:
            done[-1] += rows
    return done


def _rows_of(cells: Cells, step: int, above: list[Row]) -> list[Row]:
    links = cells.links[step]
    written = cells.strips_at(links.target) or cells.strips_at(links.source) or list(cells.story.strips[:1])
    at_hand = [row.strip for row in above if row.time == step - 1]
    # An output that is added to would only repeat itself, with an arrow from each cell to the same cell.
    read = [s for s in cells.strips_at(links.source) if not (s.role == "output" and s in written)]
    missing = [Row(strip, step - 1, False) for strip in read if strip not in at_hand]
    layers = enumerate(links.layers[:MOST_LAYERS], 1)
    missing += [
        Row(s, step - 1, False, layer) for layer, odd in layers for s in cells.strips_at(np.array([*odd]))
    ]
    return missing + [Row(strip, step, True) for strip in written]


def column_count(cells: Cells, rows: list[Row]) -> int:
    """Enough for the longest strip that the block works in. A longer input wraps."""
    inner = [len(row.strip.indices) for row in rows if row.strip.role in ("work", "register")]
    longest = max(len(row.strip.indices) for row in rows)
    return max(inner, default=min(longest, max(cells.story.threads, 32)))


def column_widths(cells: Cells, rows: list[Row], room: float, largest: float) -> tuple[np.ndarray, float]:
    """Each column's width, and the largest type in which every number fits; 0 if there is none.

    Sums grow longer in the few columns where they gather, so those columns alone are widened.
    """
    count = column_count(cells, rows)
    even = np.full(count, min(room / count, WIDEST_CELL))
    if room / count < SMALLEST_TYPE:
        return even, 0
    needs = np.zeros(count)
    for row in rows:
        if row.strip.role != "output" and len(row.strip.indices) <= 2 * count:
            need = cells.needs(row.time, row.strip.slots, row.layer)
            np.maximum.at(needs, np.arange(len(need)) % count, need)
    for size in range(int(min(largest, LARGEST_TYPE)), SMALLEST_TYPE - 1, -1):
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
