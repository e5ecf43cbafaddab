"""The shown block as a sequence of steps: everything that a figure draws.

Every cell that can be drawn has a *slot*: its place when the strips are laid end to end.
"""

import math
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from ..core.geometry import SECTOR
from ..core.problems.reference import Number
from .operations import Operation

BANKS = 32
MADE_HERE = -2
"""In place of a value that a step read from a cell, having put it there itself."""
MANY = 1 << 40
"""In place of a count that is not known, or is larger."""


@dataclass(frozen=True)
class Indexing:
    shape: tuple[int, ...] = ()
    """Empty for an array that is indexed with one number."""
    between: str = ", "
    """What stands between two indices: `A[3, 5]`, or `As[3][5]` where C++ declares the array so."""

    def place(self, index: int) -> tuple[int, ...]:
        """A cell's index in each dimension. A cell outside the array has only its flat index."""
        if not self.shape or not 0 <= index < math.prod(self.shape):
            return (index,)
        return tuple(map(int, np.unravel_index(index, self.shape)))

    def brackets(self, index: int) -> str:
        if not self.shape:
            return f"[{index}]"
        return f"[{self.between.join(map(str, self.place(index)))}]"

    def name(self, array: str, index: int) -> str:
        """A member of an array of structs has a place for the index in its name: `s[].value`."""
        name, _, member = array.partition("[]")
        return f"{name}{self.brackets(index)}{member}"


