"""The data that a task is marked on. Its answers change with the seed, so no constant is right."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.data.patterns import NEGATIVE, PATTERNS, Pattern
from ...core.errors import InputError
from ...core.number_types import number_type

FRESH = {
    "whole": "whole numbers, the largest last",
    "mixed": "both signs, and fractions if they fit",
    "below-zero": "all below zero, the smallest last",
    "huge-negative": "far below zero",
    "identity": "nothing but the value that changes no result",
    "bins": "any of the bins",
}
KINDS = FRESH | PATTERNS
_SIGNED = (*NEGATIVE, "below-zero", "huge-negative")


@dataclass(frozen=True)
class Fresh(Pattern):
    """Small enough that no total overflows, with extremes that stand out, so that a lost one shows."""

    bins: int = 10
    start: float = 0
    """The problem's starting value, such as 0 for a sum."""

    def __post_init__(self) -> None:
        assert self.name in FRESH

    def require_fit(self, dtype: str) -> None:
        number = number_type(dtype)
        needs_float = self.name == "huge-negative" or (self.name == "identity" and math.isinf(self.start))
        if needs_float and not (number.is_float and number.size > 2):
            raise InputError(f"The data {self.name!r} needs float32 or float64, and the input is {dtype}.")
        if self.name == "bins" and self.bins - 1 > number.highest:
            raise InputError(f"The input is {dtype}, which cannot hold values up to {self.bins - 1:,}.")

    def values(self, count: int, dtype: str) -> np.ndarray:
        self.require_fit(dtype)
        random, number = np.random.default_rng(self.seed), number_type(dtype)
        if self.name == "identity":
            return np.full(count, self.start, dtype)
        if self.name == "bins":
            values = random.integers(self.bins, size=count)
            values[random.integers(count)] = self.bins - 1
            return values.astype(dtype)
        if self.name == "mixed" and number.is_float:
            return random.uniform(-3, 9, count).astype(dtype)
        values = 1 + random.permutation(max(count, 9))[:count] % 9
        values[-1] = random.integers(10, 40)
        if self.name == "mixed":
            signs = random.choice([1, 1, -1], count) if number.kind == "signed" else 1
            return random.permutation(values * signs).astype(dtype)
        factor = {"whole": 1, "below-zero": -1, "huge-negative": -(2.0**100)}[self.name]
        return (values * factor).astype(dtype)


def require_sign(data: Pattern, dtype: str) -> None:
    if number_type(dtype).kind == "unsigned" and data.name in _SIGNED:
        raise InputError(f"The input is {dtype}, which cannot hold the task's negative data.")
