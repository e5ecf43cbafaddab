"""Whether a right answer was reached by a tree: in few steps, with the work spread over a block's threads.

Every block is held to the same bounds. They are loose enough for every usual tree, and a loop over a block's
cells is far beyond them.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...analysis.findings.finding import Finding
from ...backends.model.block_work import Accesses, BlockWork
from ...core.geometry import WARP
from ...core.ptx.parser import parse
from ...core.text import counted
from ...core.trace.data import Kind, Totals
from ...own.call.call import Call
from .requirement import unmet

SPARE = 4
"""Shuffles, atomics and conversions add a few steps."""
MOST_PER_THREAD = 32
"""Where the kernel decides the grid: a thread that takes more values than this is a loop, and no leaf."""


def no_tree(work: BlockWork, totals: Totals, call: Call, grid_is_given: bool) -> Finding | None:
    return next(_Rules(work, totals, call, grid_is_given).faults(), None)


class _Rules:
    def __init__(self, work: BlockWork, totals: Totals, call: Call, grid_is_given: bool) -> None:
        assert call.claim is not None
        self.work, self.totals, self.call = work, totals, call
        self.threads, self.blocks = call.geometry.threads, call.geometry.blocks
        self.levels, self.warps = math.ceil(math.log2(self.threads)), math.ceil(self.threads / WARP)
        self.counts = bool(call.problem and call.problem.answer == "bins")
        self.one_value = call.claim.answer.kind != "vector" and not self.counts
        self.by_line = len(call.shape) > 1 and call.claim.answer.kind == "vector" and not self.counts
        self.height = f"A tree over {self.threads:,} threads has {self.levels} levels."

        even = math.ceil(call.n / (self.blocks * self.threads))
        self.share = even if grid_is_given else min(even, MOST_PER_THREAD)
        """How many values a thread may take in turn before the tree begins."""
        if self.by_line:  # one warp may take a whole row or column
            length = call.n // call.shape[-1] if call.claim.framing.per == "column" else call.shape[-1]
            self.share = max(even if grid_is_given else 0, math.ceil(length / min(self.threads, WARP)))

    def faults(self) -> Iterator[Finding]:
        for accesses in self.work.accesses():
            if accesses.region.space == "global":
                yield from self._global_atomics(accesses)
            yield from self._serial_reads(accesses)
            # A histogram's equal values have to queue for their bin.
            if accesses.region.space == "shared" and not self.counts:
                yield from self._shared_atomics(accesses)
        if self.one_value and (atomics := self.totals.global_atomics) > self.blocks:
            yield unmet(
                f"{atomics:,} global atomics from {counted(self.blocks, 'block')}", self._why_one_atomic
            )
        if not self.counts:
            yield from self._chains()

    @property
    def _why_one_atomic(self) -> str:
        return (
            f"The task allows each block one{'' if self.one_value else ' for each cell'}, since atomics on a "
            "cell wait in a queue. Combine the block's values first, and let one thread send the result."
        )

    def _global_atomics(self, each: Accesses) -> Iterator[Finding]:
        most = _largest_group(each, self._atomics(each), *[] if self.one_value else [each.offset])
        if most.size > 1:
            yield most.unmet(f"{most.size:,} global atomics from one block", self._why_one_atomic)

    def _serial_reads(self, each: Accesses) -> Iterator[Finding]:
        """A max that is written with a branch makes no chain, but its loop shows here."""
        loads = _firsts(each.kind == Kind.LOAD, each.block, each.thread, each.offset)
        for handed_over in (False, True):
            reads = loads & (each.from_another_block == handed_over)
            if (each.region.role == "input" and not handed_over) or self.by_line:
                fair = self.share
            else:  # its part of the cells that a block reads
                cells = _largest_group(each, _firsts(reads, each.block, each.offset)).size
                fair = math.ceil(cells / self.threads)
            fair += self.blocks if handed_over else 0  # a result from each block
            most = _largest_group(each, reads, each.thread)
            # An array may hold three values for each leaf, as a variance needs.
            if most.size > fair + 3 * self.levels + self.warps + SPARE:
                why = f"A thread should take a few values, and leave the rest to the others. {self.height}"
                yield most.unmet(f"one thread reads {most.size:,} values in a serial loop", why)

    def _shared_atomics(self, each: Accesses) -> Iterator[Finding]:
        most = _largest_group(each, self._atomics(each), each.offset, each.site)
        if most.size > 2 * self.warps + SPARE:
            why = f"They take their turns one by one. {self.height}"
            yield most.unmet(f"{most.size:,} atomics in a row on one shared cell", why)

    def _chains(self) -> Iterator[Finding]:
        problem, chain = self.call.problem, self.work.longest_chain()
        # Beyond plain adding, a join takes several steps, and there may be several trees.
        steps = 2 if problem and problem.operator else 6
        most = steps * (self.share + self.levels) + self.warps + SPARE
        why = f"Each waits for the one before, as in a serial loop. {self.height}"
        if chain.steps > most:
            yield replace(unmet(f"{chain.steps:,} steps in a row", why, chain.line), block=chain.block)
        if self.totals.depth > 2 * most + steps * self.blocks:  # the blocks' results are joined too
            yield unmet(f"{self.totals.depth:,} steps in a row", why)

    def _atomics(self, each: Accesses) -> np.ndarray:
        """A compare-and-swap that is tried again is still one atomic."""
        kernel = self.call.kernel
        sites = [i.site for i in parse(kernel.ptx, kernel.entry).instructions if "cas" in i.modifiers]
        atomics, swaps = each.kind == Kind.ATOMIC, np.isin(each.site, sites)
        return (atomics & ~swaps) | _firsts(atomics & swaps, each.block, each.thread, each.offset)


class _Group(NamedTuple):
    size: int = 0
    block: int = 0
    line: int = 0
    """The line that makes most of its accesses."""

    def unmet(self, headline: str, why: str) -> Finding:
        return replace(unmet(headline, why, self.line), block=self.block)


def _largest_group(each: Accesses, chosen: np.ndarray, *columns: np.ndarray) -> _Group:
    """The largest number of one block's chosen accesses that agree in these columns."""
    if not chosen.any():
        return _Group()
    groups = _groups(chosen, (each.block, *columns))
    own = np.flatnonzero(chosen)[groups == np.bincount(groups).argmax()]
    return _Group(len(own), int(each.block[own[0]]), int(np.bincount(each.line[own]).argmax()))


def _firsts(chosen: np.ndarray, *columns: np.ndarray) -> np.ndarray:
    """Marks the first of each group of chosen accesses that agree in these columns."""
    firsts = np.zeros_like(chosen)
    firsts[np.flatnonzero(chosen)[np.unique(_groups(chosen, columns), return_index=True)[1]]] = True
    return firsts


def _groups(chosen: np.ndarray, columns: tuple[np.ndarray, ...]) -> np.ndarray:
    """A number for each chosen access, which it shares with those that agree with it in these columns."""
    keys = np.zeros(chosen.sum(), np.int64)
    for column in columns:  # a launch's threads and an array's bytes fit 63 bits together
        keys = keys * (int(column.max(initial=0)) + 1) + column[chosen]
    return np.unique(keys, return_inverse=True)[1]
