"""What stops and exercises are made of. In their words, `this` is code and **this** is a new term."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from ..analysis.report import Report
from ..bench import Timed
from ..figures.block.cells import Overlay
from ..figures.block.step_scenes import View
from . import sources
from .quiz import Quiz

Panel = Literal["findings", "counts", "times", "rounds", "digits", "overview", "picture"]
"""The last two are drawn in the browser: the whole reduction, and the shown block at its end or its fault."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a stop ran and measured."""

    reports: tuple[Report, ...]
    times: dict[str, Timed]
    """By algorithm."""

    @property
    def card(self) -> str:
        """Where the times were measured, for the middle of a sentence."""
        origin = next(iter(self.times.values())).origin
        return f"the {origin.device}" + " (a recording)" * (origin.kind == "recording")

    @property
    def recorded(self) -> "Evidence":
        times = {name: replace(timed, origin=timed.origin.recorded) for name, timed in self.times.items()}
        return Evidence(tuple(report.recorded for report in self.reports), times)

    def speed_up(self, before: str, after: str) -> float:
        return self.times[before].measurement.median_us / self.times[after].measurement.median_us


@dataclass(frozen=True)
class Stop:
    name: str
    title: str
    minutes: int
    idea: str
    """What to know before predicting. It gives nothing away."""
    question: str
    runs: tuple[Callable[..., Report], ...]
    """One, or two that step together. Each takes `backend`, and the question is about the first."""
    quiz: Callable[[Evidence], Quiz]
    """The choices, the right one and the reason, from the runs: no stop stores its own answer."""
    watch: str
    """What to look for in the player."""
    takeaway: str
    panels: tuple[Panel, ...] = ()
    """What stands beside the answer, under the results."""
    titles: tuple[str, ...] = ()
    timed: Mapping[str, str] = field(default_factory=dict)
    """The algorithms whose speed it speaks of, and what it calls each."""
    overlay: Overlay = "values"
    view: View | None = None
    core: bool = False


@dataclass(frozen=True)
class Edit:
    """A change to an exercise's starter that can be run without a compiler."""

    code: str
    """Whole lines, indented as they will stand."""
    remark: str
    """Why it fails or works, for after it has run."""
    solves: bool = False
    """Marks the solution to show. The marking never looks at it."""


@dataclass(frozen=True)
class Exercise:
    name: str
    title: str
    minutes: int
    task: str
    gap: str
    """The lines of the starter that every edit replaces."""
    edits: tuple[Edit, ...]
    hints: tuple[str, ...]
    op: str = "sum"
    result: Literal["first", "partials"] = "partials"
    most_blocks: int | None = None
    """A limit on the grid, which then has fewer threads than there are values."""
    core: bool = False

    @property
    def starter(self) -> str:
        return sources.read(self.name)

    @property
    def solution(self) -> Edit:
        return next(edit for edit in self.edits if edit.solves)

    def edited(self, edit: Edit) -> str:
        return self.starter.replace(self.gap, edit.code, 1)
