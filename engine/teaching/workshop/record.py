"""What stops are made of. In their words, `this` is code and **this** is a new term."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from ...analysis.report import Report
from ...bench import Timed
from ...figures.block.cells import Overlay
from ...figures.block.step_scenes import View
from .quiz import Quiz

Panel = Literal["findings", "counts", "totals", "times", "rounds", "digits", "overview", "picture"]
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
        return f"the {origin.device} (a recording)" if origin.kind == "recording" else f"the {origin.device}"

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
