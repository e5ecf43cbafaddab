"""What the checks gather over a run. A thousand instances of a fault are kept as the first, with a count."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ...plan import Plan
from ...trace.hazards import Hazard
from ..machine.batch import Batch
from ..machine.graph import Graph
from ..machine.watcher import Watcher


@dataclass(frozen=True)
class Suspect:
    """Values that are a fault only if they are used."""

    nodes: np.ndarray
    hazard: Callable[[int, int, bool], Hazard]
    """From the position of the first that is used, how many are, and whether that one reaches an output."""
    garbage: bool
    """Then a branch or an address is a use too."""


@dataclass
class Evidence:
    plan: Plan
    graph: Graph
    suspects: list[Suspect] = field(default_factory=list)
    steering: list[np.ndarray] = field(default_factory=list)
    """Values that decided a branch or an address."""
    excused: list[np.ndarray] = field(default_factory=list)
    """Values that the kernel looked at and rightly left out, such as the loser of a comparison."""
    shared_needed: int = 0
    _found: dict[tuple[object, ...], tuple[Hazard, int]] = field(default_factory=dict)

    def add(self, hazard: Hazard) -> None:
        words = (value for value in vars(hazard).values() if isinstance(value, str | bool))
        key = type(hazard), hazard.at.line, hazard.other and hazard.other.line, hazard.reach, *words
        first, count = self._found.get(key, (hazard, 0))
        self._found[key] = first, count + hazard.count

    def suspect(self, variety: type[Hazard], nodes: np.ndarray, **facts: object) -> None:
        """`facts` are the variety's fields. One that is an array has an entry a node."""
        garbage = "reaches_output" in variety.__dataclass_fields__

        def hazard(first: int, count: int, reaches_output: bool) -> Hazard:
            own: dict = {k: v[first].item() if isinstance(v, np.ndarray) else v for k, v in facts.items()}
            own |= {"reaches_output": reaches_output} if garbage else {}
            node = int(nodes[first])
            return variety(at=self.graph.access(node), count=count, time=self.graph.locate(node)[0], **own)

        if len(nodes):
            self.suspects.append(Suspect(nodes, hazard, garbage))

    def hazards(self) -> list[Hazard]:
        return [replace(hazard, count=count) for hazard, count in self._found.values()]


class Check(Watcher):
    def __init__(self, batch: Batch, evidence: Evidence) -> None:
        self.batch, self.evidence = batch, evidence

    @property
    def now(self) -> int:
        return len(self.batch.graph.ticks)
