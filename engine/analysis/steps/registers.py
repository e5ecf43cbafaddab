"""Which strip of registers a value is drawn in. Another opens only if those in use are still needed."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...core.number_types import NAMED, TYPES
from ..story import Strip
from .flow import Flow


class Registers:
    """Register slots follow those of the arrays, until `Layout.with_strips` moves them into place."""

    def __init__(self, flow: Flow, threads: int, row_length: int) -> None:
        self.flow, self.threads, self.row_length = flow, threads, row_length
        self.first = flow.layout.slots
        self.strips: list[Strip] = []
        self.holds: dict[int, int] = {}
        """By slot, the event whose value is there and in no cell."""

    def at(self, slot: int) -> Strip | None:
        return next((strip for strip in reversed(self.strips) if slot >= strip.first), None)

    def free(
        self,
        cells: Sequence[int],
        like: int,
        now: int,
        wanted: Iterable[Strip | None] = (),
        taken: Sequence[Strip] = (),
    ) -> Strip:
        """A strip for values of event `like`'s type, in which these cells are unused after round `now`."""
        layout, turns = self.flow.layout, max(cells) // self.threads + 1
        usual, own = NAMED[layout.register_type], TYPES[layout.types[like]]
        dtype = (usual if usual.is_float == own.is_float else own).name
        for strip in (*filter(None, wanted), *self.strips):
            if (strip.per_thread, strip.dtype) == (turns, dtype) and strip not in taken:
                held = [self.holds.get(strip.first + cell, -1) for cell in cells]
                if self.flow.last_use[held].max() <= now:
                    return strip
        first, length = self.strips[-1].slots.stop if self.strips else self.first, turns * self.threads
        row = self.threads if turns > 1 else self.row_length
        self.strips.append(
            Strip("register", "register", "register", dtype, np.arange(length), first, length, 0, row, turns)
        )
        return self.strips[-1]

    def release(self, events: Iterable[int]) -> None:
        """The values of these events are drawn in memory from now on."""
        gone = set(events)
        self.holds = {slot: event for slot, event in self.holds.items() if event not in gone}
