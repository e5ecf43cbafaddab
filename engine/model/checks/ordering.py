"""What puts one thread's access before another's: block barriers, warp barriers, and fences with atomics."""

from dataclasses import dataclass, field

import numpy as np

from ...ptx.program import Instruction
from ..machine.batch import Batch
from ..machine.graph import LOW
from .evidence import Check, Evidence


@dataclass(frozen=True)
class Release:
    """Threads that raised a flag after a fence. Whoever reads a flag later sees all before the fence."""

    turn: np.ndarray
    thread: np.ndarray
    own_until: np.ndarray
    block_until: np.ndarray
    device_wide: np.ndarray


@dataclass
class Flags:
    """The releases of one launch. Every atomic and poll takes the next `turn`."""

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
        self.fenced_at = np.zeros(batch.size, np.int64)
        self.fenced_block_at = np.zeros(batch.size, np.int64)
        self.fenced_wide = np.zeros(batch.size, bool)
        self.acquired = np.zeros(batch.size, np.int64)
        self.any_fence = False

    def passed_barrier(self, blocks: np.ndarray) -> None:
        self.block_met[blocks] = self.now
        self.all_met = int(self.block_met.min())
        if self.any_fence or self.flags.releases:
            # The barrier hands one thread's fence, and what it has acquired, to the whole block.
            np.maximum(self.fenced_block_at, self.fenced_at, out=self.fenced_block_at, where=self._of(blocks))
            for column in (self.acquired, self.fenced_block_at, self.fenced_wide):
                table = column.reshape(self.batch.blocks, -1)
                table[blocks] = table[blocks].max(axis=1, keepdims=True)

    def _of(self, blocks: np.ndarray) -> np.ndarray:
        return blocks[self.batch.block_of]

    def passed_warp_barrier(self, ids: np.ndarray, masks: np.ndarray) -> None:
        warps = self.batch.warp_of[ids]
        whole = self.batch.alive_lanes[warps] & ~masks == 0
        self.warp_met[warps[whole]] = self.now
        if not whole.all():
            if self.lane_met is None:
                self.lane_met = np.zeros((self.batch.size, 32), np.int32)
            part, named = ids[~whole], masks[~whole, None] >> np.arange(32) & 1 == 1
            self.lane_met[part] = np.where(named, self.now, self.lane_met[part])

    def exchanged(self, ids: np.ndarray) -> None:
        """Lanes that exchange values learn of the flags that any of them has read."""
        if self.flags.releases:
            warps, latest = self.batch.warp_of[ids], np.zeros_like(self.warp_met)
            np.maximum.at(latest, warps, self.acquired[ids])
            self.acquired[ids] = latest[warps]

    def fenced(self, instruction: Instruction, ids: np.ndarray) -> None:
        self.any_fence = True
        self.fenced_at[ids] = self.now
        self.fenced_block_at[ids] = self.block_met[self.batch.block_of[ids]]
        self.fenced_wide[ids] |= "cta" not in instruction.modifiers

    def has_fenced(self, ids: np.ndarray) -> bool:
        return self.any_fence and bool((self.fenced_at[ids] | self.fenced_block_at[ids]).all())

    def touch_flag(self, ids: np.ndarray, writes: bool, reads: bool) -> None:
        if not (self.any_fence or self.flags.releases):
            return
        turns = self.flags.turn + 1 + np.arange(len(ids))
        self.flags.turn += len(ids)
        if reads:
            self.acquired[ids] = turns
        fenced = np.flatnonzero(self.fenced_at[ids] | self.fenced_block_at[ids]) if writes else ids[:0]
        if len(fenced):
            who = ids[fenced]
            self.flags.releases.append(
                Release(
                    turns[fenced],
                    who + self.batch.first_thread,
                    self.fenced_at[who],
                    self.fenced_block_at[who],
                    self.fenced_wide[who],
                )
            )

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
        theirs += batch.first_thread
        for release in reversed(self.flags.releases):
            if ordered.all():
                break
            own = np.searchsorted(release.thread, theirs)
            in_block = np.searchsorted(release.thread, theirs - their_tid)
            for found, until, span in (
                (own, release.own_until, 1),
                (in_block, release.block_until, batch.threads),
            ):
                at = np.minimum(found, len(release.thread) - 1)
                ordered |= (
                    (release.thread[at] // span == theirs // span)
                    & (time <= until[at])
                    & (release.turn[at] <= self.acquired[mine])
                    & (release.device_wide[at] | same_block)
                )
        return open_[~ordered]
