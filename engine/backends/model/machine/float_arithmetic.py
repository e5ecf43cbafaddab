"""What each arithmetic instruction on floats computes, with its rounding, flushing and clamping."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from ....core.number_types import number_type
from . import rounding
from .operands import Decoder

Function = Callable[..., np.ndarray]


def maximum(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """NaN loses to any number and +0 beats -0."""
    return np.where((a == 0) & (b == 0), a + b, np.fmax(a, b))


def minimum(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return -maximum(-a, -b)


def flushed(a: np.ndarray) -> np.ndarray:
    held = number_type(a.dtype)
    if not held.is_float or held.size == 8:
        return a
    return np.where(np.abs(a) < held.smallest_normal, np.copysign(np.zeros_like(a), a), a)


_FLOAT: dict[str, Function] = {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide, "neg": np.negative,
    "abs": np.abs, "max": maximum, "min": minimum, "sqrt": np.sqrt, "rcp": np.reciprocal,
    "ex2": np.exp2, "lg2": np.log2, "sin": np.sin, "cos": np.cos, "tanh": np.tanh,
    "rsqrt": lambda a: 1 / np.sqrt(a),
    "copysign": lambda a, b: np.copysign(b, a),
    "fma": lambda a, b, c: a * b + c,
    "mad": lambda a, b, c: a * b + c,
}  # fmt: skip

_THROUGH_ODD: dict[str, Function] = {
    "add": rounding.odd_sum,
    "sub": lambda a, b: rounding.odd_sum(a, -b),
    "fma": lambda a, b, c: rounding.odd_sum(a * b, c),
    "mad": lambda a, b, c: rounding.odd_sum(a * b, c),
}
_EXACT: dict[str, Callable[..., Any]] = _FLOAT | {
    "rcp": lambda a: 1 / a,
    "sqrt": lambda a: Fraction(math.isqrt(int(a * 4**1200)), 2**1200),
}


def limited(decoder: Decoder, result: np.ndarray) -> np.ndarray:
    zero, highest = np.zeros_like(result), np.array(number_type(result.dtype).highest, result.dtype)
    if decoder.has("sat"):
        return np.where(result > 0, np.minimum(result, np.ones_like(result)), zero)
    result = np.where(np.signbit(result) & ~np.isnan(result), zero, result) if decoder.has("relu") else result
    return (
        np.where(np.isinf(result), np.copysign(highest, result), result)
        if decoder.has("satfinite")
        else result
    )


def _keeping_nan(pick: Function) -> Function:
    return lambda a, b: np.where(np.isnan(a) | np.isnan(b), a + b, pick(a, b))


def _approximate_quotient(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """`div.approx` is a * (1 / b), and the reciprocal of a divisor above 2^126 comes out as zero."""
    return np.where(np.abs(b) > 2.0**126, a * np.copysign(np.zeros_like(b), b), a / b)


def direction_of(decoder: Decoder) -> str:
    return next((name for name in rounding.DIRECTIONS if decoder.has(name)), "")


def _float64_operation(opcode: str, plain: Function, direction: str) -> Function:
    plain = rounding.fused if opcode in ("fma", "mad") else plain
    if not direction:
        return plain

    def directed(*values: np.ndarray) -> np.ndarray:
        near = plain(*values)
        defined = values[-1] > 0 if opcode == "sqrt" else (values[-1] != 0) | (opcode not in ("div", "rcp"))
        return rounding.by_fractions(_EXACT[opcode], near, defined, list(values), direction)

    return directed


def float_operation(decoder: Decoder, dtype: np.dtype) -> Function:
    opcode, direction, flush = decoder.instruction.opcode, direction_of(decoder), decoder.has("ftz")
    if opcode not in _FLOAT or decoder.has("xorsign"):
        decoder.refuse()
    plain = _keeping_nan(_FLOAT[opcode]) if decoder.has("NaN") else _FLOAT[opcode]
    if opcode == "div" and decoder.has("approx"):
        plain = _approximate_quotient
    if dtype.itemsize == 8:
        return _float64_operation(opcode, plain, direction)
    if dtype.itemsize == 4 and not (direction or flush or decoder.has("sat")):
        return rounding.fused_single if opcode in ("fma", "mad") else plain
    wide = _THROUGH_ODD.get(opcode, plain)

    def careful(*values: np.ndarray) -> np.ndarray:
        operands = [(flushed(v) if flush else v).astype(np.float64) for v in values]
        result = rounding.rounded(np.asarray(wide(*operands)), dtype, direction)
        return limited(decoder, flushed(result) if flush else result)

    return careful
