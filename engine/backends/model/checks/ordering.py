"""What puts one thread's access before another's: barriers, and flags with fences.

For a flag, the writer must release, with a fence whose scope takes in the reader. The reader must acquire
that same flag, or one that somebody raised after acquiring it.
"""

import numpy as np

from ....core.geometry import WARP
from ....core.ptx.program import Instruction
from ....core.trace.hazards import Lack
from ..machine.batch import Batch
from ..machine.memory import Region
from .access_history import BLOCKS_APART, LOW, SAME_WARP, apart
from .evidence import Check, Evidence
from .flags import ANYHOW, BLOCK, DEVICE, PLAINLY, RELEASE, Flags

Raised = dict[Region, np.ndarray]
"""For each array with flags in it, and each grain: the latest release that a reader would learn of."""


def is_block_scoped(instruction: Instruction) -> bool:
    return "cta" in instruction.modifiers or "cluster" in instruction.modifiers


def _scopes(instruction: Instruction) -> range:
    return range(BLOCK + 1 if is_block_scoped(instruction) else DEVICE + 1)


class Ordering(Check):
    def __init__(self, batch: Batch, evidence: Evidence, flags: Flags, raised: Raised) -> None:
        super().__init__(batch, evidence)
        self.flags, self.raised = flags, {"global": raised, "shared": Raised()}
        self.all_met = 0
        """The time before which every block of the batch is in order within itself."""
        self.block_met = np.zeros(batch.blocks, np.int64)
        self.warp_met = np.zeros(len(batch.alive_lanes), np.int64)
        self.lane_met: np.ndarray | None = None
        self.covered = np.zeros((batch.size, 2, 3), np.int32)
        self.carried = np.zeros((batch.size, 2), np.int32)
        """For each thread's fences so far, the `until` and the `carried` of a release that follows them."""
        self.newly_fenced = np.zeros(batch.size, bool)
        """Which threads have passed a device-wide fence since their last block barrier."""
        self.known = np.zeros((4, batch.size), np.int32)
        """For each way of reading, what each thread has learnt from flags."""
        self.any_fence = self.any_known = False

    def passed_barrier(self, blocks: np.ndarray) -> None:
        self.block_met[blocks] = self.now
        self.all_met = int(self.block_met.min())
        if self.any_fence or self.any_known:
            ids = np.flatnonzero(blocks[self.batch.block_of])
            self._meet(ids, self.batch.block_of[ids], hands_on=True)
            self.newly_fenced[ids] = False

    def passed_warp_barrier(self, ids: np.ndarray, masks: np.ndarray) -> None:
        warps = self.batch.warp_of[ids]
        whole = self.batch.alive_lanes[warps] & ~masks == 0
        self.warp_met[warps[whole]] = self.now
        if self.any_fence:
            self._meet(ids, warps, hands_on=True)
        if not whole.all():
            if self.lane_met is None:
                self.lane_met = np.zeros((self.batch.size, WARP), np.int32)
            part, named = ids[~whole], masks[~whole, None] >> np.arange(WARP) & 1 == 1
            self.lane_met[part] = np.where(named, self.now, self.lane_met[part])

    def exchanged(self, ids: np.ndarray) -> None:
        """Lanes that exchange values learn of the flags that any of them has read."""
        if self.any_known:
            self._meet(ids, self.batch.warp_of[ids], hands_on=False)

    def _meet(self, ids: np.ndarray, groups: np.ndarray, hands_on: bool) -> None:
        """The threads of each group pool what they know. A barrier also hands on their fences.

        So every thread may write and fence, and one of them raise the flag after the barrier.
        """
        starts = np.flatnonzero(np.diff(groups, prepend=-1))
        if self.any_known:
            for known in self.known:
                known[ids] = self.flags.pooled(known[ids], starts)
        if hands_on and (fenced := self.newly_fenced[ids]).any():
            new = self._releases(ids[fenced], self.covered[ids[fenced]], self.carried[ids[fenced]], True)
            new["until"][:, BLOCK], new["carried"][:, BLOCK] = (
                new["until"][:, DEVICE],
                new["carried"][:, DEVICE],
            )
            latest = self.flags.add(new, fenced, groups, np.zeros(len(ids), np.int32))
            handed = np.repeat(np.maximum.reduceat(latest, starts), np.diff(starts, append=len(ids)))
            self._carry(ids, handed)

    def _carry(self, ids: np.ndarray, known: np.ndarray) -> None:
        for scope in (BLOCK, DEVICE):
            self.carried[ids, scope] = self.flags.joined(self.carried[ids, scope], known)

    def _before(self, ids: np.ndarray, time: int) -> np.ndarray:
        """What a fence at this time would cover."""
        met = self.warp_met[self.batch.warp_of[ids]], self.block_met[self.batch.block_of[ids]]
        return np.stack([np.full(len(ids), time), *met], axis=1)

    def fenced(self, instruction: Instruction, ids: np.ndarray) -> None:
        self.any_fence = True
        for scope in _scopes(instruction):
            if "release" not in instruction.modifiers:
                self.known[scope, ids] = self.known[ANYHOW, ids]
            if "acquire" not in instruction.modifiers:
                self.covered[ids, scope] = self._before(ids, self.now)
                self.carried[ids, scope] = self.flags.joined(self.carried[ids, scope], self.known[scope, ids])
                self.newly_fenced[ids] |= scope == DEVICE

    def has_fenced(self, ids: np.ndarray) -> bool:
        return self.any_fence and bool(
            (self.covered[ids, BLOCK].any(axis=1) | (self.carried[ids, BLOCK] != 0)).all()
        )

    def _releases(
        self, ids: np.ndarray, until: np.ndarray, carried: np.ndarray, by_fence: bool
    ) -> np.ndarray:
        new = np.zeros(len(ids), RELEASE)
        new["thread"], new["until"], new["by_fence"] = ids + self.batch.first_thread, until, by_fence
        for scope in (BLOCK, DEVICE):
            new["carried"][:, scope] = self.flags.joined(carried[:, scope], self.known[PLAINLY, ids])
        return new

    def _flags_in(self, region: Region) -> np.ndarray:
        raised, grains = self.raised[region.space], len(region.data) // region.grain
        if region not in raised:
            raised[region] = np.zeros(grains, np.int32)
        elif len(raised[region]) < grains:
            raised[region] = np.repeat(raised[region], grains // len(raised[region]))
        return raised[region]

    def overwrote(self, region: Region, grains: np.ndarray) -> None:
        """Whoever reads these cells next learns nothing of the releases that they held."""
        if region in self.raised[region.space]:
            self._flags_in(region)[grains] = 0

    def touch_flag(
        self, instruction: Instruction, ids: np.ndarray, region: Region, grains: np.ndarray, reads: bool
    ) -> None:
        """An atomic, a poll or a flag's store. The threads are in the order of their turns."""
        meaning = {"relaxed", "acquire", "release", "acq_rel"} & {*instruction.modifiers}
        writes, releases = instruction.opcode != "ld", bool(meaning & {"release", "acq_rel"})
        if region.space == "global":
            blocks = self.batch.block_of[ids] + self.batch.place.first_block
            self.flags.has_read[blocks] |= reads
            if writes:
                self.flags.raised_at[blocks] = self.now
        if instruction.opcode == "st":
            self.overwrote(region, grains)
        if writes and (releases or self.any_fence):
            latest = self._raise(instruction, ids, self._flags_in(region), grains, releases)
        elif region in self.raised[region.space]:
            latest = self._flags_in(region)[grains]
        else:
            return
        if reads and latest.any():
            self.any_known = True
            acquired = _scopes(instruction) if meaning & {"acquire", "acq_rel"} else ()
            for way in (ANYHOW, *(acquired if meaning else (PLAINLY,))):
                self.known[way, ids] = self.flags.joined(self.known[way, ids], latest)

    def _raise(
        self, instruction: Instruction, ids: np.ndarray, flags: np.ndarray, grains: np.ndarray, releases: bool
    ) -> np.ndarray:
        until, carried = self.covered[ids], self.carried[ids]
        for scope in _scopes(instruction) if releases else ():
            until[:, scope] = self._before(ids, self.now)
            carried[:, scope] = self.flags.joined(carried[:, scope], self.known[BLOCK, ids])
        some = until[:, BLOCK].any(axis=1) | (carried[:, BLOCK] != 0)
        new = self._releases(ids[some], until[some], carried[some], not releases)
        flags[grains] = latest = self.flags.add(new, some, grains, flags[grains])
        return latest

    def not_behind_barriers(self, stamps: np.ndarray, ids: np.ndarray, since: int) -> np.ndarray:
        """The positions at which no barrier of a whole warp or block puts the stamped access before thread
        `ids`. Accesses up to the time `since` are known to be in order."""
        batch, mine = self.batch, ids.astype(np.int64) + self.batch.first_thread
        open_ = np.flatnonzero((stamps >> 32 > since) & (stamps & LOW != mine))
        if not len(open_):
            return open_
        ids, time = ids[open_], stamps[open_] >> 32
        distance = apart(stamps[open_], mine[open_], batch.threads)
        ordered = (distance != BLOCKS_APART) & (time <= self.block_met[batch.block_of[ids]])
        ordered |= (distance == SAME_WARP) & (time <= self.warp_met[batch.warp_of[ids]])
        return open_[~ordered]

    def otherwise_ordered(self, stamps: np.ndarray, ids: np.ndarray) -> np.ndarray:
        """Whether a flag, or a barrier for a part of a warp, puts each stamped access before thread `ids`."""
        batch, theirs, time = self.batch, stamps & LOW, stamps >> 32
        ordered = np.zeros(len(ids), bool)
        if self.lane_met is not None:
            in_warp = apart(stamps, ids + batch.first_thread, batch.threads) == SAME_WARP
            ordered = in_warp & (time <= self.lane_met[ids, theirs % batch.threads % WARP])
        for way in (PLAINLY, DEVICE, BLOCK) if self.any_known else ():
            rest = np.flatnonzero(~ordered & (self.known[way, ids] != 0))
            readers = self.known[way, ids[rest]].astype(np.int64) << 32 | batch.block_of[ids[rest]]
            order = np.argsort(readers, kind="stable")
            for alike in np.split(order, np.flatnonzero(np.diff(readers[order])) + 1) if len(rest) else ():
                reader, at = int(readers[alike[0]]), rest[alike]
                block = (reader & LOW) + batch.place.first_block
                ordered[at] = self.flags.cover(reader >> 32, block, way, theirs[at], time[at])
        return ordered

    def unordered(self, stamps: np.ndarray, ids: np.ndarray, since: int) -> np.ndarray:
        """The positions at which nothing puts the stamped access before what thread `ids` does now."""
        open_ = self.not_behind_barriers(stamps, ids, since)
        return open_[~self.otherwise_ordered(stamps[open_], ids[open_])]

    def lack(self, stamp: int, mine: int, after_read: bool) -> Lack:
        """Where a flag passes between the blocks of two racing accesses: why it does not order them."""
        theirs, time, flags = stamp & LOW, stamp >> 32, self.flags
        block, their_block = (each // self.batch.threads for each in (mine + self.batch.first_thread, theirs))
        if not flags.has_read[block] or flags.raised_at[their_block] <= time:
            return "wait" if after_read and flags.has_read[their_block] and flags.count > 1 else ""
        known, access = int(self.known[ANYHOW, mine]), np.array([[theirs], [time]], np.int64)
        if known and flags.cover(known, block, DEVICE, *access).all():
            return "acquire"
        if flags.is_released(theirs, time, DEVICE):
            return "wait"
        return "device-fence" if flags.is_released(theirs, time, BLOCK) else "fence"
