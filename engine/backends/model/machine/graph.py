"""Where every value came from: a node for each load, store, shuffle and addition of every thread.

Beside its bits, a register or a cell holds a *tag*: the node that made it. Walking the graph backwards from
the answer counts how often each input arrived, and shows whether a suspect value mattered.
"""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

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


@dataclass(slots=True)
class Tick:
    """One instruction, issued once: a node for each thread in `ids`, numbered from `base`."""

    kind: Kind
    instruction: Instruction
    place: Place
    ids: np.ndarray
    left: np.ndarray
    right: np.ndarray | None = None
    bits: np.ndarray | None = None
    region: Region | None = None
    offsets: np.ndarray | None = None
    chain: Chain | None = None
    base: int = 0
    counts: bool = True
    """False for a product with zero, which adds nothing to a sum, although garbage may get through it."""
    part: int | None = None
    """The `part` column of the tick's events, or None if the tick has no events."""

    @property
    def nodes(self) -> slice:
        return slice(self.base, self.base + len(self.ids))

    def takes(self, tag: int) -> np.ndarray:
        return self.left == tag if self.right is None else (self.left == tag) | (self.right == tag)

    def access(self, position: int) -> Access:
        return self.place.access(int(self.ids[position]), self.instruction, ACTIONS.get(self.kind, ""))


@dataclass
class Graph:
    size: int = FIRST_LEAF
    ticks: list[Tick] = field(default_factory=list)
    constants: dict[Constant, int] = field(default_factory=dict)
    """The tag of each constant."""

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
        if self.size > _DETAILED_NODES:
            tick.bits = tick.offsets = None
        self.ticks.append(tick)
        return np.arange(tick.base, self.size)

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
            left, into_left = tick.left, own
            if chain := tick.chain:
                tails = np.append(np.cumsum(own[chain.order][::-1], dtype=np.float64)[::-1], 0)
                own[chain.order] = tails[:-1] - np.repeat(tails[chain.starts + chain.lengths], chain.lengths)
                heads = chain.order[chain.starts]
                left, into_left = left[heads], own[heads]
            # Only reaching matters when unsigned, and a long loop could double a weight up to infinity.
            own, into_left = (own.copy(), into_left.copy()) if signed else (np.sign(own), np.sign(into_left))
            np.add.at(weight, left, into_left)
            if tick.right is not None:
                np.add.at(weight, tick.right, -own if signed and tick.instruction.opcode == "sub" else own)
        return weight

    def descendants(self, node: int | np.ndarray) -> np.ndarray:
        """Whether each node was made from this one, or from any of these."""
        made = np.zeros(self.size, bool)
        made[node] = True
        for tick in self.ticks:
            own = made[tick.left] if tick.right is None else made[tick.left] | made[tick.right]
            if (chain := tick.chain) and own.any():
                seen = np.cumsum(own[chain.order])
                own[chain.order] = seen > np.repeat(np.append(0, seen)[chain.starts], chain.lengths)
            made[tick.nodes] |= own
        return made

    def depth(self) -> int:
        """The longest chain of arithmetic."""
        depth = np.zeros(self.size, np.int32)
        for tick in self.ticks:
            own = (
                depth[tick.left]
                if tick.right is None
                else np.maximum(depth[tick.left], depth[tick.right]) + 1
            )
            if chain := tick.chain:
                deepest = np.maximum.reduceat(own[chain.order], chain.starts) + chain.lengths - 1
                own[chain.order] = np.repeat(deepest, chain.lengths)
            depth[tick.nodes] = own
        return int(depth.max())


class Forgetful(Graph):
    """Keeps nothing, for a run that is too large to follow."""

    def add(self, tick: Tick) -> np.ndarray:
        tick.base = self.size
        return np.arange(self.size, self.size + len(tick.ids))
