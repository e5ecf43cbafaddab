"""Converts numbers to the kernel's type. A value that would change by more than rounding is refused."""

import re
from collections.abc import Callable
from decimal import Decimal

import numpy as np

from ...errors import InputError
from ...number_types import number_type

Describe = Callable[[int], str]
"""Names the value at an index, and its place, to begin a message."""

_WIDER = {"int32": "int64", "float16": "float32"} | dict.fromkeys(("int64", "float32", "bfloat16"), "float64")
_ZERO_OR_INFINITE = re.compile(r"[+-]?([0.]+(e.*)?|inf.*)", re.I)


def from_texts(texts: list[str], dtype: str, describe: Describe) -> np.ndarray:
    if number_type(dtype).is_float:
        values = np.fromiter(map(float, texts), np.float64, len(texts))
        for index in np.flatnonzero(np.isinf(values) | (values == 0)).tolist():
            if not _ZERO_OR_INFINITE.fullmatch(texts[index]):
                raise _out_of_range(describe(index), dtype)
        return values
    try:
        return np.fromiter(map(int, texts), np.int64, len(texts))
    except (ValueError, OverflowError):
        # Through Decimal, since a float would round 9007199254740993.0 and lose 1.00000000000000001.
        return np.array([_whole(Decimal(text), dtype, describe, i) for i, text in enumerate(texts)], np.int64)


def narrow(values: np.ndarray, dtype: str, describe: Describe) -> np.ndarray:
    values = values.astype(np.int8) if values.dtype.kind == "b" else values
    number = number_type(dtype)
    with np.errstate(all="ignore"):
        cast = values.astype(dtype)
        if number.is_float:
            lost = number.changes(values) | ((cast == 0) & (values != 0))
        elif values.dtype.kind == "f":
            if (broken := ~np.isfinite(values) | (values != np.trunc(values))).any():
                raise _not_whole(describe(int(broken.argmax())), dtype)
            edge = np.float64(number.lowest)
            lost = (values < edge) | (values >= -edge)
        else:
            lost = (values < number.lowest) | (values > number.highest)
    if lost.any():
        raise _out_of_range(describe(int(lost.argmax())), dtype)
    return cast


def _whole(value: Decimal, dtype: str, describe: Describe, index: int) -> int:
    if not value.is_finite() or value != value.to_integral_value():
        raise _not_whole(describe(index), dtype)
    if not -(2**63) <= value < 2**63:
        raise _out_of_range(describe(index), dtype)
    return int(value)


def _not_whole(value: str, dtype: str) -> InputError:
    return InputError(f"{value} is not a whole number, so {dtype} cannot hold it. Choose float32 or float64.")


def _out_of_range(value: str, dtype: str) -> InputError:
    if (number := number_type(dtype)).is_float:
        holds = f"magnitudes from {number.smallest_normal * number.eps:.2g} to {number.highest:.2g}"
    else:
        holds = f"{number.lowest:,} to {number.highest:,}"
    advice = f" Choose {_WIDER[dtype]}." if dtype in _WIDER else ""
    return InputError(f"{value} does not fit {dtype}, which holds {holds}.{advice}")
