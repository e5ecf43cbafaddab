"""Who has accessed each cell of an array, in memory that grows with the array and not with the run.

An access is remembered as a *stamp*: its time in the high half, and its thread in the grid in the low half.
Four stamps per cell are enough where only barriers give order: the latest access, and the latest by another
thread, another warp and another block. If barriers put those four before a new access, they put all before
it. Flags, and barriers for a part of a warp, can order some accesses and not others. For a kernel that has
those, the rest of the stamps are kept too, up to a limit.
"""

import numpy as np

from ....core.geometry import WARP
from ..machine.graph import is_run
from ..machine.memory import Region

LOW = 0xFFFFFFFF
SAME_WARP, SAME_BLOCK, BLOCKS_APART = range(3)
MOST_OLDER = 1 << 22
"""How many stamps are kept for one array, besides the four per cell."""
_PENDING_BYTES = 1 << 26
_ENTRY_BYTES = 200

Numbers = np.ndarray | range


def stamped(threads: np.ndarray, time: int) -> np.ndarray:
    return threads.astype(np.int64, copy=False) + (time << 32)


def apart(a: np.ndarray, b: np.ndarray, block_size: int) -> np.ndarray:
    """How far apart two threads are, as `Hazard.reach` counts. Each may be given by a stamp."""
    (block_a, tid_a), (block_b, tid_b) = (np.divmod(each & np.int64(LOW), block_size) for each in (a, b))
    return np.where(block_a != block_b, BLOCKS_APART, tid_a // WARP != tid_b // WARP)


def _packed(numbers: np.ndarray) -> Numbers:
    return range(numbers.item(0), numbers.item(-1) + 1) if is_run(numbers) else numbers


def _unpacked(numbers: Numbers) -> np.ndarray:
    return np.arange(numbers.start, numbers.stop, dtype=np.int64) if isinstance(numbers, range) else numbers


class AccessHistory:
    """Of one array, and one way of accessing it, such as reading.

    Accesses wait in a list until a conflicting one asks, so an array that is only read costs little.
    """

    def __init__(self, region: Region, block_size: int, keeps_older: bool) -> None:
        self.grain, self.grains = region.grain, len(region.data) // region.grain
        self.block_size, self.keeps_older, self.is_global = block_size, keeps_older, region.space == "global"
        self.newest = 0
        self.is_whole = True
        """Whether the older stamps, if they are kept, are all there."""
        self._pending: list[tuple[Numbers, Numbers, int, int]] = []
        self._pending_bytes = 0
        self._latest = np.zeros(0, np.int64)
        self._others: dict[int, np.ndarray] = {}
        """By how far apart its thread is from that of the access which replaced it."""
        self._older: list[np.ndarray] = []
        """Each has a row of grains and a row of stamps."""
        self._older_count = 0

    def add(self, grains: np.ndarray, ids: np.ndarray, first_thread: int, time: int, since: int) -> None:
        """Accesses up to the time `since` are in order with all that follow."""
        if not self.is_global and self.newest <= since:
            self._pending, self._pending_bytes, self._older, self._older_count = [], 0, [], 0
            self._others, self.is_whole = {}, True
        where, who = (_packed(grains), _packed(ids)) if self.is_global else (grains, ids)
        self._pending.append((where, who, first_thread, time))
        self._pending_bytes += _ENTRY_BYTES + getattr(where, "nbytes", 0) + getattr(who, "nbytes", 0)
        self.newest = time
        if self._pending_bytes > max(_PENDING_BYTES, 8 * self.grains):
            self.witnesses(since)

    def witnesses(self, since: int) -> list[np.ndarray]:
        """Up to four arrays with a stamp for each grain, or 0. The first holds the latest access."""
        if not len(self._latest):
            self._latest = np.zeros(self.grains, np.int64)
        for grains, ids, first_thread, time in self._pending:
            self._take_in(_unpacked(grains), stamped(_unpacked(ids) + first_thread, time), since)
        self._pending, self._pending_bytes = [], 0
        return [self._latest, *(self._others[each] for each in sorted(self._others, reverse=True))]

    def _take_in(self, grains: np.ndarray, stamps: np.ndarray, since: int) -> None:
        before = self._latest[grains]
        self._latest[grains] = stamps
        latest = self._latest[grains]
        if before.max() >> 32 > since:
            self._replace(grains, before, latest, (before >> 32 > since) & (latest == stamps))
        if (overtaken := latest != stamps).any():
            self._replace(grains, stamps, latest, overtaken)

    def _replace(self, grains: np.ndarray, old: np.ndarray, new: np.ndarray, where: np.ndarray) -> None:
        if not len(at := np.flatnonzero(where & ((old ^ new) & LOW != 0))[::-1]):
            return
        grains, old = grains[at], old[at]
        distances = apart(old, new[at], self.block_size)
        for distance in (SAME_WARP, SAME_BLOCK, BLOCKS_APART):
            if (own := distances == distance).any():
                if distance not in self._others:
                    self._others[distance] = np.zeros(self.grains, np.int64)
                self._others[distance][grains[own]] = old[own]
        if self.keeps_older and self.is_whole:
            self._older.append(np.stack([grains, old]))
            self._older_count += len(old)
            if self._older_count > MOST_OLDER:
                self._thin_out()

    def _thin_out(self) -> None:
        """Of one thread's accesses to one cell, the last is enough."""
        older = self.older()[:, ::-1]
        self.keep_older(older[:, np.unique(older[0] << 32 | older[1] & LOW, return_index=True)[1]])
        if self._older_count > MOST_OLDER // 2:
            self.keep_older(older[:, :0].copy())
            self.is_whole = False

    def older(self) -> np.ndarray:
        """The accesses that are not the latest to their cell: a row of grains, and a row of stamps."""
        if len(self._older) != 1:
            self._older = [np.concatenate([np.zeros((2, 0), np.int64), *self._older], axis=1)]
        return self._older[0]

    def keep_older(self, older: np.ndarray) -> None:
        self._older, self._older_count = [older], older.shape[1]

    def refine(self, grain: int, since: int) -> None:
        if (factor := self.grain // grain) > 1:
            self._latest = np.repeat(self.witnesses(since)[0], factor)
            self._others = {distance: np.repeat(each, factor) for distance, each in self._others.items()}
            older = np.repeat(self.older(), factor, axis=1)
            older[0] = older[0] * factor + np.arange(older.shape[1]) % factor
            self.keep_older(older)
            self.grain, self.grains = grain, self.grains * factor
