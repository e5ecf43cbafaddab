"""What the checks gather over a run. A thousand instances of a fault are kept as the first, with a count."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ....core.plan import Plan
from ....core.ptx.flow import opcodes_on_data
from ....core.ptx.parser import parse
from ....core.ptx.program import Instruction
from ....core.trace.hazards import Hazard
from ..machine.batch import Batch
from ..machine.graph import Graph
from ..machine.memory import Region
from ..machine.watcher import Watcher
from .shared_need import SharedNeed


@dataclass(frozen=True)
class Suspect:
    """Values that are a fault only if they are used."""

    nodes: np.ndarray
    hazard: Callable[[int, int, bool], Hazard]
    """From the position of the first that is used, how many are, and whether that one reaches an output."""
    garbage: bool
    """Whether the values are garbage. If so, deciding a branch or an address counts as using them."""


@dataclass
class Evidence:
    plan: Plan
    graph: Graph
    suspects: list[Suspect] = field(default_factory=list)
    absorbed: list[Suspect] = field(default_factory=list)
    cancelled: list[Suspect] = field(default_factory=list)
    """Digits that were rounded away. Both are looked at only once the answer is known to be wrong."""
    inherited: list[tuple[Region, np.ndarray, np.ndarray, int]] = field(default_factory=list)
    """Reads of garbage that was there before the run, and may matter only after it: nodes, cells and size."""
    steering: list[np.ndarray] = field(default_factory=list)
    """Values that decided a branch or an address."""
    excused: list[np.ndarray] = field(default_factory=list)
    """Values that the kernel looked at and rightly left out, such as a zero in a sum."""
    beaten: list[tuple[int, np.ndarray, np.ndarray]] = field(default_factory=list)
    """In a max or a min: when, the values that lost a comparison, and those that beat them."""
    lost_to_nan: list[np.ndarray] = field(default_factory=list)
    ties: list[tuple[Instruction, np.ndarray, np.ndarray]] = field(default_factory=list)
    """In an argmax or an argmin: a comparison, and the values that it found equal."""
    unchecked: str = ""
    """Why a check for hazards could not be finished, if one could not."""
    shared_need: SharedNeed = field(default_factory=SharedNeed)
    _found: dict[tuple[object, ...], tuple[Hazard, int]] = field(default_factory=dict)

    def does_to_data(self, *opcodes: str) -> bool:
        kernels = {launch.kernel for launch in self.plan.launches}
        return any(opcodes_on_data(parse(kernel.ptx, kernel.entry)) & {*opcodes} for kernel in kernels)

    def add(self, hazard: Hazard) -> None:
        words = (value for value in vars(hazard).values() if isinstance(value, str | bool))
        key = type(hazard), hazard.at.line, hazard.other and hazard.other.line, hazard.reach, *words
        first, count = self._found.get(key, (hazard, 0))
        self._found[key] = first, count + hazard.count

    def withdraw(self, variety: type[Hazard]) -> list[Hazard]:
        """Take back the hazards of this variety, and give them."""
        return [self._found.pop(key)[0] for key in list(self._found) if key[0] is variety]

    def suspect(self, variety: type[Hazard], nodes: np.ndarray, **facts: object) -> None:
        if len(nodes):
            self.keep(self.doubt(variety, nodes, **facts))

    def note_steering(self, tags: np.ndarray) -> None:
        if len(kept := self.graph.worth_keeping(tags)):
            self.steering.append(kept)

    def keep(self, suspect: Suspect) -> None:
        if self.graph.follow(suspect.nodes, suspect.garbage):
            self.suspects.append(suspect)

    def doubt(self, variety: type[Hazard], nodes: np.ndarray, **facts: object) -> Suspect:
        """`facts` are the variety's fields. One that is an array has an entry a node."""
        garbage = "reaches_output" in variety.__dataclass_fields__

        def hazard(first: int, count: int, reaches_output: bool) -> Hazard:
            own: dict = {k: v[first].item() if isinstance(v, np.ndarray) else v for k, v in facts.items()}
            own |= {"reaches_output": reaches_output} if garbage else {}
            node = int(nodes[first])
            return variety(at=self.graph.access(node), count=count, time=self.graph.locate(node)[0], **own)

        return Suspect(nodes, hazard, garbage)

    def hazards(self) -> list[Hazard]:
        return [replace(hazard, count=count) for hazard, count in self._found.values()]


class Check(Watcher):
    def __init__(self, batch: Batch, evidence: Evidence) -> None:
        self.batch, self.evidence = batch, evidence

    @property
    def now(self) -> int:
        return self.batch.graph.now
