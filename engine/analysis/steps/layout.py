"""Which cells are drawn, and as what type: the strips of a story, from what the block touched."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal

import numpy as np

from ...core.number_types import TYPES, NumberType, number_type
from ...core.trace.data import Array, Events, Kind, Trace
from ..cell_names import indexing_of, source_name
from ..drawn_cells import drawn_cells, row_length
from ..membership import among
from ..story import Strip
from ..struct_arrays import members_of

_ROLES = ("input", "work", "register", "output")
Role = Literal["input", "work", "output"]
_MOST_MOVES = 64
_MOST_BINS = 256
_IS_FLOAT = np.array([each.is_float for each in TYPES])
_AT_SIZE = np.array(
    [[each.at_size(size if size in (2, 4, 8) else 1).code for size in range(9)] for each in TYPES]
)


@dataclass(frozen=True, eq=False)
class StripLayout:
    strips: tuple[Strip, ...]
    register_type: str
    """The usual type of what the block computes."""
    slot: np.ndarray
    """For each event, the slot of its cell; -1 where it has none, or the cell is not drawn."""
    role: np.ndarray
    """For each event, the role of the array that it accesses."""
    types: np.ndarray
    """For each event, the row of `TYPES` as which its bits are read."""

    def of_rows(self, rows: np.ndarray) -> "StripLayout":
        return replace(self, slot=self.slot[rows], role=self.role[rows], types=self.types[rows])

    @property
    def strip_of_slots(self) -> list[Strip]:
        """For each slot, its strip."""
        return list(chain.from_iterable([strip] * len(strip.indices) for strip in self.strips))

    def strip_at(self, event: int) -> Strip:
        """The strip of the cell that an event accesses, which must be drawn."""
        return next(strip for strip in self.strips if self.slot[event] in strip.slots)

    @property
    def slots(self) -> int:
        return sum(len(strip.indices) for strip in self.strips)

    def with_strips(self, strips: list[Strip]) -> tuple["StripLayout", np.ndarray]:
        """With these put in their place, and the new slot for each old one (and -1 for -1)."""
        ordered, first = [], 0
        moved = np.full(max((s.slots.stop for s in (*self.strips, *strips)), default=0) + 1, -1)
        for strip in sorted((*self.strips, *strips), key=lambda each: _ROLES.index(each.role)):
            ordered.append(replace(strip, first=first))
            moved[strip.first : strip.slots.stop] = ordered[-1].slots
            first += len(strip.indices)
        return replace(self, strips=tuple(ordered), slot=moved[self.slot]), moved


def _types(events: Events, data: NumberType) -> np.ndarray:
    """What each event carries. PTX moves floats under integer types too, so follow them back."""
    types = _AT_SIZE[events.type, events.size]
    kept = (events.kind == Kind.COMBINE) & (events.bits == events.bits[np.maximum(events.left, 0)])
    moved = kept | among(events.kind, (Kind.LOAD, Kind.STORE, Kind.SHUFFLE))
    moves = np.flatnonzero(~events.is_float & (events.left >= 0) & moved)
    for _ in range(_MOST_MOVES):
        found = _AT_SIZE[types[events.left[moves]], events.size[moves]]
        if np.array_equal(found, types[moves]):
            break
        types[moves] = found
    if data.kind == "unsigned":  # PTX's integers have no sign, so they get the data's
        types[types == data.at_size(data.size).code] = data.code
    return types


def _held(array: Array | None, sizes: np.ndarray, types: np.ndarray) -> NumberType:
    if array and array.dtype:
        return number_type(array.dtype)
    usual = np.unique(types[sizes == np.bincount(sizes).argmax()])
    return max((TYPES[code] for code in usual), key=lambda each: each.is_float)


def _parts(
    array: Array, members: int, events: Events, rows: np.ndarray, types: np.ndarray
) -> list[np.ndarray]:
    """Its accesses: by member, or those to its floats and those to its indices if it holds both.

    Padding is stored as bits, so cells that all get the same are not indices.
    """
    if members > 1:
        return [rows[events.offset[rows] // events.size[rows] % members == each] for each in range(members)]
    if array.dtype or _IS_FLOAT[types[rows]].all() or np.ptp(events.size[rows]):
        return [rows]
    floats = np.isin(events.offset[rows], events.offset[rows[_IS_FLOAT[types[rows]]]])
    stored = events.bits[rows[~floats & (events.kind[rows] == Kind.STORE)]]
    return [rows[floats], rows[~floats]] if floats.any() and len(np.unique(stored)) > 2 else [rows]


def _roles(array: Array, events: Events, rows: np.ndarray) -> tuple[Role, Role]:
    """What the array is to the block's loads, and to its writes."""
    if array.space == "shared":
        return "work", "work"
    loads = rows[events.kind[rows] == Kind.LOAD]
    stored = np.unique(events.offset[rows[events.kind[rows] == Kind.STORE]])
    if len(stored) > 1 and np.isin(events.offset[loads], stored).sum() > 1:
        return "work", "work"
    only_its_outputs = (
        array.role != "input"
        and np.isin(events.offset[loads], events.offset[np.setdiff1d(rows, loads)]).all()
    )
    return "output" if only_its_outputs or (
        array.role == "output" and len(loads) and np.ptp(events.offset[loads]) == 0
    ) else "input", "output"


