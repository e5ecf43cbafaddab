"""The tape itself: one node for each operation on data, with its operands and its value."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np

from ....core.ptx.program import Instruction
from ....core.trace.hazards import Access
from ..machine.graph import Place
from ..machine.memory import Region
from ..machine.stops import OverLimit

QUICK = 6_000_000
"""The work that an analysis of the tape gets through in about half a second.

A node counts 1, and takes 22 bytes.
"""
STEP_WORK = 700
"""A step takes as long as this many nodes."""


class Op(IntEnum):
    """What made a node."""

    CONSTANT = 0
    GARBAGE = auto()
    INPUT = auto()
    SCALAR = auto()
    """A float parameter of the kernel."""
    ADD = auto()
    SUB = auto()
    MUL = auto()
    DIV = auto()
    QUOTIENT = auto()
    """A division of integers, rounded toward zero."""
    REM = auto()
    MAX = auto()
    MIN = auto()
    NEG = auto()
    ABS = auto()
    RCP = auto()
    SQRT = auto()
    RSQRT = auto()
    EX2 = auto()
    LG2 = auto()
    SIN = auto()
    COS = auto()
    TANH = auto()
    TRUNC = auto()
    FLOOR = auto()
    CEIL = auto()
    RINT = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    NOT = auto()
    SHR = auto()
    POPC = auto()
    LT = auto()
    LE = auto()
    GT = auto()
    GE = auto()
    EQ = auto()
    NE = auto()
    SELECT = auto()
    """Its operands are the condition, the value if that holds, and the value if it does not."""
    GATHER = auto()
    """A value that was read from an address that the data chose. Its second operand is the address."""
    SCATTER = auto()
    """A value that was sent to an address that the data chose. Its second operand is the address."""
    BALLOT = auto()
    """The bits of a warp's vote. Its operand is the number of lanes that said yes."""
    PAIR = auto()
    """Two values packed into one word, the lower one first."""
    BITS = auto()
    """Bits moved within or between words."""
    OTHER = auto()


NOT_DATA = 0
"""In place of a node: the value does not depend on any input. It gets a node only when it meets one."""
GARBAGE = 1
"""The node of every value that nobody wrote."""


@dataclass(frozen=True, slots=True)
class Issue:
    """One instruction, as some threads of a batch ran it."""

    instruction: Instruction
    place: Place
    ids: np.ndarray

    def of(self, chosen: np.ndarray) -> "Issue":
        return Issue(self.instruction, self.place, self.ids[chosen])

    def access(self, position: int, action: str = "") -> Access:
        return self.place.access(int(self.ids[position]), self.instruction, action)


@dataclass(frozen=True, slots=True)
class TapeStep:
    """Neighbouring nodes that one operation made together."""

    op: Op
    nodes: slice
    issue: Issue | None
    """None for inputs and constants."""


@dataclass(frozen=True, slots=True)
class Transfer:
    """A load or a store in shared or global memory."""

    stores: bool
    issue: Issue
    region: Region
    words: np.ndarray
    size: int
    nodes: np.ndarray


class Tape:
    """Copies make no node, so a value has the same node in a register, in memory and in another lane."""

    def __init__(self, most_work: int) -> None:
        self.size, self.most_work = 0, most_work
        self.ops = np.zeros(1 << 14, np.uint8)
        self.operands = np.zeros((len(self.ops), 3), np.int32)
        self.values = np.zeros(len(self.ops))
        self.varies = np.zeros(len(self.ops), bool)
        """Whether a node depends on an array, and not on constants and scalar parameters alone."""
        self.steps: list[TapeStep] = []
        self.transfers: list[Transfer] = []
        self.shuffles: list[tuple[Issue, np.ndarray, np.ndarray]] = []
        """For each shuffle, the node that each lane offered and the one that it received."""
        self.inputs: dict[str, slice] = {}
        """The nodes of each input array that the run touched."""
        self.scalars: dict[int, str] = {}
        self.masked: list[np.ndarray] = []
        """Values that the kernel left out on purpose: it multiplied them by zero, or selected others."""
        self.steering: list[tuple[Instruction, np.ndarray]] = []
        """Conditions on the data of which only the way that each thread took was followed."""
        self.guards_memory = False
        """Whether the data decided if a thread reads or writes memory."""
        self.chooses_addresses = False
        self.eps = 0.0
        """The rounding of the coarsest float type that the data passed through."""
        self.append(Op.CONSTANT, np.zeros(1))
        self.append(Op.GARBAGE, np.zeros(1))

    @property
    def work(self) -> int:
        return self.size + STEP_WORK * len(self.steps)

    def operands_of(self, step: TapeStep) -> np.ndarray:
        """A row for each operand that the step's operation can have."""
        return self.operands[step.nodes, : 3 if step.op in (Op.SELECT, Op.OTHER) else 2].T.astype(
            np.intp, order="C"
        )

    def append(
        self, op: Op, values: np.ndarray, operands: Iterable[np.ndarray] = (), issue: Issue | None = None
    ) -> np.ndarray:
        """Add a node for each value, and return their numbers."""
        nodes = slice(self.size, self.size + len(values))
        if self.work + len(values) > self.most_work:
            raise OverLimit("The run has too many operations on data to record them all.")
        if nodes.stop > len(self.ops):
            self._grow(nodes.stop)
        self.size = nodes.stop
        self.ops[nodes], self.values[nodes] = op, values
        self.varies[nodes] = op in (Op.INPUT, Op.GARBAGE)
        for index, operand in enumerate(operands):
            self.operands[nodes, index] = operand
            self.varies[nodes] |= self.varies[operand]
        self.steps.append(TapeStep(op, nodes, issue))
        return np.arange(nodes.start, nodes.stop, dtype=np.int32)

    def _grow(self, needed: int) -> None:
        capacity = min(8 * needed, self.most_work)

        def grown(old: np.ndarray) -> np.ndarray:
            new = np.zeros((capacity, *old.shape[1:]), old.dtype)
            new[: self.size] = old[: self.size]
            return new

        self.ops, self.operands = grown(self.ops), grown(self.operands)
        self.values, self.varies = grown(self.values), grown(self.varies)

    def step_of(self, node: int) -> TapeStep:
        return self.steps[bisect_right(self.steps, node, key=lambda step: step.nodes.start) - 1]

    def access(self, node: int) -> Access:
        """The thread and the instruction that made the result of an operation."""
        step = self.step_of(node)
        assert step.issue is not None
        return step.issue.access(node - step.nodes.start)

    def input_of(self, node: int) -> tuple[str, int]:
        """The array that an input's node belongs to, and the node of its first cell."""
        return next((name, own.start) for name, own in self.inputs.items() if own.start <= node < own.stop)

    def sources(self, seeds: Iterable[np.ndarray], through: np.ndarray | None = None) -> np.ndarray:
        """A mask of the seeds and of all that goes into them. Only the nodes of `through` are opened up."""
        reached = np.zeros(self.size, bool)
        for seed in seeds:
            reached[seed] = True
        for step in reversed(self.steps):
            if step.issue:
                own = reached[step.nodes] if through is None else reached[step.nodes] & through[step.nodes]
                if own.any():
                    operands = self.operands_of(step)
                    reached[operands if own.all() else operands.compress(own, axis=1)] = True
        reached[NOT_DATA] = False
        return reached

    def made_of(self, node: int) -> np.ndarray:
        """A mask of this node and of all that it goes into."""
        made = np.zeros(self.size, bool)
        made[node] = True
        for step in self.steps:
            if step.issue and step.nodes.start > node:
                made[step.nodes] = made[self.operands_of(step)].any(axis=0)
        return made