@dataclass(frozen=True, eq=False)
class Strip:
    """A run of cells: an array, or the part of it that the block touched, or a register of each thread."""

    name: str
    """As in the kernel's source."""
    role: Literal["input", "work", "register", "output"]
    """`work` is where the tree lives: shared memory, or global cells that the block combines in place."""
    space: Literal["shared", "global", "register"]
    dtype: str
    indices: np.ndarray
    """Each cell's index in its array; for registers, its thread, plus the block's size for each turn."""
    first: int
    """The slot of its first cell."""
    length: int
    """How many cells the array really has. An index outside 0 .. length - 1 is out of bounds."""
    omitted: int = 0
    """Touched cells that are left out, since a strip has at most 2,048."""
    row_length: int = 0
    """The length of the rows in which it is drawn; 0 for a flat array."""
    per_thread: int = 1
    """For registers: how many values each thread has in it, one for each turn of a loop."""
    member: int = 0
    members: int = 1
    """For an array of structs: which of each element's cells it has, and of how many."""
    skew: int = field(default=0, kw_only=True)
    """How many bytes into a sector its array starts."""
    array: str = ""
    """Its name in the trace and its hazards, which holds through all passes."""
    indexing: Indexing = Indexing()

    def cell_name(self, slot: int) -> str:
        index = int(self.indices[slot - self.first])
        if self.role != "register":
            return self.indexing.name(self.name, index)
        turn, thread = divmod(index, self.length // self.per_thread)
        return f"thread {thread}'s {self.name}" + (f" in turn {turn}" if self.per_thread > 1 else "")

    @property
    def slots(self) -> range:
        return range(self.first, self.first + len(self.indices))

    @property
    def places(self) -> np.ndarray:
        """Each cell's place among all the cells of its array."""
        return self.indices * self.members + self.member

    @property
    def banks(self) -> np.ndarray:
        """Each shared cell's first bank, counted from the start of its array."""
        return self.places * np.dtype(self.dtype).itemsize // 4 % BANKS

    @property
    def sectors(self) -> np.ndarray:
        """Each global cell's sector, counted from the one in which its array starts."""
        return (self.skew + self.places * np.dtype(self.dtype).itemsize) // SECTOR


class Value(NamedTuple):
    """A number that some cell holds at some step."""

    number: Number | None
    """None for whatever an unwritten cell, or an absent lane, happened to give the model."""
    parts: tuple[int, ...]
    """The values it was made from, as indices into `Story.values`. Follow them to reach the inputs."""
    inputs: int
    """How many inputs went into it, each as often as it did."""
    undrawn: int
    """How many of those are in no cell at the start."""
    padding: bool
    """Whether it is a constant, the same for every thread, that stands where data might."""


@dataclass(frozen=True, eq=False)
class Moves:
    """Who combined what in one step: a row a move, an array a column. A slot of -1 is none."""

    thread: np.ndarray
    left: np.ndarray
    right: np.ndarray
    target: np.ndarray
    left_value: np.ndarray
    right_value: np.ndarray
    """What was really read, as an index into `Story.values`, or `MADE_HERE`."""
    useful: np.ndarray
    """Whether the value goes on to the block's output. In a shuffle every lane adds, and few matter."""
    kept: np.ndarray
    """Whether it goes into what the target holds after the step."""
    lost: np.ndarray
    """Whether another thread overwrote it with something else."""
    chooser: np.ndarray
    """The slot whose value picked the target, as an input picks its bin. It is no operand."""
    turn: np.ndarray
    """How many of the step's atomics on the target came first; -1 for other moves, or if that is unknown."""


@dataclass(frozen=True)
class OddRead:
    """A read that did not get what the steps before leave in its cell.

    Steps follow the program, and threads that race do not keep to that order.
    """

    kind: Literal["stale", "overwritten", "foreign", "held", "unwritten"]
    """It came before the write that it needed, or after one that it should have preceded, or after another
    block's. The last two are no race: the thread had the value in a register, or it is a GPU's garbage."""
    thread: int
    slot: int
    value: int
    writer: int = -1
    step: int = -1
    """The thread and the step of that write."""

    @property
    def raced(self) -> bool:
        return self.kind not in ("held", "unwritten")


class Action(Enum):
    """What a step does. Code asks this and `Step.stages`; `Step.name` is only for reading."""

    MOVE = auto()
    CLEAR = auto()
    COUNT = auto()
    """Adds to the cell that a value picks."""
    CARRY = auto()
    """Adds a scan's total so far to every value."""
    SWAP_AND_ADD = auto()
    MERGE = auto()
    """Makes one set of values that travel together out of two sets, or out of many inputs."""
    COMPUTE = auto()


@dataclass(frozen=True, eq=False)
class Step:
    kind: Literal["load", "combine", "shuffle", "atomic", "store"]
    action: Action
    stages: tuple[Operation, ...]
    """For `Action.COMPUTE`, its operations in order."""
    name: str
    """What it does, in a word or three."""
    stride: int | None
    line: int
    caption: str
    operation: Operation
    moves: Moves
    odd_reads: tuple[OddRead, ...]
    partial: np.ndarray
    """The slots written that have more operands than the moves show."""
    cells: np.ndarray
    """For each slot after the step, an index into `Story.values`; -1 where nothing was ever written."""
    live: np.ndarray
    """For each slot after the step, whether its value is still to be used, or is the block's output."""
    active: np.ndarray
    """The threads that work, in order."""
    barrier: Literal["block", "warp"] | None
    """What the threads wait at before the next step."""
    divergent_warps: int
    bank_conflict_ways: int
    conflicted: np.ndarray
    """The slots that had to wait for their bank."""
    shared_replays: int
    """Extra trips to shared memory that bank conflicts cost, over all warps."""
    sectors: int
    """32-byte sectors of global memory requested, over all warps."""
    barriers: int
    """Block barriers between this step and the next."""
    events: np.ndarray
    """The rows of `Trace.events` that it covers."""
    together: np.ndarray
    """The slots written with values that travel together: a row a thread, a column a member, or empty."""
    formulas: dict[int, str]
    """How a slot's value was made, where `operation` does not say: {k} is the k-th slot that it read."""
    broadcast: int
    """The slot that every thread reads, such as a row's max or a scan's carry, or -1."""
    named_bank: int | None = None
    """The bank whose conflict the caption tells of."""
    factors: tuple[Strip, ...] = ()
    """Where each thread adds up products of cells: the two strips that it takes them from."""
    phase: str = ""

    @cached_property
    def queues(self) -> dict[int, list[int]]:
        """For each slot that atomics update, the threads in the order of their turns, where that is known."""
        moves, queues = self.moves, dict[int, list[int]]()
        for row in np.argsort(moves.turn, kind="stable").tolist() if self.kind == "atomic" else ():
            queues.setdefault(int(moves.target[row]), []).append(int(moves.thread[row]))
        return queues

    @property
    def active_threads(self) -> int:
        return len(self.active)


class Phase(NamedTuple):
    name: str
    steps: range


@dataclass(frozen=True, eq=False)
class Story:
    threads: int
    strips: tuple[Strip, ...]
    """In the order input, work, register, output; there may be several of each, or none."""
    values: tuple[Value, ...]
    start: np.ndarray
    """Like `Step.cells`, before the first step."""
    steps: tuple[Step, ...]
    omitted_steps: int = 0
    """At least this many more followed, in a block that did too much to tell."""

    @cached_property
    def phases(self) -> tuple[Phase, ...]:
        """A story that does one thing, as a sum does, has none."""
        runs = groupby(range(len(self.steps)), lambda index: self.steps[index].phase)
        spans = ((name, list(indices)) for name, indices in runs if name)
        return tuple(Phase(name, range(indices[0], indices[-1] + 1)) for name, indices in spans)

    @cached_property
    def bundles(self) -> tuple[tuple[Strip, ...], ...]:
        """Strips of equal length whose k-th cells travel together, the leading one first."""
        found: list[tuple[Strip, ...]] = []
        widest = sorted((s.together for s in self.steps if s.together.size), key=lambda t: -t.shape[1])
        for together in widest:
            strips = tuple(self.strip_of(slot) for slot in together[0].tolist())
            in_line = not np.ptp(together - [strip.first for strip in strips], axis=1).any()
            apart = len(set(strips) - {strip for bundle in found for strip in bundle}) == len(strips)
            if in_line and apart and len({len(strip.indices) for strip in strips}) == 1:
                found.append(strips)
        return tuple(found)

    @cached_property
    def reduces(self) -> bool:
        """Whether threads combine their results with one another's: in a tree, by shuffles or by atomics."""
        return any(step.stride or step.kind in ("shuffle", "atomic") for step in self.steps)

    def strip_of(self, slot: int) -> Strip:
        return next(strip for strip in self.strips if slot in strip.slots)

    def numbers(self, step: int, strip: Strip) -> list[Number | None]:
        """What a strip holds after a step; step -1 is the start."""
        cells = self.start if step < 0 else self.steps[step].cells
        held = cells[strip.first : strip.slots.stop].tolist()
        return [self.values[v].number if v >= 0 else None for v in held]
