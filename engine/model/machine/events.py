"""Collects the shown block's share of every tick, and turns it into the trace's events."""

from dataclasses import fields
from typing import Literal, cast

import numpy as np

from ...core.number_types import IN_PTX, NAMED, sized
from ...ptx.program import Instruction
from ...trace.data import CONSTANT, GARBAGE, MAX_EVENTS, OUTSIDE, Array, Events, Kind
from .graph import FIRST_LEAF, NOTHING, UNSET, Tick
from .memory import Region

_TYPES = {
    "kind": "i1", "thread": "i2", "site": "i4", "part": "i1", "line": "i4", "array": "i2",
    "offset": "i8", "type": "i1", "bits": "u8", "left": "i4", "right": "i4",
}  # fmt: skip
_SAME_IN_A_TICK = ("kind", "site", "part", "line", "array", "type")
_PER_THREAD = ("thread", "offset", "bits", "left", "right", "node")


class EventLog:
    def __init__(self) -> None:
        self.regions: list[Region] = []
        self._heads: list[tuple[int, ...]] = []
        self._rows: list[tuple[np.ndarray, ...]] = []
        self._count = 0

    def add(
        self, tick: Tick, base: int, shown: tuple[int, int], part: int, garbage: np.ndarray | None
    ) -> None:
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
        none = np.zeros(count, np.int32)
        left = tick.left[own] if garbage is None else np.where(garbage[own], UNSET, tick.left[own])
        head = (tick.kind, instruction.site, part, instruction.line, array, held.code)
        offsets, right = (
            none if column is None else column[own].copy() for column in (tick.offsets, tick.right)
        )
        nodes = np.arange(base + own.start, base + own.stop)
        self._append(head, (tick.ids[own] - shown[0], offsets, tick.bits[own].copy(), left, right, nodes))

    def add_barrier(
        self, kind: Kind, instruction: Instruction, ids: np.ndarray, shown: tuple[int, int]
    ) -> None:
        if self._count < MAX_EVENTS:
            threads = ids[slice(*ids.searchsorted(shown))] - shown[0]
            none = np.zeros(len(threads), np.uint8)
            self._append((kind, instruction.site, 0, instruction.line, -1, 0), (threads, *[none] * 5))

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
            name: np.concatenate(parts)
            for name, parts in zip(_PER_THREAD, zip(*self._rows, strict=True), strict=True)
        }
        nodes = np.maximum.accumulate(columns.pop("node"))  # a barrier has none, and repeats the one before
        for side in ("left", "right"):
            tags = columns[side]
            row = np.minimum(nodes.searchsorted(tags), len(nodes) - 1)
            rules = [tags == NOTHING, tags == UNSET, tags < FIRST_LEAF, nodes[row] == tags]
            columns[side] = np.select(rules, [OUTSIDE, GARBAGE, CONSTANT, row], OUTSIDE)
        return Events(**{name: column.astype(_TYPES[name]) for name, column in columns.items()})
