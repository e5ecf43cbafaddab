"""Generated inputs. A pattern is a recipe, so a gigabyte of input crosses no pipe."""

from dataclasses import dataclass, field

import numpy as np

from ..errors import InputError
from ..number_types import NumberType, number_type

PATTERNS = {
    "digits": "random digits, 0 to 9",
    "ones": "all ones",
    "arange": "0, 1, 2, ... n-1",
    "uniform": "random fractions in [0, 1)",
    "negative": "random, all below zero",
    "signed": "random, -9 to 9",
    "distinct": "no two equal, of both signs",
    "falling": "-1, -2, -3, ... -n",
    "ties": "random, 0 to 2",
    "offset": "digits, far above zero",
    "far-below": "digits, 1,000 below zero",
    "far-apart": "random hundreds, up to 59,900",
    "head-start": "2,044, then ones",
    "zeros": "all zeros",
    "large": "digits, and a few very large values",
    "close": "fractions between 0 and 0.5",
    "peak": "digits, and one value far above them",
    "letters": "the codes of a to z, 97 to 122",
    "every-bin": "whole numbers that fall in every bin",
    "every-byte": "whole numbers with every byte random",
}


NEGATIVE = ("negative", "signed", "falling", "far-below")
"""The patterns that no unsigned type can hold."""
_FRACTIONS = ("uniform", "close")
FILLING_BINS = ("every-bin", "every-byte")
_RANGES = {"digits": (0, 9), "ties": (0, 2), "negative": (-99, -1), "signed": (-9, 9), "letters": (97, 122)}
_LARGE = {1: 30, 2: 500, 4: 2**21, 8: 2**40}
_OFFSETS = {1: 100, 2: 100, 4: 10_000, 8: 10**9}
"""By a type's size: so far that a float keeps the digits, and its square loses them."""


@dataclass(frozen=True)
class Pattern:
    name: str
    seed: int = 0
    bins: int = 256
    """How many bins `every-bin` and `every-byte` fill."""
    mirrored: bool = field(default=False, kw_only=True)
    """Whether `distinct` reaches further below zero than above it."""

    def __post_init__(self) -> None:
        if self.name not in PATTERNS:
            raise InputError(f"There is no data pattern {self.name!r}. Choose from {', '.join(PATTERNS)}.")
        if not 0 <= self.seed < 2**63:
            raise InputError(f"The seed must be a whole number from 0 to 2^63 - 1, not {self.seed}.")

    def fits(self, dtype: str) -> bool:
        """Whether this type holds the values as they are meant."""
        number = number_type(dtype)
        if number.is_float:
            return self.name != "every-byte"
        return self.name not in _FRACTIONS and not (number.kind != "signed" and self.name in NEGATIVE)

    def require_fit(self, dtype: str) -> None:
        """Refuse a pattern that this type would turn into zeros."""
        if self.name in _FRACTIONS and not number_type(dtype).is_float:
            raise InputError(
                f"The pattern {self.name!r} makes fractions, which {dtype} cannot hold. "
                "Choose float32 or float64, or another pattern."
            )
        if self.name == "every-byte" and number_type(dtype).is_float:
            raise InputError(f"The pattern 'every-byte' needs a type of whole numbers, and not {dtype}.")

    def values(self, count: int, dtype: str) -> np.ndarray:
        self.require_fit(dtype)
        random = np.random.default_rng(self.seed)
        if self.name in ("zeros", "ones"):
            return np.full(count, self.name == "ones", dtype)
        if self.name == "head-start":  # just short of where a float16 stops counting
            return np.append(min(2044, number_type(dtype).highest), np.ones(count - 1, np.int8)).astype(dtype)
        if self.name == "arange":
            return np.arange(count, dtype=np.int32).astype(dtype, copy=False)
        if self.name == "falling":
            return np.maximum(-1 - np.arange(count), max(number_type(dtype).lowest, -count)).astype(dtype)
        if self.name == "uniform":
            return random.random(count, np.float64 if dtype == "float64" else np.float32).astype(
                dtype, copy=False
            )
        if self.name == "every-bin":
            return self._in_every_bin(count, number_type(dtype), random)
        if self.name == "every-byte":
            return self._in_every_bin(count * np.dtype(dtype).itemsize, number_type("uint8"), random).view(
                dtype
            )
        if self.name == "close":  # the extremes are in the middle, so that others come before and after
            values = random.uniform(0.2, 0.3, count)
            values[count // 2 - 1], values[count // 2] = 0.125, 0.375
            return values.astype(dtype)
        if self.name == "peak":  # the seed says where
            values = Pattern("digits", self.seed).values(count, dtype)
            values[self.seed % count] = min(1000, number_type(dtype).highest)
            return values
        if self.name == "large":
            return _with_large_values(Pattern("digits", self.seed).values(count, dtype), random)
        if self.name == "distinct":
            values = _distinct(random.permutation(count), number_type(dtype))
            return _mirrored(values) if self.mirrored else values
        if self.name == "far-apart":  # further than exp reaches, and within a float16
            most = int(min(599, number_type(dtype).highest // 100))
            return (100 * random.integers(most, size=count, endpoint=True)).astype(dtype)
        if self.name in ("offset", "far-below"):
            number = number_type(dtype)
            far = _OFFSETS[number.size] if self.name == "offset" else max(-1000, number.lowest)
            return (Pattern("digits", self.seed).values(count, dtype) + np.array(far, dtype)).astype(dtype)
        low, high = _RANGES[self.name]
        return random.integers(low, high, count, dtype=np.int8, endpoint=True).astype(dtype)

    def _in_every_bin(self, count: int, number: NumberType, random: np.random.Generator) -> np.ndarray:
        """Up to half of the values go through the bins from the last one down, and the next seed continues
        where they end. The others are random, since equal counts would hide two bins that are mixed up."""
        bins = min(self.bins, 2**number.precision)
        values, walking = random.integers(bins, size=count, dtype=np.int32), min(-(-count // 2), bins)
        places = random.choice(count, walking, replace=False)
        values[places] = bins - 1 - (np.arange(walking) + self.seed * walking % bins) % bins
        return values.astype(number.dtype)


def seeds_to_fill(bins: int, count: int) -> int:
    """How many consecutive seeds it takes for `count` values at a time to have been in every bin."""
    return -(-bins // -(-count // 2))


def _with_large_values(digits: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Too large for the next smaller type. Yet their total is exact in a float of the same size."""
    number = number_type(digits.dtype)
    large = min(_LARGE[number.size], 2 ** (number.precision - 2))
    values = [large - 3, large + 1, large - 5]  # the largest is neither the first nor the last
    if number.kind != "unsigned":
        values = [each for value in values for each in (value, -(value // 2))]
    places = np.sort(random.choice(len(digits), min(len(digits), len(values)), replace=False))
    digits[places] = values[: len(places)]
    return digits


def _mirrored(values: np.ndarray) -> np.ndarray:
    """With gaps before the extremes. Among consecutive numbers, the largest is also the count above zero."""
    gap = np.array(2, values.dtype)
    values = np.where(values == values.max(), values + gap, values)
    if number_type(values.dtype).kind == "unsigned":
        return values
    return -np.where(values == values.min(), values - gap, values)


def _distinct(order: np.ndarray, number: NumberType) -> np.ndarray:
    """Distinct values, if the type has enough. Their mean is about 3, so a sum differs from it and from 0."""
    if number.is_float:
        return (12 * (order + 0.37) / len(order) - 3).astype(number.dtype)
    span = min(len(order), int(number.highest) - 3)
    return (order % span + (1 if number.kind == "unsigned" else 3 - span // 2)).astype(number.dtype)
