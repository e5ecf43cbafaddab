"""A sample of one launch: what a few of its blocks did, with most turns of their long loops left out."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.plan import Launch
from ...core.ptx.program import Program


class SampledArray(NamedTuple):
    """An array that the launch uses."""

    name: str
    space: str
    nbytes: int


class SampledAccess(NamedTuple):
    """The lanes of one issue that load, store or update one array."""

    issue: int
    memory: SampledArray
    threads: np.ndarray
    """32 times the number of the warp in the sample, plus the lane."""
    offsets: np.ndarray
    """In bytes."""


class Skip(NamedTuple):
    """Loop turns that were left out. They would have repeated the issues from `start` up to `end`."""

    start: int
    end: int
    repeats: np.ndarray
    """How many more times each block would have run those issues."""


@dataclass(frozen=True, eq=False)
class Sample:
    """An issue is one visit of the sampled threads to an instruction. Issues are numbered in order."""

    launch: Launch
    program: Program
    loops: dict[int, frozenset[int]]
    """The sites of each loop, by its head."""
    stands_for: np.ndarray
    """For each sampled block, how many blocks of the grid it stands for."""
    sites: np.ndarray
    """The instruction of each issue."""
    warps: np.ndarray
    """How many warps took part, with a row per issue and a column per block."""
    touches: tuple[SampledAccess, ...]
    skips: tuple[Skip, ...]
    """In the order of their ends, so a skip in an inner loop comes before one in the loop around it."""
    waits: tuple[int, ...]
    """The lines of loops that were cut short, because they wait for other threads."""
    strays: bool
    """Whether any access fell outside its array."""
    later: "Sample | None" = None
    """The same blocks once more, on the memory that they left. It is taken where a compare-and-swap makes
    the first blocks differ from later ones: once a maximum is high, few threads have to raise it."""

    @cached_property
    def repeats(self) -> np.ndarray:
        """How often each block would run each issue, with the turns that were left out."""
        repeats = np.ones(self.warps.shape)
        for skip in self.skips:
            repeats[skip.start : skip.end] *= 1 + skip.repeats
        return repeats

    @cached_property
    def executions(self) -> np.ndarray:
        """For each site, how often any warp of the whole grid runs it."""
        each = (self.warps * self.repeats) @ self.stands_for
        return np.bincount(self.sites, each, len(self.program.instructions))
