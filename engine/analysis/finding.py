"""One fault of a kernel or its launch, in words and with its place."""

from dataclasses import dataclass

from ..trace.hazards import Hazard, Touch


@dataclass(frozen=True)
class Finding:
    kind: str
    line: int
    headline: str
    """A few words."""
    what: str
    """What happened, to which thread and cell, and why that is wrong."""
    advice: str
    """What to change."""
    launch: int = 0
    block: int = 0
    """Where it first happens: show this block to see it."""
    threads: tuple[int, ...] = ()
    step: int | None = None
    """An index into `Story.steps`, where the shown block has that step."""
    slot: int | None = None
    """The cell, if the fault is in the shown block."""
    other_lines: tuple[int, ...] = ()
    count: int = 1
    timeline: tuple[Touch, ...] = ()
    """For a race: the two threads' accesses to the cell, in the order that the model ran them."""
    called_from: tuple[int, ...] = ()
    """The lines that called the helper in which `line` lies, innermost first."""
    hazard: Hazard | None = None
    """The instance that the words tell of. None where only the answer shows the fault."""
    hazards: tuple[Hazard, ...] = ()
    """Every instance that one change would mend."""

    @property
    def message(self) -> str:
        return f"{self.what} {self.advice}".strip()