def lay_out(trace: Trace) -> StripLayout:
    """The arrays alone. Which registers are drawn depends on the steps."""
    events, types = trace.events, _types(trace.events, number_type(trace.dtype))
    role = np.full(len(events), "", "U6")
    reloads = (events.kind == Kind.LOAD) & (events.left >= 0)
    placed: list[tuple[Strip, np.ndarray, np.ndarray]] = []
    for index, array in enumerate(trace.arrays):
        rows = np.flatnonzero(events.array == index)
        if not len(rows):
            continue
        roles = _roles(array, events, rows)
        role[rows] = np.where(events.kind[rows] == Kind.LOAD, *roles)
        names = members_of(trace, array.name) if array.space == "shared" else [array.name]
        members, parts = len(names), _parts(array, len(names), events, rows, types)
        for member, part in ((k % members, part) for k, part in enumerate(parts) if len(part)):
            dtype = _held(array, events.size[part], types[part])
            sizes, pitch = events.size[part], dtype.size * members
            unsigned = (sizes == dtype.size) & (dtype.kind == "unsigned")
            types[part] = np.where(unsigned, dtype.code, _AT_SIZE[dtype.code, sizes])
            for name in dict.fromkeys(roles):
                if len(own := part[(role[part] == name) & ~(reloads[part] & (name == "input"))]):
                    cells, length = events.offset[own] // pitch, array.nbytes // pitch
                    indexing = indexing_of(trace, array.name)
                    if indexing.shape:
                        row = indexing.shape[-1] if indexing.shape[-1] > 1 else 0
                    else:
                        row = row_length(trace, array, length, events.thread[own], cells)
                    gaps, touched = len(parts) == members and name != "output", np.unique(cells)
                    if len(touched) > 1 and length <= _MOST_BINS and (events.kind[own] == Kind.ATOMIC).all():
                        touched = np.union1d(touched, np.arange(length))  # an empty bin keeps its place
                    indices, omitted = drawn_cells(array, length, touched, row, gaps)
                    strip = Strip(
                        source_name(trace, names[member]),
                        name,
                        array.space,
                        dtype.name,
                        indices,
                        first=0,
                        length=length,
                        omitted=omitted,
                        row_length=row,
                        member=member,
                        members=members,
                        array=names[member],
                        indexing=indexing,
                        skew=array.skew,
                    )
                    placed.append((strip, own, cells))

    def order(each: tuple[Strip, np.ndarray, np.ndarray]) -> tuple[int, bool]:
        return _ROLES.index(each[0].role), each[0].array != trace.input_name

    strips, slot, first = [], np.full(len(events), -1), 0
    for strip, rows, cells in sorted(placed, key=order):
        at = np.minimum(strip.indices.searchsorted(cells), len(strip.indices) - 1)
        slot[rows] = np.where(strip.indices[at] == cells, first + at, -1)
        strips.append(replace(strip, first=first))
        first += len(strip.indices)
    reloads &= role == "input"  # what the block reads back of its own output is in that output's cell
    slot[reloads] = slot[events.left[reloads]]
    sums = events.kind == Kind.COMBINE
    held = _held(None, events.size[sums], types[sums]).name if sums.any() else trace.dtype
    return StripLayout(tuple(strips), held, slot, role, types)


def numbers_of(events: Events, types: np.ndarray) -> list[int | float]:
    numbers, valued = np.zeros(len(events), object), events.kind < Kind.BARRIER
    for code in np.flatnonzero(np.bincount(types[valued].astype(np.intp))):
        rows = np.flatnonzero(valued & (types == code))
        numbers[rows] = TYPES[code].from_bits(events.bits[rows]).tolist()
    return numbers.tolist()
