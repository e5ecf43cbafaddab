"""The one table of number types. Ask it, not NumPy's `dtype.kind`, what a type is and what it holds."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike

with suppress(ImportError):  # it has no build for browsers, where all other types still work
    import ml_dtypes  # noqa: F401 - it gives NumPy bfloat16


@dataclass(frozen=True)
class NumberType:
    name: str
    kind: Literal["float", "signed", "unsigned", "bool"]
    size: int
    """The size of one value, in bytes."""
    precision: int
    """The number of significant bits."""
    ptx: str
    cpp: str

    @cached_property
    def dtype(self) -> np.dtype:
        """Without ml_dtypes, bfloat16 is two plain bytes, on which any arithmetic raises an error."""
        return np.dtype(self.name if self.name in np.sctypeDict else f"V{self.size}")

    @cached_property
    def code(self) -> int:
        """The type's row in `TYPES`, which is how an event records it."""
        return TYPES.index(self)

    @property
    def is_float(self) -> bool:
        return self.kind == "float"

    @property
    def eps(self) -> float:
        """The gap between 1 and the next float."""
        return 2.0 ** (1 - self.precision) if self.is_float else 0.0

    @property
    def highest(self) -> int | float:
        """The largest finite value."""
        if self.is_float:
            return (2 - self.eps) * 2.0 ** (2 ** (8 * self.size - self.precision - 1) - 1)
        return 2**self.precision - 1

    @property
    def smallest_normal(self) -> float:
        """The smallest positive float that keeps all its digits."""
        return 2.0 ** (2 - 2 ** (8 * self.size - self.precision - 1))

    @property
    def lowest(self) -> int | float:
        return {"float": -self.highest, "signed": -self.highest - 1}.get(self.kind, 0)

    def at_size(self, size: int) -> "NumberType":
        """How to read `size` bytes that came from this type. PTX's integers tell no sign: they get one."""
        if self.is_float and size > 1:
            return self if size == self.size else sized("float", size)
        return sized("signed", size)

    def from_bits(self, bits: np.ndarray | int) -> np.ndarray:
        """The values that the low bytes stand for."""
        return np.asarray(bits, np.uint64).astype(f"u{self.size}").view(self.dtype)

    def changes(self, values: np.ndarray) -> np.ndarray:
        """Which of the values this type cannot hold. A float may round them, but not to infinity."""
        with np.errstate(all="ignore"):
            held = values.astype(self.dtype, copy=False)
        return np.isinf(held) & np.isfinite(values) if self.is_float else held != values


# Saved runs hold row numbers, so a new type goes at the end.
TYPES = (
    NumberType("bool", "bool", 1, 1, "pred", "bool"),
    NumberType("int8", "signed", 1, 7, "s8", "signed char"),
    NumberType("int16", "signed", 2, 15, "s16", "short"),
    NumberType("int32", "signed", 4, 31, "s32", "int"),
    NumberType("int64", "signed", 8, 63, "s64", "long long"),
    NumberType("uint8", "unsigned", 1, 8, "u8", "unsigned char"),
    NumberType("uint16", "unsigned", 2, 16, "u16", "unsigned short"),
    NumberType("uint32", "unsigned", 4, 32, "u32", "unsigned int"),
    NumberType("uint64", "unsigned", 8, 64, "u64", "unsigned long long"),
    NumberType("float16", "float", 2, 11, "f16", "__half"),
    NumberType("float32", "float", 4, 24, "f32", "float"),
    NumberType("float64", "float", 8, 53, "f64", "double"),
    NumberType("bfloat16", "float", 2, 8, "bf16", "__nv_bfloat16"),
)
NAMED = {each.name: each for each in TYPES}
_OF_DTYPE = {each.dtype: each for each in TYPES}
IN_PTX = {each.ptx: each for each in TYPES} | {f"b{t.ptx[1:]}": t for t in TYPES if t.kind == "unsigned"}

DTYPES = ("float32", "float64", "int32", "int64")
"""The types in which the built-in algorithms work."""
HALVES = ("float16", "bfloat16")
INPUT_TYPES = (*DTYPES, *HALVES)
"""The types of data that a user can choose."""


def number_type(dtype: DTypeLike) -> NumberType:
    """The record of the type that has this name or NumPy type."""
    return _OF_DTYPE[np.dtype(dtype)]


def is_float(dtype: DTypeLike) -> bool:
    return number_type(dtype).is_float


@cache
def sized(kind: str, size: int) -> NumberType:
    """The usual type of a kind and size."""
    return next(each for each in TYPES if (each.kind, each.size) == (kind, size))
