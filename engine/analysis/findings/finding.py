"""One fault of a kernel, a launch, a whole program or a submission, in words and with its place."""

from dataclasses import dataclass

from ...core.text import counted
from ...core.trace.hazards import DroppedInput, Hazard, Race, RepeatedInput, Touch
from ...core.trace.journal import HostCall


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
    launch: int | None = 0
    """Counted from 0. None for a fault of the host code that concerns no launch."""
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
    """Every instance that one change would fix."""
    is_tested: bool = False
    """Whether the advice is a fix that has been run. Otherwise it is only a possibility."""
    file: str = ""
    """In a whole program: the file that has `line`."""
    host: tuple[HostCall, ...] = ()
    """In a whole program: the calls of the host code that the text mentions."""

    @property
    def advice_label(self) -> str:
        return "Fix" if self.is_tested else "Something to try"

    @property
    def tally(self) -> str:
        """`count`, with what it counts."""
        if isinstance(self.hazard, Race):
            return counted(self.count, "racing access")
        return counted(
            self.count, "input" if isinstance(self.hazard, DroppedInput | RepeatedInput) else "time"
        )

    @property
    def message(self) -> str:
        return f"{self.what} {self.advice_label}: {self.advice}" if self.advice else self.what
