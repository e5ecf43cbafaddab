"""What threads learn from each other through flags.

A *flag* is a cell that is written by an atomic, or by a volatile store after a fence. A write to one is a
*release* if a fence came first: it covers what the writer did before that fence. Atomics on one cell add
their releases to one *sequence*, and a store starts a new one. A thread that reads the cell learns of the
sequence so far, and of whatever those writers had learnt before their own fences.

What a thread knows is one number: 0 for nothing; a release, which stands for its sequence up to there; or,
if negative, an entry in a table of several releases.
"""

from collections import deque
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ....core.geometry import WARP
from ..machine.atomics import chain_by

BLOCK, DEVICE, PLAINLY, ANYHOW = range(4)
"""The first two are scopes. A flag can also be read without acquiring: by one of CUDA's original atomics or
volatile loads, or in any way at all."""
OWN, WHOLE_WARP, WHOLE_BLOCK = range(3)
"""Whose accesses a fence covers: the thread's own, and those that a barrier has put before them."""

RELEASE = np.dtype(
    [
        ("thread", np.int64),  # in the grid
        ("sequence", np.int32),  # the number of the first release in it
        ("until", np.int32, (2, 3)),  # by scope and by whose accesses: the time up to which they are covered
        ("carried", np.int32, (2,)),  # by scope: what the thread knew, and passes on
        ("by_fence", bool),  # if so, a plain read of the flag will do, as in the programming guide's example
    ]
)


class Coverage:
    """For each thread, warp and block, the time up to which some releases cover its accesses."""

    def __init__(self, threads: np.ndarray, until: np.ndarray, block_size: int) -> None:
        self.block_size = block_size
        keys, times = self._keys(threads).reshape(-1), until.T.reshape(-1)
        order = np.lexsort((times, keys))
        self.keys, self.times = keys[order], times[order]

    def _keys(self, threads: np.ndarray) -> np.ndarray:
        tid = threads % self.block_size
        firsts = np.array([threads, threads - tid % WARP, threads - tid])
        return 3 * firsts + np.array([[OWN], [WHOLE_WARP], [WHOLE_BLOCK]])

    def covers(self, threads: np.ndarray, times: np.ndarray) -> np.ndarray:
        keys = self._keys(threads)
        latest = self.keys.searchsorted(keys, side="right") - 1
        return ((self.keys[latest] == keys) & (times <= self.times[latest])).any(axis=0)


