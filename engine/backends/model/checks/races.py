"""Data races, found from ordering and not from luck: two accesses race if nothing puts one first."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ....core.ptx.flow import is_result_used, polling_sites, speculated_sites
from ....core.ptx.order import orders_some_threads, volatile_data_sites
from ....core.ptx.program import Instruction
from ....core.trace.data import Kind
from ....core.trace.hazards import Access, Lack, Race
from ..machine.batch import Batch
from ..machine.graph import Place, Tick
from ..machine.memory import Region
from .access_history import BLOCKS_APART, LOW, SAME_WARP, AccessHistory, apart, stamped
from .evidence import Evidence, Suspect
from .flags import Flags
from .ordering import Ordering, Raised, is_block_scoped

# A `poll` is a volatile read that steers its thread. It may overlap atomics, which is how a flag is watched.
# A `guess` is a read whose value the thread may throw away, and then it does not count.
_WRITES = ("write", "atomic", "block-atomic")
_CONFLICTS = {
    "read": _WRITES,
    "guess": _WRITES,
    "poll": ("write",),
    "atomic": ("write", "read", "guess", "block-atomic"),
    "block-atomic": ("write", "read", "guess", "atomic", "block-atomic"),
    "write": ("write", "read", "guess", "poll", "atomic", "block-atomic"),
}
_ATOMIC = ("atomic", "block-atomic")
"""Two of these conflict only across blocks."""
_ACTIONS = {"ld": "read", "ldu": "read", "st": "write", "atom": "atomic", "red": "atomic"}

Histories = dict[Region, dict[str, AccessHistory]]


@dataclass
class LaunchHistory:
    """What outlives a batch: the accesses to global memory, and the flags raised."""

    launch: int
    flags: Flags
    raised: Raised = field(default_factory=dict)
    accesses: Histories = field(default_factory=dict)
    grid_met: int = 0
    """The time of the latest grid barrier."""


@dataclass(frozen=True, eq=False)
class _Accesses:
    """What one tick does to one array."""

    tick: Tick
    region: Region
    action: str
    words: np.ndarray
    bits: np.ndarray
    counted: np.ndarray
    """Which of them have been counted as racing, with whichever earlier access."""


class RaceCheck(Ordering):
    def __init__(self, batch: Batch, evidence: Evidence, launch: LaunchHistory) -> None:
        super().__init__(batch, evidence, launch.flags, launch.raised)
        # Triton's compiler keeps its own shared memory in order, and has spare threads repeat a load.
        self.hides_threads = batch.launch.kernel.dialect.hides_threads
        self.guesses = speculated_sites(batch.program)
        if self.hides_threads:
            loads = {each.site for each in batch.program.instructions if each.opcode == "ld"}
            self.guesses |= loads - polling_sites(batch.program)
        self.launch, self.histories = launch, {"global": launch.accesses, "shared": Histories()}

    def passed_grid_barrier(self) -> None:
        self.launch.grid_met = self.now

    def _action(self, tick: Tick, region: Region) -> str:
        program, site, modifiers = self.batch.program, tick.instruction.site, tick.instruction.modifiers
        if tick.kind == Kind.LOAD:
            if site in polling_sites(program):
                is_watched = "poll" in self.histories[region.space].get(region, ())
                return "read" if site in volatile_data_sites(program) and not is_watched else "poll"
            return "guess" if site in self.guesses else "read"
        # After a fence, a volatile store to global memory is how a flag is raised.
        flag = "volatile" in modifiers and region.space == "global" and self.has_fenced(tick.ids)
        if not (tick.kind == Kind.ATOMIC or flag or {"relaxed", "release"} & {*modifiers}):
            return "write"
        return "block-atomic" if region.space == "global" and is_block_scoped(tick.instruction) else "atomic"

    def accessed(self, tick: Tick, region: Region, words: np.ndarray, bits: np.ndarray) -> None:
        if self.hides_threads and region.space == "shared":
            return
        batch, action = self.batch, self._action(tick, region)
        now = _Accesses(tick, region, action, words, bits, np.zeros(len(words), bool))
        since = self.all_met if region.space == "shared" else self.launch.grid_met
        histories = self.histories[region.space].setdefault(region, {})
        turns = batch.in_turn(tick.ids) if tick.kind == Kind.ATOMIC else None
        for grains in region.grains(words, bits.itemsize):
            for history in histories.values():
                history.refine(region.grain, since)
            for earlier in _CONFLICTS[action]:
                if (past := histories.get(earlier)) and past.newest > since:
                    self._compare(now, grains, earlier, past, since)
            if "nc" in tick.instruction.modifiers:
                self._through_read_only_cache(now, grains, histories, since)
            if action not in histories:
                keeps_older = action == "guess" or (action != "write" and orders_some_threads(batch.program))
                histories[action] = AccessHistory(region, batch.threads, keeps_older)
            grains, ids = (grains, tick.ids) if turns is None else (grains[turns], tick.ids[turns])
            histories[action].add(grains, ids, batch.first_thread, self.now, since)
            if action == "write":
                self.overwrote(region, grains)
            elif action not in ("read", "guess"):
                reads = tick.kind != Kind.STORE and is_result_used(batch.program, tick.instruction)
                self.touch_flag(tick.instruction, ids, region, grains, reads)
        if action in _CONFLICTS[action]:
            self._within_one_instruction(now)

    def _compare(
        self, now: _Accesses, grains: np.ndarray, earlier: str, past: AccessHistory, since: int
    ) -> None:
        """Report the accesses of this tick that race with those in `past`."""
        ids, witnesses = now.tick.ids, past.witnesses(since)
        doubtful, excused = np.zeros(len(ids), bool), None
        for witness in witnesses:
            stamps = witness[grains]
            open_ = self.not_behind_barriers(stamps, ids, since)
            if len(open_) and earlier in _ATOMIC and now.action not in _ATOMIC:
                if excused is None:
                    excused = self._drew_last_ticket(witnesses[0][grains], ids, since)
                open_ = open_[~excused[open_]]
            if len(open_):
                ordered = self.otherwise_ordered(stamps[open_], ids[open_])
                doubtful[open_[ordered | (earlier == "guess")]] = True
                self._race(now, earlier, open_[~ordered], stamps[open_[~ordered]])
        # Writes that do not race are in order, so the latest speaks for all of them.
        if past.keeps_older and len(positions := np.flatnonzero(doubtful & ~now.counted)):
            for at, stamps in self._with_older(now, grains, positions, past):
                racing = self.unordered(stamps, ids[at], since)
                self._race(now, earlier, at[racing], stamps[racing])

    def _with_older(
        self, now: _Accesses, grains: np.ndarray, positions: np.ndarray, past: AccessHistory
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Pairs these accesses with all the older ones to their cells: their positions, and the stamps."""
        if not past.is_whole:
            self.evidence.unchecked = (
                f"Too many threads access {now.region.name} for the CPU model to check line "
                f"{now.tick.instruction.line} against all of them. Try a smaller n or grid."
            )
        older = past.older()
        touched = np.isin(older[0], grains[positions])
        if now.action == "write":  # what follows is checked against this write, and so against these
            past.keep_older(older[:, ~touched])
        cells, stamps = older[:, touched]
        if self.lane_met is None:  # the lanes of a warp that know the same are all in order, or none is
            ids = now.tick.ids[positions]
            alike = np.vstack([grains[positions], self.batch.warp_of[ids], self.known[:, ids]])
            positions = positions[np.unique(alike, axis=1, return_index=True)[1]]
        while len(cells) and len(positions):
            distinct, first = np.unique(grains[positions], return_index=True)
            at = np.minimum(distinct.searchsorted(cells), len(distinct) - 1)
            found = distinct[at] == cells
            yield positions[first[at[found]]], stamps[found]
            positions = np.delete(positions, first)

    def _drew_last_ticket(self, latest: np.ndarray, ids: np.ndarray, since: int) -> np.ndarray:
        """Atomics on one cell form a queue. Who has drawn the last ticket, and read it, is after them all.

        That is how the last block of a single-pass kernel may reset its counter with a plain store.
        """
        instruction, _ = self.batch.graph.issued_at(int(latest.max()) >> 32)
        drew = np.full(len(ids), is_result_used(self.batch.program, instruction))
        if drew.any():
            drew[self.unordered(latest, ids, since)] = False
        return drew

    def _through_read_only_cache(
        self, now: _Accesses, grains: np.ndarray, histories: dict[str, AccessHistory], since: int
    ) -> None:
        """That cache is not kept up to date during a launch, so no barrier or fence makes the read safe."""
        for past in (histories[action] for action in _WRITES if action in histories):
            stamps = past.witnesses(since)[0][grains]
            stale = np.flatnonzero((stamps != 0) & ~now.counted)
            self._report(now, stale, stamps[stale], lacks="coherent-read")

    def _distances(self, stamps: np.ndarray, ids: np.ndarray) -> np.ndarray:
        return apart(stamps, ids + self.batch.first_thread, self.batch.threads)

    def _within_one_instruction(self, now: _Accesses) -> None:
        words, bits, ids = now.words, now.bits, now.tick.ids
        if len(words) == 1 or (words[1:] > words[:-1]).all():
            return
        order = np.argsort(words, kind="stable")
        twins = np.flatnonzero(np.diff(words[order]) == 0)
        first, second = order[twins], order[twins + 1]
        stamps = stamped(ids[first] + self.batch.first_thread, self.now)
        atomic = now.tick.kind == Kind.ATOMIC
        clash = (
            self._distances(stamps, ids[second]) == BLOCKS_APART if atomic else bits[first] != bits[second]
        )
        if clash.any():
            self._report(now, second[clash], stamps[clash])
        elif not atomic:
            self._report(now, second, stamps, same_value=True)

    def _race(self, now: _Accesses, earlier: str, racing: np.ndarray, stamps: np.ndarray) -> None:
        if not len(racing):
            return
        if now.action in _ATOMIC and earlier in _ATOMIC:
            across = self._distances(stamps, now.tick.ids[racing]) == BLOCKS_APART
            racing, stamps = racing[across], stamps[across]
        same_value = now.action == earlier == "write" and bool(
            (now.region.words(now.bits.itemsize)[now.words[racing]] == now.bits[racing]).all()
        )
        self._report(now, racing, stamps, same_value)

    def _report(
        self,
        now: _Accesses,
        racing: np.ndarray,
        stamps: np.ndarray,
        same_value: bool = False,
        lacks: Lack = "",
    ) -> None:
        """The accesses at positions `racing` of this tick race with the stamped ones."""
        mine, times = now.tick.instruction, stamps >> 32
        order = np.argsort(times, kind="stable")
        told: set[int] = set()
        for own in np.split(order, np.flatnonzero(np.diff(times[order])) + 1) if len(racing) else ():
            theirs, _ = self.batch.graph.issued_at(int(times[own[0]]))
            # Of a warp's lanes that store one value in one instruction, CUDA lets one do it. And the code of
            # cooperative groups is NVIDIA's own, which counts on the lanes of a warp keeping step.
            if (same_value and theirs.site == mine.site) or (theirs.in_groups and mine.in_groups):
                own = own[self._distances(stamps[own], now.tick.ids[racing[own]]) != SAME_WARP]
            if same_value and theirs.site == mine.site and self.hides_threads:
                own = own[self._distances(stamps[own], now.tick.ids[racing[own]]) == BLOCKS_APART]
            if not len(own):
                continue
            if {mine.site, theirs.site} & self.guesses:
                self._suspect(now, racing[own], stamps[own], lacks)
                continue
            count = int(np.count_nonzero(~now.counted[np.unique(racing[own])]))
            now.counted[racing[own]] = True
            if count or theirs.site not in told:
                told.add(theirs.site)
                plainest = own[self._distances(stamps[own], now.tick.ids[racing[own]]).argmax()]
                self.evidence.add(
                    self._hazard(now, int(racing[plainest]), int(stamps[plainest]), same_value, lacks, count)
                )

    def _suspect(self, now: _Accesses, racing: np.ndarray, stamps: np.ndarray, lacks: Lack) -> None:
        """A race with a guess is a fault only if the guess is used. The stamps are those of one tick."""
        graph, tick = self.batch.graph, now.tick
        reads = (
            tick.base + racing
            if tick.kind == Kind.LOAD
            else graph.nodes_of(int(stamps[0]) >> 32, stamps & LOW)
        )
        if reads is None:
            self.evidence.unchecked = (
                f"The write on line {tick.instruction.line} may race with an earlier read, and the run is "
                "too large for the CPU model to tell whether that read is used. Try a smaller n or grid."
            )
            return
        first = self._hazard(now, int(racing[0]), int(stamps[0]), False, lacks, 1)
        other, place = graph.issued_at(first.other_time)
        cells, ids = self._cells(now, racing), tick.ids[racing]

        def hazard(pair: int, count: int, reaches_output: bool) -> Race:
            return replace(
                first,
                at=tick.place.access(int(ids[pair]), tick.instruction, first.at.action),
                other=_stamped_access(int(stamps[pair]), other, place),
                cell=int(cells[pair]),
                count=count,
            )

        self.evidence.keep(Suspect(reads, hazard, garbage=True))

    def _cells(self, now: _Accesses, positions: np.ndarray | int) -> np.ndarray:
        return now.words[positions] % (now.region.pitch // now.bits.itemsize)

    def _hazard(
        self, now: _Accesses, position: int, stamp: int, same_value: bool, lacks: Lack, count: int
    ) -> Race:
        at = now.tick.access(position)
        other = _stamped_access(stamp, *self.batch.graph.issued_at(stamp >> 32))
        atomics = [at.action, other.action].count("atomic")
        if atomics == 2:
            lacks = "device-atomic"
        elif not (lacks or atomics) and at.block != other.block:
            lacks = self.lack(stamp, int(now.tick.ids[position]), after_read=other.action == "read")
        return Race(
            at=at,
            other=other,
            array=now.region.name,
            cell=int(self._cells(now, position)),
            count=count,
            time=self.now,
            space="shared" if now.region.space == "shared" else "global",
            cell_bytes=now.bits.itemsize,
            other_time=stamp >> 32,
            same_value=same_value,
            lacks=lacks,
        )


def _stamped_access(stamp: int, instruction: Instruction, place: Place) -> Access:
    thread = (stamp & LOW) - place.first_block * place.threads
    return place.access(thread, instruction, _ACTIONS[instruction.opcode])
