"""Data races, found from ordering and not from luck: two accesses race if nothing puts one first.

An access is remembered as a *stamp*: its time in the high half, its thread in the grid in the low half.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..ptx.flow import is_result_used, speculated_sites
from ..trace.data import Hazard, Kind
from .graph import LOW, Tick

if TYPE_CHECKING:
    from .batch import Batch
    from .memory import Region

# A `poll` is a volatile read. It may overlap atomics, which is how a flag is watched.
_CONFLICTS = {
    "read": ("write", "atomic"),
    "poll": ("write",),
    "atomic": ("write", "read"),
    "write": ("write", "read", "poll", "atomic"),
}


@dataclass(frozen=True)
class Race:
    """Pairs of racing accesses: `positions` in one tick against `theirs` in the one `before`."""

    tick: Tick
    positions: np.ndarray
    before: Tick
    theirs: np.ndarray
    cells: np.ndarray
    region: "Region"
    detail: str
    time: int
    their_time: int
    size: int

    @property
    def reads(self) -> np.ndarray:
        """The node of each pair's read."""
        return (
            self.tick.base + self.positions if self.tick.kind == Kind.LOAD else self.before.base + self.theirs
        )

    def hazard(self, pair: int, count: int) -> Hazard:
        at, other = self.tick.access(int(self.positions[pair])), self.before.access(int(self.theirs[pair]))
        kind, cell = f"race-{self.region.space}", int(self.cells[pair])
        return Hazard(
            kind,
            self.detail,
            at,
            other,
            self.region.name,
            cell,
            count,
            self.time,
            (self.size, self.their_time),
        )


class History:
    """For each grain, the last two different threads that accessed it in one way.

    Accesses wait in a list until another kind of access asks, so an array that is only read costs nothing.
    """

    def __init__(self, grains: int) -> None:
        self.grains = grains
        self.newest = 0
        self._pending: list[tuple[np.ndarray, np.ndarray, int, int]] = []
        self._slots: tuple[np.ndarray, ...] = ()

    def add(self, grains: np.ndarray, ids: np.ndarray, first_thread: int, time: int) -> None:
        self._pending.append((grains, ids, first_thread, time))
        self.newest = time

    def slots(self) -> tuple[np.ndarray, ...]:
        self._slots = self._slots or (np.zeros(self.grains, np.int64), np.zeros(self.grains, np.int64))
        last, earlier = self._slots
        for grains, ids, first_thread, time in self._pending:
            stamps = ids + (first_thread + (time << 32))
            before = last[grains]
            displaced = np.flatnonzero((before != 0) & ((before ^ stamps) & LOW != 0))
            earlier[grains[displaced]] = before[displaced]
            last[grains] = stamps
            shared = np.flatnonzero(last[grains] != stamps)[::-1]
            earlier[grains[shared]] = stamps[shared]
        self._pending.clear()
        return self._slots

    def refine(self, factor: int) -> None:
        self._slots = tuple(np.repeat(slot, factor) for slot in self.slots())
        self.grains *= factor


def _without_last_ticket(
    batch: "Batch", latest: np.ndarray, ids: np.ndarray, racing: np.ndarray
) -> np.ndarray:
    """Atomics on one cell form a queue. Who has drawn the last ticket, and looked at it, is after them all.

    That is how the last block of a single-pass kernel may reset its counter with a plain store.
    """
    instruction = batch.graph.ticks[(int(latest[racing[0]]) >> 32) - 1].instruction
    if not is_result_used(batch.program, instruction):
        return racing
    return racing[batch.ordering.unordered(latest[racing], ids[racing])]


def check(
    batch: "Batch", tick: Tick, action: str, region: "Region", words: np.ndarray, bits: np.ndarray
) -> None:
    """Look for races of an access, and remember it. Call it before a write changes memory."""
    time, size = len(batch.graph.ticks), bits.itemsize

    def report(racing: np.ndarray, stamps: np.ndarray, same_value: bool) -> None:
        own = stamps >> 32 == stamps[0] >> 32
        before = batch.graph.ticks[(int(stamps[0]) >> 32) - 1]
        theirs = before.ids.searchsorted((stamps[own] & LOW) - before.place.first_block * batch.threads)
        detail = "same-value" if same_value else "conflict"
        cells = words[racing[own]] % (region.pitch // size)
        race = Race(
            tick, racing[own], before, theirs, cells, region, detail, time, int(stamps[0]) >> 32, size
        )
        if {tick.instruction.site, before.instruction.site} & speculated_sites(batch.program):
            batch.hazards.doubtful.append(race)
        else:
            mine, others = tick.ids[race.positions], (stamps[own] & LOW) - batch.first_thread
            apart = (mine // batch.threads != others // batch.threads) * 2 + (
                mine % batch.threads >> 5 != others % batch.threads >> 5
            )
            batch.hazards.add(race.hazard(int(apart.argmax()), len(racing)))

    for grains in region.grains(words, size):
        for earlier_action in _CONFLICTS[action]:
            history = region.histories.get(earlier_action)
            if history is None or (region.space == "shared" and history.newest <= batch.ordering.all_met):
                continue
            for slot in history.slots():
                stamps = slot[grains]
                racing = batch.ordering.unordered(stamps, tick.ids)
                if len(racing) and earlier_action == "atomic":
                    racing = _without_last_ticket(batch, history.slots()[0][grains], tick.ids, racing)
                if len(racing):
                    rewrites = action == earlier_action == "write"
                    same = rewrites and bool((region.words(size)[words[racing]] == bits[racing]).all())
                    report(racing, stamps[racing], same)
        if action not in region.histories:
            region.histories[action] = History(len(region.data) // region.grain)
        region.histories[action].add(grains, tick.ids, batch.first_thread, time)

    if action == "write" and len(words) > 1 and not (words[1:] > words[:-1]).all():
        order = np.argsort(words, kind="stable")
        twins = np.flatnonzero(np.diff(words[order]) == 0)
        first, second = order[twins], order[twins + 1]
        differ = bits[first] != bits[second]
        if differ.any():
            first, second = first[differ], second[differ]
        if len(first):
            report(second, tick.ids[first] + (batch.first_thread + (time << 32)), not differ.any())