class Flags:
    """The releases of one launch, numbered from 1."""

    def __init__(self, blocks: int, block_size: int) -> None:
        self.block_size = block_size
        self.raised_at = np.zeros(blocks, np.int32)
        """For each block, when it last wrote a flag in global memory, with a fence or without."""
        self.has_read = np.zeros(blocks, bool)
        """Which blocks have read a flag in global memory."""
        self.releases, self.count = np.zeros(16, RELEASE), 1
        self._several: list[np.ndarray] = []
        self._numbers: dict[bytes, int] = {}
        self._learnt = lru_cache(maxsize=16)(self._learnt_from)

    def add(self, new: np.ndarray, releasing: np.ndarray, cells: np.ndarray, held: np.ndarray) -> np.ndarray:
        """Threads write these cells in turn, and those that are `releasing` make the `new` releases.

        `held` is the release that each cell held before. Gives the one that it holds after each turn.
        """
        if not len(new):
            return held
        first, self.count = self.count, self.count + len(new)
        if self.count > len(self.releases):
            self.releases = np.append(self.releases, np.zeros(self.count, RELEASE))
        numbers = np.where(releasing, first - 1 + np.cumsum(releasing), held).astype(np.int64)
        chain = chain_by(cells)
        apart = np.repeat(chain.starts, chain.lengths).astype(np.int64) << 32
        after, sequences = np.empty_like(held), np.empty_like(held)
        after[chain.order] = np.maximum.accumulate(numbers[chain.order] + apart) - apart
        openers = np.minimum.reduceat(np.where(releasing, numbers, self.count)[chain.order], chain.starts)
        sequences[chain.order] = np.repeat(openers, chain.lengths)
        new["sequence"] = np.where(held, self.releases["sequence"][held], sequences)[releasing]
        self.releases[first : self.count] = new
        return after

    def _latest(self, known: int) -> np.ndarray:
        """The latest release of each sequence that is known."""
        return self._several[-known - 1] if known < 0 else np.array([known] if known else [], np.int32)

    def _union(self, parts: list[int]) -> int:
        newest_first = np.sort(np.concatenate([self._latest(each) for each in parts]))[::-1]
        latest = newest_first[np.unique(self.releases["sequence"][newest_first], return_index=True)[1]]
        if len(latest) == 1:
            return int(latest[0])
        if latest.tobytes() not in self._numbers:
            self._several.append(latest)
            self._numbers[latest.tobytes()] = -len(self._several)
        return self._numbers[latest.tobytes()]

    def joined(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """For each thread, what it knows if it knows both."""
        both = np.where(a == 0, b, a)
        if (mixed := (both != b) & (b != 0)).any():
            pairs, which = np.unique(np.stack([a[mixed], b[mixed]], axis=1), axis=0, return_inverse=True)
            both[mixed] = np.array([self._union(pair) for pair in pairs.tolist()])[which.reshape(-1)]
        return both

    def pooled(self, known: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """For each thread, what its whole group knows. The groups are runs, which begin at `starts`."""
        ends, limits = np.append(starts[1:], len(known)), np.iinfo(np.int32)
        lowest = np.minimum.reduceat(np.where(known, known, limits.max), starts)
        highest = np.maximum.reduceat(np.where(known, known, limits.min), starts)
        for group in np.flatnonzero(lowest < highest):
            highest[group] = self._union(np.unique(known[starts[group] : ends[group]]).tolist())
        return np.repeat(np.where(highest == limits.min, 0, highest), ends - starts)

    def _learnt_from(self, known: int, block: int, way: int) -> tuple[Coverage, list[tuple[int, int]]] | None:
        """What a thread of this block has learnt at first hand; and what was passed on, by which blocks."""
        latest, sequences = self._latest(known), self.releases["sequence"]
        first, stop = int(sequences[latest].min()), int(latest.max()) + 1
        reach = np.zeros(stop - first, np.int32)
        reach[sequences[latest] - first] = latest
        own = sequences[first:stop] - first
        rows = self.releases[first:stop][(own >= 0) & (np.arange(first, stop) <= reach[np.maximum(own, 0)])]
        if way == PLAINLY:
            rows = rows[rows["by_fence"]]
        elif way == BLOCK:
            rows = rows[rows["thread"] // self.block_size == block]
        if not len(rows):
            return None
        blocks = rows["thread"] // self.block_size
        at = np.arange(len(rows)), np.where(blocks == block, BLOCK, DEVICE)
        carried = rows["carried"][at]
        passed_on = set(zip(carried[carried != 0].tolist(), blocks[carried != 0].tolist(), strict=True))
        return Coverage(rows["thread"], rows["until"][at], self.block_size), sorted(passed_on, reverse=True)

    def _coverages(self, known: int, block: int, way: int) -> Iterator[Coverage]:
        """First what a thread has learnt itself, then what those it learnt from had learnt, and so on."""
        todo, seen = deque([(known, block, way)]), set[tuple[int, int]]()
        while todo:
            if learnt := self._learnt(*todo.popleft()):
                yield learnt[0]
                todo += [(*each, DEVICE) for each in learnt[1] if each not in seen]
                seen.update(learnt[1])

    def cover(self, known: int, block: int, way: int, threads: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Whether those threads' accesses at those times come before a thread that knows this."""
        covered = np.zeros(len(threads), bool)
        for coverage in self._coverages(known, block, way):
            covered |= coverage.covers(threads, times)
            if covered.all():
                break
        return covered

    def is_released(self, thread: int, time: int, scope: int) -> bool:
        """Whether any release of this scope covers the access, whoever has read it."""
        rows = self.releases[: self.count]
        coverage = Coverage(rows["thread"], rows["until"][:, scope], self.block_size)
        return bool(coverage.covers(np.array([thread], np.int64), np.array([time])).all())
