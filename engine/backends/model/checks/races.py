"""Data races, found from ordering and not from luck: two accesses race if nothing puts one first."""

from dataclasses import dataclass, field

import numpy as np

from ....core.ptx.flow import is_result_used, polling_sites, speculated_sites
from ....core.trace.data import Kind
from ....core.trace.hazards import Lack, Race
from ..machine.batch import Batch
from ..machine.graph import Tick
from ..machine.memory import Region
from .evidence import Evidence, Suspect
from .ordering import LOW, Flags, Ordering, is_block_scoped

# A `poll` is a volatile read. It may overlap atomics, which is how a flag is watched.
_CONFLICTS = {
    "read": ("write", "atomic", "block-atomic"),
    "poll": ("write",),
    "atomic": ("write", "read", "block-atomic"),
    "block-atomic": ("write", "read", "atomic", "block-atomic"),
    "write": ("write", "read", "poll", "atomic", "block-atomic"),
}
_ATOMIC = ("atomic", "block-atomic")
"""Two of these conflict only across blocks."""


class AccessHistory:
    """For each grain, the last two different threads that accessed it in one way.

    Accesses wait in a list until another kind of access asks, so an array that is only read costs nothing.
    """

    def __init__(self, region: Region) -> None:
        self.grain, self.grains = region.grain, len(region.data) // region.grain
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

    def refine(self, grain: int) -> None:
        if (factor := self.grain // grain) > 1:
            self._slots = tuple(np.repeat(slot, factor) for slot in self.slots())
            self.grain, self.grains = grain, self.grains * factor


@dataclass
class LaunchHistory:
    """What outlives a batch: the accesses to global memory, and the flags raised."""

    launch: int
    flags: Flags
    accesses: dict[Region, dict[str, AccessHistory]] = field(default_factory=dict)


class RaceCheck(Ordering):
    def __init__(self, batch: Batch, evidence: Evidence, launch: LaunchHistory) -> None:
        super().__init__(batch, evidence, launch.flags)
        self.histories = {"global": launch.accesses, "shared": {}}
        self.counted: set[int] = set()
        """The positions in this tick that have been counted as racing, with whichever earlier access."""

    def passed_grid_barrier(self) -> None:
        self.histories["global"].clear()

    def _action(self, tick: Tick, region: Region) -> str:
        if tick.kind == Kind.LOAD:
            return "poll" if tick.instruction.site in polling_sites(self.batch.program) else "read"
        modifiers = tick.instruction.modifiers
        # After a fence, a volatile store to global memory is how a flag is raised.
        flag = "volatile" in modifiers and region.space == "global" and self.has_fenced(tick.ids)
        if not (tick.kind == Kind.ATOMIC or flag or {"relaxed", "release"} & {*modifiers}):
            return "write"
        return "block-atomic" if region.space == "global" and is_block_scoped(tick.instruction) else "atomic"

    def accessed(self, tick: Tick, region: Region, words: np.ndarray, bits: np.ndarray) -> None:
        action, size, self.counted = self._action(tick, region), bits.itemsize, set()
        if tick.instruction.name.startswith("atom.or.acq_rel.cta"):
            self.evidence.group_scratch.add(region.name)
        histories = self.histories.get(region.space, {}).setdefault(region, {})
        for grains in region.grains(words, size):
            for history in histories.values():
                history.refine(region.grain)
            for earlier_action in _CONFLICTS[action]:
                past = histories.get(earlier_action)
                if past is None or (region.space == "shared" and past.newest <= self.all_met):
                    continue
                for slot in past.slots():
                    stamps = slot[grains]
                    racing = self.unordered(stamps, tick.ids)
                    if action in _ATOMIC and earlier_action in _ATOMIC:
                        racing = racing[self._apart(stamps[racing], tick.ids[racing]) == 2]
                    elif len(racing) and earlier_action in _ATOMIC:
                        racing = self._without_last_ticket(past.slots()[0][grains], tick.ids, racing)
                    if len(racing):
                        rewrites = action == earlier_action == "write"
                        same = rewrites and bool((region.words(size)[words[racing]] == bits[racing]).all())
                        self._report(tick, region, words, size, racing, stamps[racing], same)
            if action not in histories:
                histories[action] = AccessHistory(region)
            histories[action].add(grains, tick.ids, self.batch.first_thread, self.now)
        if action in _CONFLICTS[action]:
            self._within_one_instruction(tick, region, words, bits)
        if action not in ("read", "write"):
            reads = tick.kind != Kind.STORE and is_result_used(self.batch.program, tick.instruction)
            self.touch_flag(tick.instruction, tick.ids, region.space, action != "poll", reads)

    def _apart(self, stamps: np.ndarray, ids: np.ndarray) -> np.ndarray:
        """As `Hazard.reach`."""
        others, threads = (stamps & LOW) - self.batch.first_thread, self.batch.threads
        return np.where(ids // threads != others // threads, 2, ids % threads >> 5 != others % threads >> 5)

    def _within_one_instruction(
        self, tick: Tick, region: Region, words: np.ndarray, bits: np.ndarray
    ) -> None:
        if (words[1:] > words[:-1]).all():
            return
        order = np.argsort(words, kind="stable")
        twins = np.flatnonzero(np.diff(words[order]) == 0)
        first, second = order[twins], order[twins + 1]
        stamps = tick.ids[first] + (self.batch.first_thread + (self.now << 32))
        atomic = tick.kind == Kind.ATOMIC
        clash = self._apart(stamps, tick.ids[second]) == 2 if atomic else bits[first] != bits[second]
        if clash.any():
            self._report(tick, region, words, bits.itemsize, second[clash], stamps[clash], False)
        elif len(first) and not atomic:
            self._report(tick, region, words, bits.itemsize, second, stamps, True)

    def _without_last_ticket(self, latest: np.ndarray, ids: np.ndarray, racing: np.ndarray) -> np.ndarray:
        """Atomics on one cell form a queue. Who has drawn the last ticket, and read it, is after them all.

        That is how the last block of a single-pass kernel may reset its counter with a plain store.
        """
        instruction = self.batch.graph.ticks[(int(latest[racing[0]]) >> 32) - 1].instruction
        if not is_result_used(self.batch.program, instruction):
            return racing
        return racing[self.unordered(latest[racing], ids[racing])]

    def _report(
        self,
        tick: Tick,
        region: Region,
        words: np.ndarray,
        size: int,
        racing: np.ndarray,
        stamps: np.ndarray,
        same_value: bool,
    ) -> None:
        """The accesses at positions `racing` of this tick race with the stamped ones."""
        if same_value:  # of a warp's lanes that store one value in one instruction, CUDA lets one do it
            times, which = np.unique(stamps >> 32, return_inverse=True)
            elsewhere = np.array(
                [self.batch.graph.ticks[t - 1].instruction.site != tick.instruction.site for t in times]
            )
            keep = elsewhere[which] | (self._apart(stamps, tick.ids[racing]) > 0)
            racing, stamps = racing[keep], stamps[keep]
            if not len(racing):
                return
        batch, time, their_time = self.batch, self.now, int(stamps[0]) >> 32
        own, before, threads = stamps >> 32 == their_time, batch.graph.ticks[their_time - 1], batch.threads
        mine, others = racing[own], stamps[own] & LOW
        theirs = before.ids.searchsorted(others - before.place.first_block * threads)
        cells, apart = words[mine] % (region.pitch // size), self._apart(stamps[own], tick.ids[mine])
        plainest, atomics = int(apart.argmax()), [tick.kind, before.kind].count(Kind.ATOMIC)
        lacks: Lack = "device-atomic" if atomics == 2 else ""
        if apart[plainest] == 2 and not atomics:
            lacks = self.lack(int(stamps[own][plainest]), int(tick.ids[mine[plainest]]))

        def hazard(pair: int, count: int, reaches_output: bool = True) -> Race:
            return Race(
                at=tick.access(int(mine[pair])),
                other=before.access(int(theirs[pair])),
                array=region.name,
                cell=int(cells[pair]),
                count=count,
                time=time,
                space="shared" if region.space == "shared" else "global",
                cell_bytes=size,
                other_time=their_time,
                same_value=same_value,
                lacks=lacks,
            )

        if {tick.instruction.site, before.instruction.site} & speculated_sites(batch.program):
            reads = tick.base + mine if tick.kind == Kind.LOAD else before.base + theirs
            self.evidence.suspects.append(Suspect(reads, hazard, garbage=True))
        else:
            before_count = len(self.counted)
            self.counted.update(racing.tolist())
            self.evidence.add(hazard(plainest, len(self.counted) - before_count))
