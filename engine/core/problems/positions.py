"""Where a row's largest or smallest value first stands. NaN is skipped, as in max and min."""

from collections.abc import Callable

import numpy as np

from .problem import Solution


def first_of(pick: np.ufunc, rows: np.ndarray) -> Solution:
    return Solution((rows == pick.reduce(rows, axis=1, keepdims=True)).argmax(axis=1))


def best_of(pick: np.ufunc, partials: np.ndarray, data: Callable[[], np.ndarray]) -> np.ndarray:
    """Of several blocks' positions, the best. A block with no input may give any that is out of range."""
    values, places = data().reshape(-1), np.sort(partials.reshape(-1).astype(np.int64))
    inside = places[(places >= 0) & (places < values.size)]
    return inside[first_of(pick, values[None, inside]).values] if len(inside) else places[:1]
