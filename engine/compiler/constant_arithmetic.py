"""Arithmetic on constants read from a source, bounded so that `9 ** 9 ** 9` costs nothing."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.geometry import trimmed

_BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "//": operator.floordiv,
    "%": operator.mod, "**": operator.pow, "<<": operator.lshift, ">>": operator.rshift, "&": operator.and_,
    "|": operator.or_, "^": operator.xor, "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
_BITS = 256


class Unknown(Exception):
    """The value cannot be told without running code."""


def binary(sign: str, left: Any, right: Any) -> Any:
    if not all(isinstance(x, int | float | np.number) for x in (left, right)):
        raise Unknown
    if (sign in ("**", "<<") and abs(right) > _BITS) or (isinstance(left, int) and left.bit_length() > _BITS):
        raise Unknown
    with np.errstate(all="ignore"):
        value = _BINARY[sign](left, right)
    if isinstance(value, complex) or (isinstance(value, int) and value.bit_length() > _BITS):
        raise Unknown
    return value


def known(work_out: Callable[..., Any], *args: Any) -> Any:
    """The value, or None where it cannot be told."""
    try:
        return work_out(*args)
    except (Unknown, ArithmeticError, LookupError, TypeError, ValueError, RecursionError):
        return None


def dimensions(value: Any) -> tuple[int, ...] | None:
    """A grid, block or shape without its trailing ones, if the value is one."""
    parts = list(value) if isinstance(value, tuple) else [value]
    if not 1 <= len(parts) <= 3 or not all(isinstance(p, int | np.integer) and p > 0 for p in parts):
        return None
    return trimmed([int(part) for part in parts])


def shape_of(value: Any) -> tuple[int, ...] | None:
    """An array's shape, if the value is a length or a tuple of lengths."""
    parts = value if isinstance(value, tuple) else (value,)
    if not parts or not all(isinstance(part, int | np.integer) and part > 0 for part in parts):
        return None
    return tuple(map(int, parts))
