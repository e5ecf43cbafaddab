"""Checks on an array that a user hands over as the input."""

from typing import Any

import numpy as np

from ..errors import InputError
from ..number_types import NAMED, number_type


def as_numbers(data: Any) -> np.ndarray:
    try:
        numbers = np.atleast_1d(data)
    except (ValueError, TypeError):
        raise InputError("Your data's rows differ in length. Give rows of one length.") from None
    if numbers.dtype.name not in NAMED or not numbers.size:
        raise InputError("Your data must be a pattern's name, or an array of at least one real number.")
    return numbers


def require_count(n: str, count: int, agree: bool) -> None:
    if not agree:
        raise InputError(f"n is {n}, but your data has {count:,}. Leave n out to use it all.")


def held_as(numbers: np.ndarray, dtype: str, remedy: str) -> np.ndarray:
    """Refuses what the type would silently change, other than by rounding a float."""
    if (changed := number_type(dtype).changes(numbers)).any():
        raise InputError(f"{dtype} cannot hold the value {numbers[changed][0]} in your data. {remedy}")
    return numbers.astype(dtype, copy=False)
