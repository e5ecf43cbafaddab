"""Which strip of registers a value is drawn in. Another opens only if those in use are still needed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.number_types import NAMED, TYPES
from ..trace.data import Kind
from .flow import Flow
from .story import Strip


@dataclass(eq=False)
class Bank:
    strip: Strip
    holds: np.ndarray
    """For each cell, the event whose value is there and nowhere else, or -1."""


class Registers:
    """Their slots follow those of the arrays, until `Layout.with_strips` puts them in their place."""

    def __init__(self, flow: Flow, threads: int, row_length: int) -> None:
        self.flow, self.threads, self.row_length = flow, threads, row_length
        self.banks: list[Bank] = []

    def at(self, slot: int) -> Bank | None:
        return next((bank for bank in self.banks if slot in bank.strip.slots), None)

    def holding(self, event: int, slot: int) -> bool:
        bank = self.at(slot) if event >= 0 else None
        return bank is not None and bank.holds[slot - bank.strip.first] == event

    def free(
        self,
        cells: Sequence[int],
        like: int,
        now: int,
        wanted: Iterable[Bank | None] = (),
        taken: Sequence[Bank] = (),
    ) -> Bank:
        """One in which no value in these cells is used after round `now`, for values like an event's."""
        events, layout, turns = self.flow.events, self.flow.layout, max(cells) // self.threads + 1
        held = NAMED[layout.register_type]
        if (
            like >= 0
            and events.kind[like] != Kind.LOAD
            and TYPES[layout.types[like]].is_float != held.is_float
        ):
            held = TYPES[layout.types[like]]
        for bank in (*filter(None, wanted), *self.banks):
            fits = (bank.strip.per_thread, bank.strip.dtype) == (turns, held.name) and bank not in taken
            if fits and self.flow.last_use[bank.holds[cells]].max() <= now:
                return bank
        first, length = self.banks[-1].strip.slots.stop if self.banks else layout.slots, turns * self.threads
        row = self.threads if turns > 1 else self.row_length
        strip = Strip(
            "register", "register", "register", held.name, np.arange(length), first, length, 0, row, turns
        )
        self.banks.append(Bank(strip, np.full(length, -1)))
        return self.banks[-1]

    def put(self, slots: Sequence[int], events: Sequence[int]) -> None:
        at, values = np.array(slots, int), np.maximum(events, -1)
        for bank in self.banks:
            own = (at >= bank.strip.first) & (at < bank.strip.slots.stop)
            bank.holds[at[own] - bank.strip.first] = values[own]

    def release(self, events: Sequence[int]) -> None:
        """These are drawn in memory from now on."""
        for bank in self.banks:
            bank.holds[np.isin(bank.holds, events)] = -1
