"""What `profile` finds out about a kernel's speed, and the sentences that say it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ..timings.results import BenchmarkCase
from . import wording
from .estimate import Estimate
from .wording import ratio_text, time_text

DONE = 1.2
"""A kernel is done if it takes at most this many times as long as the memory needs."""


class Measured(NamedTuple):
    microseconds: float
    device: str


@dataclass(frozen=True)
class BuiltIn:
    """A built-in kernel on the same problem and size."""

    case: BenchmarkCase
    source: str
    estimate: Estimate
    measured: Measured | None = None

    @property
    def name(self) -> str:
        return self.case.name


@dataclass(frozen=True)
class SpeedChange:
    """One piece of advice."""

    text: str
    microseconds: float | None = None
    """The estimate after the change. None where there is nothing to run it on."""
    settings: tuple[tuple[str, str], ...] = ()
    """For another launch: the settings of `profile` that try it."""
    example: BuiltIn | None = None

    def to_json(self, before: float) -> dict[str, Any]:
        return {
            "text": self.text,
            "estimate_us": self.microseconds and round(self.microseconds, 1),
            "gain": self.microseconds and round(before / self.microseconds, 2),
            "options": [word for name, value in self.settings for word in (f"--{name}", value)],
            "algorithm": self.example and self.example.name,
        }


class Time(NamedTuple):
    label: str
    microseconds: float
    kind: str
    """Whether it is "measured" or an "estimate"."""


@dataclass(frozen=True)
class Speed:
    launch: str
    """The size and the launch, in words."""
    settings: dict[str, str]
    """The same as `n`, `block` and `grid`."""
    estimate: Estimate
    floor_us: float
    """The estimate for a kernel that only reads the input once, and writes the output."""
    writes_much: bool
    fastest: BuiltIn | None = None
    advice: tuple[SpeedChange, ...] = ()
    measured: Measured | None = None
    notes: tuple[str, ...] = ()

    @property
    def is_too_small(self) -> bool:
        """Whether starting the kernel takes longer than its work, so that there is little to gain."""
        return self.estimate.microseconds < 2 * self.estimate.card.launch_us

    @property
    def is_done(self) -> bool:
        return not self.is_too_small and self.estimate.microseconds <= DONE * self.floor_us

    @property
    def headline(self) -> str:
        estimated = f"about {time_text(self.estimate.microseconds)} on an {wording.CARD}"
        if self.measured:
            time = time_text(self.measured.microseconds)
            return f"Measured: {time} on the {self.measured.device}. The estimate is {estimated}."
        return f"Estimate: {estimated}."

    @property
    def floor_label(self) -> str:
        return (
            "Reading the input and writing the output once" if self.writes_much else "Reading the input once"
        )

    @property
    def standing(self) -> str:
        """How far the kernel is from the best that is possible."""
        floor = self.floor_label[0].lower() + self.floor_label[1:]
        if self.is_too_small:
            return "At this size, most of the time goes into starting the kernel. Try a larger n."
        if not self.is_done:
            ratio = ratio_text(self.estimate.microseconds / self.floor_us)
            by_the_estimate = "By the estimate, it takes" if self.measured else "That is"
            return f"{by_the_estimate} {ratio} times as long as {floor}."
        return f"It is at the memory limit: {floor} takes nearly as long."

    @property
    def times(self) -> list[Time]:
        """The kernel beside its yardsticks. Measured times come first."""
        ours = f"Our fastest kernel, {self.fastest.name}" if self.fastest else ""
        found = [Time("Your kernel", self.measured.microseconds, "measured")] if self.measured else []
        if self.fastest and self.fastest.measured:
            found.append(Time(ours, self.fastest.measured.microseconds, "measured"))
        found.append(Time("Your kernel", self.estimate.microseconds, "estimate"))
        if self.fastest:
            found.append(Time(ours, self.fastest.estimate.microseconds, "estimate"))
        return [*found, Time(self.floor_label, self.floor_us, "estimate")]

    @property
    def next_limit(self) -> str:
        following = self.estimate.bounds[1]
        where = f" (line {following.line})" if following.line else ""
        return f"The next limit is {following.title.lower()}{where}, at {time_text(following.microseconds)}."

    @property
    def without_advice(self) -> str:
        """What to say in place of advice, where there is none."""
        if self.is_too_small:
            return "Nothing matters much at this size."
        return "Nothing: it is done." if self.is_done else "No change was found that moves this limit."

    def to_json(self) -> dict[str, Any]:
        estimate, fastest = self.estimate, self.fastest
        return {
            "estimate_us": round(estimate.microseconds, 1),
            "estimate_for": estimate.card.name,
            "known_error": wording.KNOWN_ERROR,
            "measured_us": self.measured and self.measured.microseconds,
            "measured_on": self.measured and self.measured.device,
            "limit": estimate.limit.limit,
            "line": estimate.limit.line,
            "why": estimate.limit.why,
            "limits": [
                {"limit": each.limit, "us": round(each.microseconds, 1), "line": each.line}
                for each in estimate.bounds
            ],
            "done": self.is_done,
            "advice": [change.to_json(estimate.microseconds) for change in self.advice],
            "memory_us": round(self.floor_us, 1),
            "fastest": fastest
            and {
                "algorithm": fastest.name,
                "estimate_us": round(fastest.estimate.microseconds, 1),
                "measured_us": fastest.measured and fastest.measured.microseconds,
            },
            "settings": self.settings,
            "notes": list(self.notes),
        }
