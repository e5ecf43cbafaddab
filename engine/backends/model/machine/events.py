"""Collects the shown block's share of every tick, and turns it into the trace's events."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Literal, NamedTuple, cast

import numpy as np

from ....core.number_types import IN_PTX, NAMED, is_float, sized
from ....core.ptx.flow import registers
from ....core.ptx.program import Address, Instruction
from ....core.trace.data import CONSTANT, GARBAGE, MAX_EVENTS, OUTSIDE, Array, Events, Kind
from .graph import FIRST_LEAF, NOTHING, UNSET, Tick
from .memory import Region
from .packed import whole

_TYPES = {
    "kind": "i1", "thread": "i2", "site": "i4", "part": "i1", "line": "i4", "array": "i2",
    "offset": "i8", "type": "i1", "bits": "u8", "left": "i4", "right": "i4",
    "constant": "f8", "chooser": "i4",
}  # fmt: skip
_SAME_IN_A_TICK = ("kind", "site", "part", "line", "array", "type")
_PER_THREAD = ("thread", "offset", "bits", "left", "right", "constant", "chooser", "node")
_EXACT = 2.0**53


class EventOperands(NamedTuple):
    """The operands of arithmetic as its events have them. The graph may know it by fewer."""

    tags: Sequence[np.ndarray]
    values: Sequence[np.ndarray]
    """The values of the last operands: there may be fewer of these than there are tags."""
    kind: Kind = Kind.COMBINE


def _constants(told: EventOperands, count: int, own: slice) -> np.ndarray:
    found, how_many = np.array(np.nan), np.array(0)
    for tags, values in zip(told.tags[::-1], told.values[::-1], strict=False):
        if (constant := (tags[own] > UNSET) & (tags[own] < FIRST_LEAF)).any():
            values = np.broadcast_to(values, count)[own]
            counts = not is_float(values.dtype)
            numbers = (values.view(f"i{values.itemsize}") if counts else values).astype(float)
            found = np.where(constant & ~(counts & (np.abs(numbers) > _EXACT)), numbers, found)
            how_many = how_many + constant
    return np.where(how_many == 1, found, np.nan)


def address_tags(
    instruction: Instruction, tags: Mapping[str, np.ndarray], ids: np.ndarray
) -> np.ndarray | None:
    """What picked each thread's cell, if the data has a say in it. `tags` are those of the registers."""
    bases = registers(o for o in instruction.operands if isinstance(o, Address))
    return next((whole(tags[r.name][..., ids]) for r in bases if r.name in tags), None)


class EventLog:
    def __init__(self) -> None:
        self.regions: list[Region] = []
        self._heads: list[tuple[int, ...]] = []
        self._rows: list[tuple[np.ndarray, ...]] = []
        self._count = 0

    def add(
        self,
        tick: Tick,
        base: int,
        shown: tuple[int, int],
        garbage: np.ndarray | None,
        told: EventOperands | None,
        tags: Mapping[str, np.ndarray],
    ) -> None:
        """`base` is its first node, and `tags` are those of the registers."""
        own = slice(*tick.ids.searchsorted(shown))
        count = own.stop - own.start
        if not count or self._count >= MAX_EVENTS or tick.bits is None:
            return
        region, instruction = tick.region, tick.instruction
        watched = region is not None and region.space in ("shared", "global")
        if region and watched and region not in self.regions:
            self.regions.append(region)
        array = self.regions.index(region) if region and watched else -1
        named = NAMED[region.dtype] if region and region.dtype else IN_PTX[instruction.types[0]]
        size = tick.bits.itemsize
        held = named if named.size == size else named.at_size(size) if size > 2 else sized("signed", size)
        none, ids = np.zeros(count, np.int32), tick.ids[own]
        told = told and told._replace(tags=[np.broadcast_to(each, len(tick.ids)) for each in told.tags])
        made_of = (*told.tags, None)[:2] if told else (tick.left, tick.right)
        offsets, left, right = (none if c is None else c[own].copy() for c in (tick.offsets, *made_of))
        left = left if garbage is None else np.where(garbage[own], UNSET, left)
        kind = told.kind if told else tick.kind
        head = (kind, instruction.site, tick.part or 0, instruction.line, array, held.code)
        constant = np.broadcast_to(_constants(told, len(tick.ids), own) if told else np.nan, count)
        chooser = none if (chosen := address_tags(instruction, tags, ids)) is None else chosen
        nodes = none if kind == Kind.COMPARE else np.arange(base + own.start, base + own.stop)
        rows = (ids - shown[0], offsets, tick.bits[own].copy(), left, right, constant, chooser, nodes)
        self._append(head, rows)

    def add_barrier(
        self, kind: Kind, instruction: Instruction, ids: np.ndarray, shown: tuple[int, int]
    ) -> None:
        if self._count < MAX_EVENTS:
            threads = ids[slice(*ids.searchsorted(shown))] - shown[0]
            none = np.zeros(len(threads), np.uint8)
            rows = (threads, *[none] * 4, np.full(len(threads), np.nan), none, none)
            self._append((kind, instruction.site, 0, instruction.line, -1, 0), rows)

    def _append(self, head: tuple[int, ...], rows: tuple[np.ndarray, ...]) -> None:
        self._heads.append(head)
        self._rows.append(rows)
        self._count += len(rows[0])

    def arrays(self) -> tuple[Array, ...]:
        return tuple(
            Array(
                r.name,
                cast(Literal["shared", "global"], r.space),
                cast(Literal["input", "output", "scratch"], r.role),
                r.dtype,
                r.size,
            )
            for r in self.regions
        )

    def events(self) -> Events:
        if not self._count:
            return Events(**{f.name: np.zeros(0, _TYPES[f.name]) for f in fields(Events)})
        heads = np.repeat(np.array(self._heads, np.int32), [len(rows[0]) for rows in self._rows], axis=0)
        columns = dict(zip(_SAME_IN_A_TICK, heads.T, strict=True))
        columns |= {
            name: np.concatenate(parts, dtype=_TYPES.get(name), casting="unsafe")
            for name, parts in zip(_PER_THREAD, zip(*self._rows, strict=True), strict=True)
        }
        # A barrier or a comparison has no node, and repeats the one before.
        nodes = np.maximum.accumulate(columns.pop("node"))
        for side in ("left", "right", "chooser"):
            tags = columns[side]
            row = np.minimum(nodes.searchsorted(tags), len(nodes) - 1)
            rules = [tags == NOTHING, tags == UNSET, tags < FIRST_LEAF, nodes[row] == tags]
            columns[side] = np.select(rules, [OUTSIDE, GARBAGE, CONSTANT, row], OUTSIDE)
        columns["chooser"] = np.maximum(columns["chooser"], OUTSIDE)
        return Events(**{name: column.astype(_TYPES[name]) for name, column in columns.items()})
