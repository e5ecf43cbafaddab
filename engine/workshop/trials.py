"""The inputs that an exercise is marked on, chosen so that no wrong kernel passes by luck."""

import math
from dataclasses import dataclass

import numpy as np

from ..problems import problems
from .record import Exercise
from .sources import DTYPE, Workload, cell_a_thread

ONLY_IDENTITIES = {"sum": "Nothing but zeros", "max": "Nothing but minus infinity"}
"""Among other values, a padding that is nearly the identity is rounded away or beaten. Here it shows."""
WIDEST_BLOCK = 1024


@dataclass(frozen=True, eq=False)
class Trial:
    title: str
    workload: Workload

    @property
    def launch(self) -> str:
        sizes = self.workload.geometry
        return f"n = {self.workload.n}, {sizes.blocks} × {sizes.threads} threads"


def distinct(n: int, largest_at: int) -> np.ndarray:
    """1 to n, shuffled. Sums of these, and of their quarters, are exact in float32 in any order."""
    values = np.random.default_rng(n).permutation(n - 1) + 1
    return np.insert(values, largest_at % n, n).astype(DTYPE)


def trials(exercise: Exercise) -> list[Trial]:
    """The plainest first, since the first to fail is the one that is drawn."""
    signs = np.resize([1, -1, -1], 300)
    # Where a thread takes many values, a loop of some fixed, generous length must not reach them all.
    long = 4099 if exercise.most_blocks else 75
    cases = (
        ("One full block", 8, distinct(8, -1)),
        ("A ragged last block", 8, distinct(21, -1)),
        ("All below zero", 16, distinct(11, 5) - 20),
        ("A single value", 32, distinct(1, 0) - 8),
        ("Long, and far below zero", 8, (distinct(long, 0) - long - 5) * 2.0**100),
        ("Fractions, many warps", 128, (distinct(300, 201) - 0.25) * signs),
        (ONLY_IDENTITIES[exercise.op], 8, np.full(5, problems()[exercise.op].identity())),
        ("The widest block", WIDEST_BLOCK, distinct(WIDEST_BLOCK - 3, -1)),
    )
    return [Trial(title, _workload(exercise, block, values.astype(DTYPE))) for title, block, values in cases]


def _workload(exercise: Exercise, block: int, values: np.ndarray) -> Workload:
    covering = math.ceil(values.size / block)
    grid = min(covering, exercise.most_blocks or covering)
    return Workload(values.size, cell_a_thread(grid, block), values, exercise.op, exercise.result)
