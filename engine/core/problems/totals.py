"""Sums for references: exact for integers, and far more precise than a kernel's for floats."""

import math
from collections.abc import Iterator

import numpy as np

from ..number_types import number_type
from .problem import Solution
from .reference import Number

_CHUNK = 1 << 20
_FEW_ROWS = 1024


def totals(*factors: np.ndarray) -> Solution:
    """The sum along each row of one array, or of the products of two."""
    if len(factors[0]) > _FEW_ROWS:
        terms = math.prod(widened(x) for x in factors)
        return Solution(np.sum(terms, axis=1), np.abs(terms).sum(axis=1))
    add = _float_sum if number_type(factors[0].dtype).is_float else _exact_sum
    sums, magnitudes = zip(
        *(add(list(rows), len(rows) > 1) for rows in zip(*factors, strict=True)), strict=True
    )
    return Solution(np.array(sums, object), np.array(magnitudes))


def add_partials(partials: np.ndarray, data: object) -> np.ndarray:
    return totals(partials.T).values


def running_totals(rows: np.ndarray) -> Solution:
    small = not number_type(rows.dtype).is_float and np.abs(rows, dtype=np.float64).sum() < 2.0**62
    values = rows.astype(np.int64) if small else widened(rows)
    return Solution(np.cumsum(values, axis=1), np.cumsum(np.abs(values), axis=1))


def widened(values: np.ndarray) -> np.ndarray:
    """Integers as Python's, which cannot wrap."""
    return values.astype(np.float64 if number_type(values.dtype).is_float else object)


def _chunks(values: np.ndarray) -> Iterator[np.ndarray]:
    return (values[start : start + _CHUNK] for start in range(0, values.size, _CHUNK))


def _exact_sum(flat: list[np.ndarray], dot: bool) -> tuple[Number, float]:
    total, magnitude = 0, 0.0
    for part, other in zip(_chunks(flat[0]), _chunks(flat[-1]), strict=True):
        if dot:
            products = part.astype(object) * other.astype(object)
            total += products.sum()
            magnitude += float(np.abs(products).sum())
            continue
        if part.itemsize < 8:
            total += int(part.sum(dtype=np.int64))
        else:  # in halves, so that no partial sum can wrap
            total += (int((part >> 32).sum()) << 32) + int((part & 0xFFFFFFFF).sum())
        magnitude += float(np.abs(part, dtype=np.float64).sum())
    return total, magnitude


def _float_sum(flat: list[np.ndarray], dot: bool) -> tuple[Number, float]:
    flat = [x.astype(np.float32) if x.itemsize == 2 else x for x in flat]
    sums, magnitude = [], 0.0
    with np.errstate(all="ignore"):
        for part, other in zip(_chunks(flat[0]), _chunks(flat[-1]), strict=True):
            terms = part.astype(np.float64) * other if dot else part
            sums.append(terms.sum(dtype=np.float64))
            magnitude += float(np.abs(terms).sum(dtype=np.float64))
        if flat[0].size <= 1 << 16 and math.isfinite(magnitude):
            return math.fsum(terms.tolist()), magnitude
        return float(np.sum(sums, dtype=np.float64)), magnitude
