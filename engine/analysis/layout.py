"""Which cells are drawn, and as what type: the strips of a story, from what the block touched."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..core.number_types import TYPES, NumberType, number_type
from ..trace.data import Array, Events, Kind, Trace
from .drawn_cells import drawn_cells, row_length
from .story import Strip

_ROLES = ("input", "work", "register", "output")
Role = Literal["input", "work", "output"]
_AT_SIZE = np.array(
    [[each.at_size(size if size in (2, 4, 8) else 1).code for size in range(9)] for each in TYPES]
)


@dataclass(frozen=True, eq=False)
class Layout:
    strips: tuple[Strip, ...]
    """With a strip of registers, used or not."""
    registers: int
    """The slot of thread 0's register."""
    slot: np.ndarray
    """For each event, the slot of its cell; -1 where it has none, or the cell is not drawn."""
    role: np.ndarray
    """For each event, the role of the array that it accesses."""
    types: np.ndarray
    """For each event, the row of `TYPES` as which its bits are read."""

    def of_rows(self, rows: np.ndarray) -> "Layout":
        return replace(self, slot=self.slot[rows], role=self.role[rows], types=self.types[rows])

    @property
    def slots(self) -> int:
        return self.strips[-1].slots.stop


def _types(events: Events) -> np.ndarray:
    """What each event carries. PTX moves floats under integer types too, so follow them back."""
    types = _AT_SIZE[events.type, events.size]
    moves = np.flatnonzero(
        ~events.is_float & (events.left >= 0) & np.isin(events.kind, (Kind.LOAD, Kind.STORE, Kind.SHUFFLE))
    )
    for _ in range(4):
        types[moves] = _AT_SIZE[types[events.left[moves]], events.size[moves]]
    return types


def _held(array: Array | None, sizes: np.ndarray, types: np.ndarray) -> NumberType:
    if array and array.dtype:
        return number_type(array.dtype)
    usual = np.unique(types[sizes == np.bincount(sizes).argmax()])
    return max((TYPES[code] for code in usual), key=lambda each: each.is_float)


def _roles(array: Array, events: Events, rows: np.ndarray) -> tuple[Role, Role]:
    """What the array is to the block's loads, and to its writes."""
    loads = rows[events.kind[rows] == Kind.LOAD]
    stored = np.unique(events.offset[rows[events.kind[rows] == Kind.STORE]])
    if array.space == "shared" or (len(stored) > 1 and np.isin(events.offset[loads], stored).sum() > 1):
        return "work", "work"
    only_its_outputs = (
        array.role != "input"
        and np.isin(events.offset[loads], events.offset[np.setdiff1d(rows, loads)]).all()
    )
    return "output" if only_its_outputs or (
        array.role == "output" and len(loads) and np.ptp(events.offset[loads]) == 0
    ) else "input", "output"


def lay_out(trace: Trace, threads: int) -> Layout:
    events, types = trace.events, _types(trace.events)
    role = np.full(len(events), "", "U6")
    reloads = (events.kind == Kind.LOAD) & (events.left >= 0)
    placed: list[tuple[Strip, np.ndarray, np.ndarray]] = []
    for index, array in enumerate(trace.arrays):
        rows = np.flatnonzero(events.array == index)
        if not len(rows):
            continue
        dtype, roles = _held(array, events.size[rows], types[rows]), _roles(array, events, rows)
        types[rows] = _AT_SIZE[dtype.code, events.size[rows]]
        role[rows] = np.where(events.kind[rows] == Kind.LOAD, *roles)
        for name in dict.fromkeys(roles):
            if len(own := rows[(role[rows] == name) & ~(reloads[rows] & (name == "input"))]):
                cells, length = events.offset[own] // dtype.size, array.nbytes // dtype.size
                row = row_length(trace, array, length, events.thread[own], cells)
                indices, omitted = drawn_cells(array, length, np.unique(cells), row)
                strip = Strip(array.name, name, array.space, dtype.name, indices, 0, length, omitted, row)
                placed.append((strip, own, cells))
    sums = events.kind == Kind.COMBINE
    held = _held(None, events.size[sums], types[sums]).name if sums.any() else trace.dtype
    none = np.zeros(0, np.intp)
    placed.append(
        (Strip("register", "register", "register", held, np.arange(threads), 0, threads), none, none)
    )

    strips, slot, first = [], np.full(len(events), -1), 0
    for strip, rows, cells in sorted(placed, key=lambda each: _ROLES.index(each[0].role)):
        at = np.minimum(strip.indices.searchsorted(cells), len(strip.indices) - 1)
        slot[rows] = np.where(strip.indices[at] == cells, first + at, -1)
        strips.append(replace(strip, first=first))
        first += len(strip.indices)
    reloads &= role == "input"  # what the block reads back of its own output is in that output's cell
    slot[reloads] = slot[events.left[reloads]]
    registers = next(strip.first for strip in strips if strip.role == "register")
    return Layout(tuple(strips), registers, slot, role, types)


def numbers_of(events: Events, types: np.ndarray) -> list[int | float]:
    numbers = np.zeros(len(events), object)
    for code in np.unique(types):
        numbers[types == code] = TYPES[code].from_bits(events.bits[types == code]).tolist()
    return numbers.tolist()
