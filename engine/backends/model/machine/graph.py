"""Where every value came from: a node for each load, store, shuffle and addition of every thread.

Beside its bits, a register or a cell holds a *tag*: the node that made it. Walking the graph backwards from
the answer counts how often each input arrived, and shows whether a suspect value mattered.
"""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from ....core.ptx.program import Instruction
from ....core.trace.data import Kind
from ....core.trace.hazards import Access
from .memory import SOME_CONSTANT, Region

NOTHING = 0
UNSET = 1
"""The tag of a register that nothing has set."""
FIRST_LEAF = 4096
"""Tags below this are constants. From here come the inputs, and after them the nodes."""

_DETAILED_NODES = 1 << 22
ACTIONS: dict[Kind, Literal["read", "write", "atomic"]] = {
    Kind.LOAD: "read",
    Kind.STORE: "write",
    Kind.ATOMIC: "atomic",
}


class Constant(NamedTuple):
    line: int
    bits: int
    size: int
    given: bool
    """Whether it came with the launch, as a parameter or an array's contents, and not from the code."""


@dataclass(frozen=True)
class Place:
    """Where a batch of blocks stands in the run."""

    launch: int
    first_block: int
    threads: int
    barriers: np.ndarray
    """How many block barriers each of its blocks has passed."""

    def access(self, thread: int, instruction: Instruction, action: str) -> Access:
        """`thread` counts from the batch's first."""
        block, tid = divmod(thread, self.threads)
        where = self.launch, self.first_block + block, tid, instruction.line, instruction.site
        return Access(*where, action, int(self.barriers[block]), instruction.called_from)


@dataclass(frozen=True)
class Chain:
    """Nodes of one tick that feed each other, as atomics on one cell do: runs of `order`, cut at `starts`."""

    order: np.ndarray
    starts: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts, append=len(self.order))


def is_run(numbers: np.ndarray) -> bool:
    """Whether each number is one more than the number before."""
    count = len(numbers)
    return numbers.item(-1) - numbers.item(0) == count - 1 and (
        count < 3 or bool((numbers[1:] > numbers[:-1]).all())
    )


class Tick:
    """One instruction, issued once: a node for each thread in `ids`, numbered from `base`."""

    __slots__ = ("_left", "_right", "base", "bits", "chain", "counts", "ids", "instruction", "kind",
                 "offsets", "part", "place", "region")  # fmt: skip

    def __init__(
        self,
        kind: Kind,
        instruction: Instruction,
        place: Place,
        ids: np.ndarray,
        left: np.ndarray,
        right: np.ndarray | None = None,
        bits: np.ndarray | None = None,
        region: Region | None = None,
        offsets: np.ndarray | None = None,
        chain: Chain | None = None,
        counts: bool = True,
    ) -> None:
        self.kind, self.instruction, self.place, self.ids = kind, instruction, place, ids
        self._left: np.ndarray | int = left
        self._right: np.ndarray | int | None = right
        self.bits, self.region, self.offsets, self.chain = bits, region, offsets, chain
        self.base = 0
        self.counts = counts
        """False for a product with zero, which adds nothing to a sum, although garbage may get through it."""
        self.part: int | None = None
        """The `part` column of the tick's events, or None if the tick has no events."""

    @property
    def left(self) -> np.ndarray:
        """For each node, the tag of its first operand."""
        return self._run_from(self._left) if isinstance(self._left, int) else self._left

    @property
    def right(self) -> np.ndarray | None:
        return self._run_from(self._right) if isinstance(self._right, int) else self._right

    @property
    def operands(self) -> list[np.ndarray | slice]:
        """`left`, and `right` if there is one, as indices: slices where they can be, which are quicker."""
        sides = [self._left] if self._right is None else [self._left, self._right]
        return [slice(each, each + len(self.ids)) if isinstance(each, int) else each for each in sides]

    def _run_from(self, first: int) -> np.ndarray:
        return np.arange(first, first + len(self.ids), dtype=np.int32)

    def shrink(self) -> None:
        """Drop the values and addresses, and keep consecutive tags as their first one alone."""
        self.bits = self.offsets = None
        if isinstance(self._left, np.ndarray) and is_run(self._left):
            self._left = self._left.item(0)
        if isinstance(self._right, np.ndarray) and is_run(self._right):
            self._right = self._right.item(0)

    @property
    def nodes(self) -> slice:
        return slice(self.base, self.base + len(self.ids))

    def takes(self, tag: int) -> np.ndarray:
        takes = self.left == tag
        return takes if self._right is None else takes | (self.right == tag)

    def access(self, position: int) -> Access:
        return self.place.access(int(self.ids[position]), self.instruction, ACTIONS.get(self.kind, ""))


def _add_at(totals: np.ndarray, at: np.ndarray | slice, amounts: np.ndarray) -> None:
    if isinstance(at, slice):
        totals[at] += amounts
    else:
        np.add.at(totals, at.astype(np.intp), amounts)


