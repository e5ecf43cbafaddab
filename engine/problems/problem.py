"""What every problem is made of."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..core.number_types import number_type
from .reference import Number, Reference


@dataclass(frozen=True, eq=False)
class Solution:
    """The right answer for each line of the input."""

    values: np.ndarray
    magnitude: np.ndarray | float = 0.0
    """For each value, the sum of |term|: every addition may be off by a rounding of that."""


@dataclass(frozen=True)
class Problem:
    name: str
    """As `--op` spells it."""
    title: str
    solve: Callable[..., Solution]
    """Takes each input as a 2-D array, and answers for each of its rows."""
    inputs: int = 1
    operator: Literal["add", "max", "min"] | None = None
    """What joins two partial results. With one, every input must reach the answer exactly once."""
    plain: bool = False
    """Whether it is that operator alone, over one input, so that any tree computes it."""
    rank: int = 100
    """Its place in a menu."""

    @property
    def picks(self) -> Literal["larger", "smaller"] | None:
        """Which of two values it keeps, if it keeps one."""
        return "larger" if self.operator == "max" else "smaller" if self.operator == "min" else None

    def identity(self, dtype: str = "float64") -> Number:
        """The value that changes no result."""
        if not self.picks:
            return 0
        number = number_type(dtype)
        low, high = (-math.inf, math.inf) if number.is_float else (number.lowest, number.highest)
        return low if self.picks == "larger" else high

    def reference(self, inputs: Sequence[np.ndarray], columns: bool = False) -> Reference:
        """Of all the values; with `columns`, of each column."""
        inputs = inputs[: self.inputs]
        with np.errstate(all="ignore"):
            solution = self.solve(*(x.T if columns else x.reshape(1, -1) for x in inputs))
        values = solution.values.tolist()
        non_finite = sum(int(x.size - np.count_nonzero(np.isfinite(x))) for x in inputs)
        return Reference(
            tuple(values) if columns else values[0], float(np.max(solution.magnitude)), non_finite
        )
