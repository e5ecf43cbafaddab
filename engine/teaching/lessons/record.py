"""What every lesson is made of."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...core.problems import Problem, problems
from ...figures.block.cells import Overlay
from .guesses import Guess

POWERS_OF_TWO = tuple(2**k for k in range(1, 11))


@dataclass(frozen=True)
class Variant:
    """One runnable version of a lesson: the file of this name in its folder, kernel and launch together."""

    name: str
    title: str
    fixed: bool = False
    algorithm: str = ""
    """A catalogue algorithm to run, in place of a file."""
    remark: str = ""


FAULT = Variant("faulty", "The fault")
SLOW = Variant("faulty", "The slow kernel")


@dataclass(frozen=True)
class LessonSizes:
    """The sizes that a lesson opens with, and those that it offers."""

    n: int
    block: int
    blocks: tuple[int, ...] = POWERS_OF_TWO
    most: int = 2**17
    one_block: bool = False
    """The kernel is written for exactly one full block, so n is the block size."""
    also_recorded: tuple[tuple[int, int], ...] = ()
    """Other pairs of n and block whose runs on a GPU are kept."""
    tried: tuple[tuple[int, int], ...] = ()
    """Further pairs that its experiment names."""


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    complaint: str
    """What its author would post on a forum. It gives nothing away."""
    guesses: tuple[Guess, ...]
    """What the reader may predict; the run decides which comes true."""
    cause: str
    cure: str
    today: str
    """What a current GPU does with it, where old reports say otherwise."""
    experiment: str
    """A change of settings that is worth trying."""
    variants: tuple[Variant, ...]
    sizes: LessonSizes
    dtype: str = "float32"
    op: str = "sum"
    data: tuple[str, ...] = ("digits", "ones", "arange")
    """The patterns on offer; it opens with the first."""
    schedule: str = "lock-step"
    """The order in which the CPU model runs it, unless the reader picks another."""
    seeds: tuple[int, ...] = (0, 1, 2)
    """Random schedules that are worth trying."""
    topic: Literal["bug", "rounding", "speed"] = "bug"
    """A lesson on rounding or on speed has no bug: all its kernels give a right answer."""
    asks: str = "What do you predict?"
    overlay: Overlay = "values"
    """The overlay that its picture opens with."""

    @property
    def has_bug(self) -> bool:
        return self.topic == "bug"

    @property
    def problem(self) -> Problem:
        return problems()[self.op]

    @property
    def faults(self) -> tuple[Variant, ...]:
        return tuple(v for v in self.variants if not v.fixed)

    @property
    def fixes(self) -> tuple[Variant, ...]:
        return tuple(v for v in self.variants if v.fixed)

    @property
    def cuda_fix(self) -> str:
        """The first fix, in CUDA C++."""
        return self.read("fixed.cu")

    def source(self, variant: Variant) -> str:
        return self.read(f"{variant.name}.py")

    def read(self, file: str) -> str:
        """A file of the lesson's folder. Kernels are read, never imported: Numba may not be installed."""
        return (Path(__file__).parent / f"{self.name}/{file}".replace("-", "_")).read_text(encoding="utf-8")