@dataclass
class Graph:
    has_tags: ClassVar[bool] = True
    """Whether the machine carries a tag beside each value."""

    size: int = FIRST_LEAF
    ticks: list[Tick] = field(default_factory=list)
    constants: dict[Constant, int] = field(default_factory=dict)
    """The tag of each constant."""

    _thread_sets: dict[tuple[int, int], np.ndarray] = field(default_factory=dict)

    @property
    def now(self) -> int:
        """The time, which is the number of ticks so far."""
        return len(self.ticks)

    def issued_at(self, time: int) -> tuple[Instruction, Place]:
        """The tick that brought the time to `time`."""
        tick = self.ticks[time - 1]
        return tick.instruction, tick.place

    def nodes_of(self, time: int, threads: np.ndarray) -> np.ndarray | None:
        """The nodes that these threads of the grid made at that time; None if they are no longer known."""
        tick = self.ticks[time - 1]
        return tick.base + tick.ids.searchsorted(threads - tick.place.first_block * tick.place.threads)

    def follow(self, nodes: np.ndarray, garbage: bool) -> bool:
        """Be able to tell later what these nodes of the latest tick went into. False if it cannot."""
        return True

    def lost_track(self, reached: np.ndarray) -> bool:
        """Whether a value that it could not follow is among the nodes in this mask."""
        return False

    def worth_keeping(self, tags: np.ndarray) -> np.ndarray:
        """A flat copy of the tags, or of those among them that can still be asked about."""
        return tags.flatten()

    def uses_of_unset(self) -> list[np.ndarray]:
        """The nodes that are made of a register which nothing had set, tick by tick."""
        uses = ((tick, tick.takes(UNSET)) for tick in self.ticks if tick.kind != Kind.LOAD)
        return [tick.base + np.flatnonzero(own) for tick, own in uses if own.any()]

    def leaves(self, count: int) -> int:
        self.size += count
        return self.size - count

    def constant(self, line: int, bits: np.generic | np.ndarray, given: bool = False) -> int:
        constant, fresh = (
            Constant(line, int(bits), bits.itemsize, given),
            SOME_CONSTANT + 1 + len(self.constants),
        )
        if fresh >= FIRST_LEAF:
            return self.constants.get(constant, SOME_CONSTANT)
        return self.constants.setdefault(constant, fresh)

    def add(self, tick: Tick) -> np.ndarray:
        """Append a tick, and give the tags of its nodes."""
        tick.base = self.leaves(len(tick.ids))
        if self.size > _DETAILED_NODES and self.ticks:
            self._shrink(self.ticks[-1])  # not the new tick, which the watchers have yet to see
        self.ticks.append(tick)
        return np.arange(tick.base, self.size, dtype=np.int32)

    def _shrink(self, tick: Tick) -> None:
        """The same threads usually run an instruction in every batch, and their numbers are kept once."""
        tick.shrink()
        known = self._thread_sets.setdefault((tick.instruction.line, len(tick.ids)), tick.ids)
        if known is not tick.ids and np.array_equal(known, tick.ids):
            tick.ids = known

    def locate(self, node: int) -> tuple[int, int]:
        """A node's tick, by index, and its position there."""
        index = bisect_right(self.ticks, node, key=lambda tick: tick.base) - 1
        return index, node - self.ticks[index].base

    def before_shuffles(self, node: int) -> int:
        while self.ticks and node >= self.ticks[0].base:
            index, position = self.locate(node)
            if self.ticks[index].kind != Kind.SHUFFLE:
                break
            node = int(self.ticks[index].left[position])
        return node

    def access(self, node: int) -> Access:
        index, position = self.locate(node)
        return self.ticks[index].access(position)

    def weights(self, seeds: Iterable[np.ndarray], signed: bool) -> np.ndarray:
        """How many times each node goes into the seeds. If `signed`, one that is subtracted counts as -1."""
        weight = np.zeros(self.size, np.float32)
        for seed in seeds:
            np.add.at(weight, seed, np.float32(1))
        for tick in reversed(self.ticks):
            own = weight[tick.nodes]
            if not own.any() or (signed and not tick.counts):
                continue
            (left, *right), into_left = tick.operands, own
            if chain := tick.chain:
                tails = np.append(np.cumsum(own[chain.order][::-1], dtype=np.float64)[::-1], 0)
                own[chain.order] = tails[:-1] - np.repeat(tails[chain.starts + chain.lengths], chain.lengths)
                heads = chain.order[chain.starts]
                left, into_left = tick.left[heads], own[heads]
            # Only reaching matters when unsigned, and a long loop could double a weight up to infinity.
            own, into_left = (own.copy(), into_left.copy()) if signed else (np.sign(own), np.sign(into_left))
            _add_at(weight, left, into_left)
            if right:
                _add_at(weight, right[0], -own if signed and tick.instruction.opcode == "sub" else own)
        return weight

    def descendants(self, node: int | np.ndarray) -> np.ndarray:
        """Whether each node was made from this one, or from any of these."""
        made = np.zeros(self.size, bool)
        made[node] = True
        for tick in self.ticks:
            own = made.take(tick.left)
            if (right := tick.right) is not None:
                own |= made.take(right)
            if (chain := tick.chain) and own.any():
                seen = np.cumsum(own[chain.order])
                own[chain.order] = seen > np.repeat(np.append(0, seen)[chain.starts], chain.lengths)
            made[tick.nodes] |= own
        return made

    def depth(self) -> int:
        """The longest chain of arithmetic."""
        depth = np.zeros(self.size, np.int32)
        for tick in self.ticks:
            own = depth.take(tick.left)
            if (right := tick.right) is not None:
                own = np.maximum(own, depth.take(right)) + 1
            if chain := tick.chain:
                deepest = np.maximum.reduceat(own[chain.order], chain.starts) + chain.lengths - 1
                own[chain.order] = np.repeat(deepest, chain.lengths)
            depth[tick.nodes] = own
        return int(depth.max())


class Forgetful(Graph):
    """Keeps nothing, and the machine carries no tags for it. It is for trial runs, which it makes quick."""

    has_tags = False

    def add(self, tick: Tick) -> np.ndarray:
        return np.full(len(tick.ids), SOME_CONSTANT, np.int32)
