"""What the host code has done to each allocation, for sentences that name its lines."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from ...backends.model.persistent.heap import Allocation
from ...core.text import counted
from ...core.trace.journal import HostCall


@dataclass
class History:
    made: HostCall
    name: str = ""
    launches_before: int = 0
    freed: HostCall | None = None
    writers: dict[HostCall, tuple[str, int]] = field(default_factory=dict)
    """Each with its verb and its latest count of bytes; the last to write comes last."""
    changes: int = 0
    """How many calls and launches have written to it."""
    results: np.ndarray | None = None
    """If a launch was the last to write: whether it wrote each cell."""

    def wrote(self, call: HostCall, verb: str, nbytes: int, results: np.ndarray | None = None) -> None:
        self.changes, self.results = self.changes + 1, results
        self.writers.pop(call, None)
        self.writers[call] = verb, nbytes

    def label(self, beside: str) -> str:
        return self.name or f"the memory from {self.made.place(beside)}"

    def allotted(self, nbytes: int, beside: str) -> str:
        """A sentence on how much room there is, in lower case."""
        return f"{self.made.place(beside)} allocated {counted(nbytes, 'byte')}."


class Histories(WeakKeyDictionary[Allocation, History]):
    """An allocation that the heap has forgotten takes its history with it."""
