"""What a run's right answer depends on, beyond its launch, and the schedule under which it goes wrong."""

from dataclasses import dataclass

from ..problems.reference import Number


@dataclass(frozen=True)
class NotReset:
    """A `__device__` variable whose starting value the kernel uses, and which it leaves with another."""

    array: str
    cell: int | None
    """None if the variable is a single value, or several of its cells are not reset."""
    start: Number
    end: Number

    @property
    def clause(self) -> str:
        """Words that can follow "if"."""
        name = self.array if self.cell is None else f"{self.array}[{self.cell}]"
        return f"{name} is reset to {self.start:.10g} before each launch"


@dataclass(frozen=True)
class Padding:
    """A finite value that stands in for infinity in a max or a min."""

    value: Number
    line: int
    larger: bool
    """Whether it is in a max, so that the inputs must be larger than it is."""

    @property
    def clause(self) -> str:
        """Words that can follow "if"."""
        value = f"{self.value:,}" if isinstance(self.value, int) else f"{self.value:.7g}".replace("e+", "e")
        return f"the inputs are {'above' if self.larger else 'below'} {value}"


@dataclass(frozen=True)
class FailingSchedule:
    """An order of threads under which a racing kernel gives a wrong answer."""

    schedule: str
    """As `--schedule` takes it."""
    index: int | None
    """Which value of the answer is the first to be wrong, if it has several."""
    value: Number
    expected: Number
