"""Float results that are rounded once, and in the direction asked for, with no type wider than float64.

A value *rounded to odd* has its last bit set if it is inexact. Rounding that again, to a narrower type, gives
what rounding the exact value would.
"""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from ....core.number_types import number_type

DIRECTIONS = ("rz", "rm", "rp")
_SPLITTER = 2.0**27 + 1


def _to_odd(near: np.ndarray, error: np.ndarray) -> np.ndarray:
    even = near.view(f"u{near.itemsize}") & 1 == 0
    onward = np.nextafter(near, np.where(error > 0, np.inf, -np.inf).astype(near.dtype))
    return np.where(even & np.isfinite(near) & (error != 0), onward, near)


def _sum_and_error(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    total = np.asarray(a + b)
    part = total - a
    return total, (a - (total - part)) + (b - part)


def odd_sum(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return _to_odd(*_sum_and_error(a, b))


def fused_single(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """a * b + c in float32. By way of float64 it rounds twice, which matters only at a halfway point."""
    product = np.multiply(a, b, dtype=np.float64)
    total = np.asarray(product + c)
    doubtful = (total.view(np.uint64) & 0x1FFFFFFF == 0x10000000) | (
        (np.abs(total) < 2.0**-126) & (total != 0)
    )
    if doubtful.any():
        total = np.where(doubtful, odd_sum(product, c.astype(np.float64)), total)
    return total.astype(np.float32)


def odd_float(a: np.ndarray) -> np.ndarray:
    """Any number as a float64."""
    if number_type(a.dtype).is_float or a.itemsize < 8:
        return a.astype(np.float64)
    return odd_sum((a >> 32 << 32).astype(np.float64), (a & 0xFFFFFFFF).astype(np.float64))


def _directed(near: np.ndarray, exact: np.ndarray, direction: str) -> np.ndarray:
    down = np.asarray(exact > 0 if direction == "rz" else direction == "rm", bool)
    wide = near.astype(np.float64).astype(exact.dtype)
    onward = np.nextafter(near, np.where(down, -np.inf, np.inf).astype(near.dtype))
    return np.where(np.where(down, wide > exact, wide < exact), onward, near)


def rounded(value: np.ndarray, dtype: np.dtype, direction: str = "") -> np.ndarray:
    """Any number as a float of this type: the nearest, if there is no direction."""
    if dtype.itemsize == 8:
        near = value.astype(dtype)
        return _directed(near, value.astype(object), direction) if direction else near
    wide = near = odd_float(value)
    if dtype.itemsize == 2:  # a cast to bfloat16 would round to float32 on its way
        single = wide.astype(np.float32)
        near = _to_odd(single, wide - single)
    return _directed(near.astype(dtype), wide, direction) if direction else near.astype(dtype)


def _nearest(exact: Fraction) -> float:
    try:
        return float(exact)
    except OverflowError:
        return np.inf if exact > 0 else -np.inf


def by_fractions(
    formula: Callable[..., Fraction],
    near: np.ndarray,
    where: np.ndarray,
    operands: list[np.ndarray],
    direction: str = "",
) -> np.ndarray:
    """`near`, with some entries worked out exactly. It is slow, and only float64 needs it."""
    near, where, *operands = (np.array(each) for each in np.broadcast_arrays(near, where, *operands))
    where &= np.isfinite(operands).all(axis=0)
    exact = np.array(
        [formula(*map(Fraction, row)) for row in zip(*(o[where] for o in operands), strict=True)], object
    )
    nearest = np.array([_nearest(each) for each in exact])
    near[where] = np.where(
        exact == 0, near[where], _directed(nearest, exact, direction) if direction else nearest
    )
    return near


def fused(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """a * b + c in float64, after Boldo and Melquiond: the product as two floats, summed through odd."""

    def halves(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        high = _SPLITTER * x - (_SPLITTER * x - x)
        return high, x - high

    product, (a1, a0), (b1, b0) = a * b, halves(a), halves(b)
    total, error = _sum_and_error(c, product)
    result = total + odd_sum(error, ((a1 * b1 - product) + a1 * b0 + a0 * b1) + a0 * b0)
    extreme = ~np.isfinite(result) | (np.abs(product) < 1e-280)
    if not extreme.any():
        return result
    plain = np.where(np.isfinite(a) & np.isfinite(b) & np.isinf(c), c, product + c)
    return by_fractions(
        lambda x, y, z: x * y + z, np.where(extreme, plain, result), extreme & (a != 0) & (b != 0), [a, b, c]
    )
