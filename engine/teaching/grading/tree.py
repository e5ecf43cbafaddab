"""Whether a right answer was reached by a tree: in few steps, with the work spread over a block's threads.

The first block's events tell how a block works, and the totals whether another did worse. The bounds are
loose enough for every usual tree, and a loop over a block's cells is far beyond them.
"""

import math
from collections.abc import Iterator

import numpy as np

from ...analysis.findings.finding import Finding
from ...core.geometry import WARP
from ...core.ptx.parser import parse
from ...core.trace.data import Kind, Trace
from ...own.call.call import Call
from .requirement import unmet

SPARE = 4
"""Shuffles, atomics and conversions add a few steps."""
MOST_A_THREAD = 32
"""Where the kernel decides the grid: a thread that takes more values than this is a loop, and no leaf."""


def no_tree(trace: Trace, call: Call, grid_is_given: bool) -> Finding | None:
    return next(_Block(trace, call, grid_is_given).faults(), None)


class _Block:
    def __init__(self, trace: Trace, call: Call, grid_is_given: bool) -> None:
        assert call.claim is not None
        self.trace, self.events, self.call = trace, trace.events, call
        self.threads, self.blocks = call.geometry.threads, call.geometry.blocks
        self.levels, self.warps = math.ceil(math.log2(self.threads)), math.ceil(self.threads / WARP)
        self.counts = bool(call.problem and call.problem.answer == "bins")
        self.one_value = call.claim.answer.kind != "vector" and not self.counts
        self.by_line = len(call.shape) > 1 and call.claim.answer.kind == "vector" and not self.counts
        self.in_shared = np.array([*(a.space == "shared" for a in trace.arrays), False])[self.events.array]
        self.height = f"A tree over {self.threads:,} threads has {self.levels} levels."

        even = math.ceil(call.n / (self.blocks * self.threads))
        self.share = even if grid_is_given else min(even, MOST_A_THREAD)
        """How many values a thread may take in turn before the tree begins."""
        if self.by_line:  # one warp may take a whole row or column
            length = call.n // call.shape[-1] if call.claim.framing.per == "column" else call.shape[-1]
            self.share = max(even if grid_is_given else 0, math.ceil(length / min(self.threads, WARP)))

    def faults(self) -> Iterator[Finding]:
        atomics = self._atomics()
        yield from self._global_atomics(atomics & ~self.in_shared)
        yield from self._serial_reads()
        if not self.counts:  # a histogram's equal values have to queue for their bin
            yield from self._shared_atomics(atomics & self.in_shared)
            yield from self._chains()

    def _global_atomics(self, atomics: np.ndarray) -> Iterator[Finding]:
        events, totals = self.events, self.trace.totals
        why = (
            f"The task allows each block one{'' if self.one_value else ' for each cell'}, since atomics on a "
            "cell wait in a queue. Combine the block's values first, and let one thread send the result."
        )
        most, line = self._most(atomics, *[] if self.one_value else [events.array, events.offset])
        if most > 1:
            yield unmet(f"{most:,} global atomics from one block", why, line)
        if self.one_value and totals and totals.global_atomics > self.blocks:
            yield unmet(f"{totals.global_atomics:,} global atomics from {self.blocks:,} blocks", why)

    def _serial_reads(self) -> Iterator[Finding]:
        """A max that is spelt with a branch makes no chain, but its loop shows here."""
        events = self.events
        for index, array in enumerate(self.trace.arrays):
            reads = self._firsts(
                (events.array == index) & (events.kind == Kind.LOAD), events.thread, events.offset
            )
            if array.role == "input" or self.by_line:
                fair = self.share
            else:  # its part of the cells, or a result from each block
                fair = math.ceil(len(np.unique(events.offset[reads])) / self.threads)
                fair += self.blocks if array.space == "global" else 0
            most, line = self._most(reads, events.thread)
            # An array may hold three values for each leaf, as a variance needs.
            if most > fair + 3 * self.levels + self.warps + SPARE:
                why = f"A thread should take a few values, and leave the rest to the others. {self.height}"
                yield unmet(f"one thread reads {most:,} values in a serial loop", why, line)

    def _shared_atomics(self, atomics: np.ndarray) -> Iterator[Finding]:
        most, line = self._most(atomics, self.events.array, self.events.offset, self.events.site)
        if most > 2 * self.warps + SPARE:
            why = f"They take their turns one by one. {self.height}"
            yield unmet(f"{most:,} atomics in a row on one shared cell", why, line)

    def _chains(self) -> Iterator[Finding]:
        events, problem, totals = self.events, self.call.problem, self.trace.totals
        # Beyond plain adding, a join takes several steps, and there may be several trees.
        steps = 2 if problem and problem.operator else 6
        most = steps * (self.share + self.levels) + self.warps + SPARE
        why = f"Each waits for the one before, as in a serial loop. {self.height}"
        chains = np.zeros(len(events) + 1, np.int64)  # the last is for operands from outside
        left, right = np.maximum(events.left, -1), np.maximum(events.right, -1)
        for issue in events.issues():
            longer = np.maximum(chains[left[issue]], chains[right[issue]])
            chains[issue] = longer + (events.kind[issue] == Kind.COMBINE)
        if chains.max() > most:
            yield unmet(f"{chains.max():,} steps in a row", why, int(events.line[chains.argmax()]))
        if totals and totals.depth > 2 * most + steps * self.blocks:  # the blocks' results are joined too
            yield unmet(f"{totals.depth:,} steps in a row", why)

    def _atomics(self) -> np.ndarray:
        """A compare-and-swap that is tried again is still one atomic."""
        events, kernel = self.events, self.call.kernel
        sites = [
            each.site for each in parse(kernel.ptx, kernel.entry).instructions if "cas" in each.modifiers
        ]
        atomics, swaps = events.kind == Kind.ATOMIC, np.isin(events.site, sites)
        return (atomics & ~swaps) | self._firsts(atomics & swaps, events.thread, events.array, events.offset)

    @staticmethod
    def _firsts(chosen: np.ndarray, *columns: np.ndarray) -> np.ndarray:
        """Marks the first of each group of chosen events that agree in these columns."""
        firsts = np.zeros_like(chosen)
        firsts[np.flatnonzero(chosen)[np.unique(_groups(chosen, columns), return_index=True)[1]]] = True
        return firsts

    def _most(self, chosen: np.ndarray, *columns: np.ndarray) -> tuple[int, int]:
        """The largest number of chosen events that agree in these columns, and the line that makes most."""
        if not chosen.any():
            return 0, 0
        groups = _groups(chosen, columns)
        lines = self.events.line[chosen][groups == np.bincount(groups).argmax()]
        return len(lines), int(np.bincount(lines).argmax())


def _groups(chosen: np.ndarray, columns: tuple[np.ndarray, ...]) -> np.ndarray:
    """A number for each chosen event, which it shares with those that agree with it in these columns."""
    groups = np.zeros(chosen.sum(), np.int64)
    for column in columns:
        groups = np.unique(groups << 40 | column[chosen], return_inverse=True)[1]
    return groups
