"""Patterns in the cells that a step reads: a row, a column, a sum of products, a transposition."""

from collections.abc import Sequence

import numpy as np

from ...story import Strip
from ..apply_writes import Board, Played
from ..step_writes import Draft, Write

_CHECKED = 8
"""How many writes must bear out a sum of products. All of a step's writes run the same instructions."""


def factors_of(draft: Draft, played: Played, board: Board) -> tuple[Strip, ...]:
    """The two strips whose cells each write multiplies pair by pair and adds up, if that is what they do."""
    numbers, found = board.provenance.numbers, set[tuple[Strip, ...]]()
    whole = [(w, r) for w, r in zip(draft.writes, played.reads, strict=True) if r[3:] and not w.undrawn]
    for write, reads in whole[:: len(whole) // _CHECKED + 1]:
        columns: dict[Strip, list[float | None]] = {}
        earlier: list[float | None] = []
        for slot, value in reads:
            number = numbers[value] if value >= 0 else None
            if slot < 0 or slot == write.target or board.strips[slot].role == "register":
                earlier.append(number if slot >= 0 else 0)
            else:
                columns.setdefault(board.strips[slot], []).append(number)
        if len(columns) != 2 or len({len(column) for column in columns.values()}) > 1:
            return ()
        with np.errstate(all="ignore"):  # an unknown value becomes NaN, and contradicts nothing
            terms = np.append(np.array([*columns.values()], float).prod(axis=0), np.array(earlier, float))
            result = np.array(numbers[board.value_of(write)], float)
            if abs(terms.sum() - result) > board.eps(draft) * len(terms) * np.abs(terms).sum():
                return ()
        found.add(tuple(sorted(columns, key=lambda strip: (not _in_one_row(strip, write), strip.first))))
    return found.pop() if len(found) == 1 else ()


def _cells_in(strip: Strip, write: Write) -> np.ndarray:
    slots = np.array(write.sources, int) - strip.first
    return np.sort(strip.indices[slots[(slots >= 0) & (slots < len(strip.indices))]])


def _in_one_row(strip: Strip, write: Write) -> bool:
    return bool(strip.row_length) and not np.ptp(_cells_in(strip, write) // strip.row_length)


def part_read(strip: Strip, writes: Sequence[Write]) -> str:
    """What each write reads of a strip, such as "a row of As" or "5 neighbouring cells of window"."""
    rows, columns = np.divmod(strip.indices, strip.row_length or strip.length + 1)
    if strip.space == "shared":  # a tile may be declared larger than it is used
        height, width = len(np.unique(rows)), len(np.unique(columns))
    else:
        height, width = strip.length // (strip.row_length or strip.length or 1), strip.row_length

    def part(cells: np.ndarray) -> str:
        steps = set(np.diff(cells).tolist())
        if strip.row_length and steps == {strip.row_length}:
            return "a column" if len(cells) == height else "part of a column"
        if steps != {1}:
            return f"{len(cells):,} cells"
        if strip.row_length and len(cells) == width and not np.ptp(cells // strip.row_length):
            return "a row"
        return (
            f"all {len(cells):,} cells"
            if len(cells) == strip.length
            else f"{len(cells):,} neighbouring cells"
        )

    read = [_cells_in(strip, write) for write in writes if write.sources and not write.undrawn]
    parts, most = set(map(part, read)), max(map(len, read), default=0)
    if len(parts) != 1:
        return f"at most {most:,} cells of {strip.name}" if read else f"cells of {strip.name}"
    return f"{parts.pop()} of {strip.name}"


def transposes(writes: Sequence[Write], strips: Sequence[Strip]) -> bool:
    """Whether copies put the rows of one 2-D array into the columns of another."""
    if not strips[writes[0].target].row_length:
        return False
    copies = [(write.sources[0], write.target) for write in writes if len(write.sources) == 1]
    if len(copies) < 2 or not all(slot >= 0 and strips[slot].row_length for slot in copies[0]):
        return False
    places = []
    for slots in np.array(copies).T:
        strip = strips[slots[0]]
        if strip.role == "register" or slots.min() < strip.first or slots.max() >= strip.slots.stop:
            return False
        place = np.array(np.divmod(strip.indices[slots - strip.first], strip.row_length))
        places.append(place - place[:, :1])
    return np.array_equal(places[0][::-1], places[1]) and not np.array_equal(*places)
