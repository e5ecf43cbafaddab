"""Everything that is counted in the sample of one launch, scaled up to the whole grid."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from ...core.geometry import SECTOR, WARP
from .accesses import AccessPattern, accesses_of
from .assembler import UNROLLED_BY, Assembled
from .atomics import Queued, global_queue, shared_cycles
from .caches import Caches
from .card import Card, Occupancy
from .latency import Chain, longest_chain
from .sample import Sample

_LINES_PER_CYCLE = 4
"""How many lines of one request the L1 cache looks up at once."""
_OWN_UNITS = ("special", "float64", "barrier")
"""These kinds of instruction take one turn to issue, and then keep a unit of their own busy."""


class LaunchCounts:
    def __init__(self, sample: Sample, card: Card, warm: set[str]) -> None:
        """`warm` names the arrays that earlier launches have used."""
        self.sample, self.card = sample, card
        self.code = Assembled(sample.program, sample.loops)
        self.occupancy = Occupancy.of(sample, card)
        self.accesses = accesses_of(sample, self.code)
        self.traffic = Caches(sample, self.accesses, self.occupancy, card, warm).traffic()

    def busy_us(self, cycles: float) -> float:
        """The busiest multiprocessor's share of cycles that were counted over the whole grid."""
        return self.card.microseconds(cycles * self.occupancy.per_multiprocessor / self.sample.launch.blocks)

    def memory_bytes(self, loads: bool) -> float:
        """What is read from the card's memory, or else written to it."""
        return sum(traffic.memory_bytes for each, traffic in self.traffic.items() if each.is_load == loads)

    @cached_property
    def bank_us(self) -> dict[AccessPattern, float]:
        """How long each access keeps shared memory and the L1 cache busy, which are one unit."""
        found = {}
        for each in self.accesses:
            if each.memory.space != "shared":
                cycles = np.maximum(each.trips, each.lines / _LINES_PER_CYCLE)
            else:
                cycles = (
                    shared_cycles(each, self.code, self.occupancy, self.card)
                    if each.is_atomic
                    else each.trips
                )
            found[each] = self.busy_us(each.total(cycles))
        return found

    @cached_property
    def issued(self) -> np.ndarray:
        """For each site, how many times a warp issues it."""
        issued = self.sample.executions.copy()
        for branch, skipped in self.code.predicated.items():
            issued[skipped.start : skipped.stop] = issued[branch]
        for branch in self.code.unrolled:  # the count, the test and the branch
            issued[branch - 2 : branch + 1] /= UNROLLED_BY
        widths = {each.instruction.site: each.width for each in self.accesses}
        for first, followers in self.code.merged.items():
            if widths.get(first) == 16:
                issued[followers] = 0
        return issued

    @cached_property
    def unit_cycles(self) -> dict[str, np.ndarray]:
        """For each unit of a multiprocessor, the cycles that each site keeps it busy."""
        units: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(self.issued)))
        cost = self.card.issue_cycles
        for site in np.flatnonzero(self.issued).tolist():
            kind, count = self.code.work[site]
            if kind in (*_OWN_UNITS, "shuffle"):
                units[kind][site], kind = self.issued[site] * count * cost[kind], "simple"
            units["issue"][site] = self.issued[site] * count * cost[kind]
        return dict(units)

    @cached_property
    def queues(self) -> dict[AccessPattern, Queued]:
        atomics = (each for each in self.accesses if each.is_atomic and each.memory.space == "global")
        found = {each: global_queue(each, self.code, self.occupancy, self.card) for each in atomics}
        if self.sample.later:
            share = self.occupancy.resident / self.sample.launch.blocks
            later = LaunchCounts(self.sample.later, self.card, set()).queues
            by_site = {each.instruction.site: queued for each, queued in later.items()}
            for each, first in found.items():
                then = by_site.get(each.instruction.site, Queued(0, 0))
                time = share * first.microseconds + (1 - share) * then.microseconds
                found[each] = Queued(time, share * first.updates + (1 - share) * then.updates, first.retries)
        return found

    @cached_property
    def chain(self) -> Chain:
        return longest_chain(self.sample, self.code, self.accesses, self.traffic, self.card)

    @cached_property
    def uncoalesced(self) -> list[AccessPattern]:
        """The loads and stores that touch at least twice the sectors that their bytes would fill."""
        return [
            each
            for each in self.accesses
            if each.memory.space != "shared"
            and not each.is_atomic
            and each.mean(each.sectors) > 4 * WARP / SECTOR  # as many as a warp of floats has to touch
            and each.total(each.sectors) >= 2 * each.total(np.ceil(each.wanted_bytes / SECTOR))
        ]

    @cached_property
    def conflicting(self) -> list[AccessPattern]:
        shared = (each for each in self.accesses if each.memory.space == "shared" and not each.is_atomic)
        return [each for each in shared if 4 * each.total(each.replays) > each.total(each.trips)]
