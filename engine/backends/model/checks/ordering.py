"""What puts one thread's access before another's: block barriers, warp barriers, and flags with fences.

A *flag* is any cell that is written by an atomic, or by a volatile store after a fence. The writer must
release, with a fence whose scope takes in the reader; the reader must acquire.
"""

from dataclasses import dataclass, field

import numpy as np

from ....core.ptx.program import Instruction
from ....core.trace.hazards import Lack
from ..machine.batch import Batch
from .evidence import Check, Evidence

LOW = 0xFFFFFFFF
"""An access is remembered as a *stamp*: its time in the high half, its thread in the grid in the low half."""

_BLOCK, _DEVICE, _PLAINLY, _ANYHOW = range(4)
"""The first two are scopes. A flag can also be read without acquiring: by one of CUDA's original atomics or
volatile loads, or in any way at all."""
_OWN, _WARP, _WHOLE_BLOCK = range(3)
"""Whose accesses a fence covers: the thread's own, and those that a barrier has put before them."""


def is_block_scoped(instruction: Instruction) -> bool:
    return "cta" in instruction.modifiers or "cluster" in instruction.modifiers


def _scopes(instruction: Instruction) -> slice:
    return slice(_BLOCK + 1 if is_block_scoped(instruction) else _DEVICE + 1)


@dataclass(frozen=True)
class Release:
    """Threads that raised a flag after a fence. Whoever acquires a flag later sees all before the fence."""

    turn: np.ndarray
    thread: np.ndarray
    until: np.ndarray
    """By scope, by whose accesses, and by thread: the time up to which they are covered."""
    by_fence: bool
    """If so, a plain read of the flag will do, as in the programming guide's own example."""


@dataclass
class Flags:
    """Those of one launch. Every atomic and poll takes the next `turn`."""

    raised_at: np.ndarray
    """For each block, when it last wrote a flag in global memory, with a fence or without."""
    releases: list[Release] = field(default_factory=list)
    turn: int = 0


