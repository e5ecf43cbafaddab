"""The array and block sizes at which the site has each algorithm. It opens with the first that it allows."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...analysis.timings.ladder import FASTEST
from ...kernels import Algorithm
from ..layouts.parts import Settings
from .markup import setting_menu


@dataclass(frozen=True)
class Size:
    shape: int | tuple[int, ...]
    block: int

    @property
    def lengths(self) -> tuple[int, ...]:
        return self.shape if isinstance(self.shape, tuple) else (self.shape,)

    @property
    def n(self) -> str:
        return "x".join(map(str, self.lengths))

    @property
    def n_title(self) -> str:
        return " × ".join(f"{length:,}" for length in self.lengths)

    @property
    def settings(self) -> Settings:
        return {"n": self.n, "block": self.block}

    def __str__(self) -> str:
        return f"{self.n_title} values in blocks of {self.block}"


FLAT = (
    Size(128, 32),  # as the app opens
    Size(8, 8),  # as on a blackboard
    Size(16, 16),  # the figures of Harris's slides
    Size(64, 64),  # two warps, which can diverge and conflict
    Size(1000, 128),  # a ragged tail
)
CLASSIC = (
    Size(32, 32),  # one warp
    Size(128, 8),  # three passes, with every number in sight
    Size(1024, 1024),  # the largest block
    Size(20_000, 256),
)
"""For the plain reductions. The other algorithms take longer to draw, and the build has a budget."""
MILLION = Size(2**20, 256)
WITH_MILLION = ("sequential", FASTEST)
ROWS = (
    Size((4, 32), 32),
    Size((2, 8), 8),
    Size((8, 100), 64),  # a ragged row, and several values a thread
    Size((2, 256), 8),  # a row that is too long for one block
)
COMPARED = (Size(64, 64), Size(16, 16))
COMPARED_CLASSIC = Size(1024, 256)


def explored(algorithm: Algorithm) -> list[Size]:
    sizes = [*(ROWS if algorithm.per == "row" else FLAT)]
    if not algorithm.problem:
        sizes += CLASSIC
    if algorithm.name in WITH_MILLION:
        sizes.append(MILLION)
    return [size for size in sizes if size.block in algorithm.blocks]


def compared(algorithm: Algorithm) -> list[Size]:
    sizes = [*(ROWS[:2] if algorithm.per == "row" else COMPARED)]
    if not algorithm.problem:
        sizes.append(COMPARED_CLASSIC)
    return [size for size in sizes if size.block in algorithm.blocks]


def size_menus(sizes: Sequence[Size], size: Size, now: Settings) -> str:
    ordered = sorted(sizes, key=lambda each: (each.lengths[::-1], each.block))
    lengths = {each.n: each.n_title for each in ordered}
    blocks = {each.block: str(each.block) for each in ordered if each.n == size.n}
    return setting_menu("Array size", "n", lengths, now) + setting_menu("Block size", "block", blocks, now)