class Ordering(Check):
    def __init__(self, batch: Batch, evidence: Evidence, flags: Flags) -> None:
        super().__init__(batch, evidence)
        self.flags = flags
        self.all_met = 0
        """The time before which every block of the batch is in order within itself."""
        self.block_met = np.zeros(batch.blocks, np.int64)
        self.warp_met = np.zeros(len(batch.alive_lanes), np.int64)
        self.lane_met: np.ndarray | None = None
        self.covered = np.zeros((2, 3, batch.size), np.int32)
        """Like `Release.until`, for each thread's fences so far."""
        self.learnt = np.zeros((4, batch.size), np.int32)
        """For each way of reading, the turn of the latest flag that a thread knows of."""
        self.any_fence = self.any_flag = False

    def passed_barrier(self, blocks: np.ndarray) -> None:
        self.block_met[blocks] = self.now
        self.all_met = int(self.block_met.min())
        # The barrier hands one thread's fence, and what it has learnt, to the whole block.
        if self.any_fence:
            covered = self.covered.reshape(2, 3, self.batch.blocks, -1)
            covered[:, _WHOLE_BLOCK][:, blocks] = covered[:, :, blocks].max(axis=(1, 3))[..., None]
        if self.any_flag:
            learnt = self.learnt.reshape(4, self.batch.blocks, -1)
            learnt[:, blocks] = learnt[:, blocks].max(axis=2, keepdims=True)

    def _warps_latest(self, times: np.ndarray, ids: np.ndarray) -> np.ndarray:
        starts = np.flatnonzero(np.diff(self.batch.warp_of[ids], prepend=-1))
        return np.repeat(
            np.maximum.reduceat(times, starts, axis=-1), np.diff(starts, append=len(ids)), axis=-1
        )

    def passed_warp_barrier(self, ids: np.ndarray, masks: np.ndarray) -> None:
        warps = self.batch.warp_of[ids]
        whole = self.batch.alive_lanes[warps] & ~masks == 0
        self.warp_met[warps[whole]] = self.now
        if self.any_fence:
            self.covered[:, _WARP, ids] = self._warps_latest(self.covered[:, :, ids].max(axis=1), ids)
        if not whole.all():
            if self.lane_met is None:
                self.lane_met = np.zeros((self.batch.size, 32), np.int32)
            part, named = ids[~whole], masks[~whole, None] >> np.arange(32) & 1 == 1
            self.lane_met[part] = np.where(named, self.now, self.lane_met[part])

    def exchanged(self, ids: np.ndarray) -> None:
        """Lanes that exchange values learn of the flags that any of them has read."""
        if self.any_flag:
            self.learnt[:, ids] = self._warps_latest(self.learnt[:, ids], ids)

    def _before(self, ids: np.ndarray, time: int) -> np.ndarray:
        """What a fence at this time would cover."""
        met = self.warp_met[self.batch.warp_of[ids]], self.block_met[self.batch.block_of[ids]]
        return np.array([np.full(len(ids), time), *met])

    def fenced(self, instruction: Instruction, ids: np.ndarray) -> None:
        self.any_fence = True
        if "acquire" not in instruction.modifiers:
            self.covered[_scopes(instruction), :, ids] = self._before(ids, self.now)
        if "release" not in instruction.modifiers:
            self.learnt[_scopes(instruction), ids] = self.learnt[_ANYHOW, ids]

    def has_fenced(self, ids: np.ndarray) -> bool:
        return self.any_fence and bool(self.covered[_BLOCK][:, ids].any(axis=0).all())

    def touch_flag(
        self, instruction: Instruction, ids: np.ndarray, space: str, writes: bool, reads: bool
    ) -> None:
        meaning = {"relaxed", "acquire", "release", "acq_rel"} & {*instruction.modifiers}
        if space == "shared" and not (meaning or self.any_fence):
            return
        turns = self.flags.turn + 1 + np.arange(len(ids))
        self.flags.turn += len(ids)
        if reads:
            self.any_flag, self.learnt[_ANYHOW, ids] = True, turns
            if not meaning:
                self.learnt[_PLAINLY, ids] = turns
            elif meaning & {"acquire", "acq_rel"}:
                self.learnt[_scopes(instruction), ids] = turns
        if writes and space == "global":
            self.flags.raised_at[self.batch.block_of[ids] + self.batch.place.first_block] = self.now
        releases = bool(meaning & {"release", "acq_rel"})
        if writes and (releases or self.any_fence):
            until = self.covered[:, :, ids]
            if releases:
                until[_scopes(instruction)] = self._before(ids, self.now - 1)
            if len(some := np.flatnonzero(until[_BLOCK].any(axis=0))):
                threads = ids[some] + self.batch.first_thread
                self.flags.releases.append(Release(turns[some], threads, until[:, :, some], not releases))

    def _released(
        self, theirs: np.ndarray, time: np.ndarray, scope: np.ndarray, learnt: np.ndarray, plainly: np.ndarray
    ) -> np.ndarray:
        """Whether a release of that scope, among those learnt of, covers what thread `theirs` did then."""
        threads, ordered = self.batch.threads, np.zeros(len(theirs), bool)
        tid = theirs % threads
        groups = (
            (theirs, 1),
            (theirs - (tid & 31), np.minimum(32, threads - (tid & ~31))),
            (theirs - tid, threads),
        )
        for release in reversed(self.flags.releases):
            known = np.maximum(learnt, plainly) if release.by_fence else learnt
            for whose, (first, count) in enumerate(groups):
                at = np.minimum(release.thread.searchsorted(first), len(release.thread) - 1)
                among = (first <= release.thread[at]) & (release.thread[at] < first + count)
                ordered |= among & (time <= release.until[scope, whose, at]) & (release.turn[at] <= known)
            if ordered.all():
                break
        return ordered

    def unordered(self, stamps: np.ndarray, ids: np.ndarray) -> np.ndarray:
        """The positions at which nothing puts the stamped access before what thread `ids` does now."""
        batch = self.batch
        theirs = (stamps & LOW) - batch.first_thread
        open_ = np.flatnonzero((stamps != 0) & (theirs != ids))
        if not len(open_):
            return open_
        theirs, mine, time = theirs[open_], ids[open_], stamps[open_] >> 32
        same_block = theirs // batch.threads == batch.block_of[mine]
        their_tid = theirs % batch.threads
        same_warp = same_block & (their_tid >> 5 == batch.tid[mine] >> 5)
        ordered = same_block & (time <= self.block_met[batch.block_of[mine]])
        ordered |= same_warp & (time <= self.warp_met[batch.warp_of[mine]])
        if self.lane_met is not None:
            ordered |= same_warp & (time <= self.lane_met[mine, their_tid & 31])
        if self.any_flag and len(rest := np.flatnonzero(~ordered)):
            scope, mine = np.where(same_block[rest], _BLOCK, _DEVICE), mine[rest]
            ordered[rest] = self._released(
                theirs[rest] + batch.first_thread,
                time[rest],
                scope,
                self.learnt[scope, mine],
                self.learnt[_PLAINLY, mine],
            )
        return open_[~ordered]

    def lack(self, stamp: int, mine: int) -> Lack:
        """Where a flag passes between the blocks of two racing accesses: why it does not order them."""
        theirs, time, learnt = np.array([stamp & LOW]), np.array([stamp >> 32]), self.learnt[_ANYHOW, [mine]]
        if not learnt.any() or self.flags.raised_at[theirs // self.batch.threads] <= time:
            return ""
        if self._released(theirs, time, np.array(_DEVICE), learnt, learnt).all():
            return "acquire"
        return (
            "device-fence"
            if self._released(theirs, time, np.array(_BLOCK), learnt, learnt).all()
            else "fence"
        )
