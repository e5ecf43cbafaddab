"""The number types that C++ and CUDA name, with their vectors such as `float4`."""

import re

from ...core.number_types import NAMED, TYPES, NumberType

_OTHER_NAMES = {
    "int8": ("char",),
    "uint8": ("uchar",),
    "uint16": ("ushort",),
    "int32": ("signed", "signed int"),
    "uint32": ("uint", "unsigned"),
    "int64": ("long", "longlong", "signed long", "ptrdiff_t", "ssize_t"),
    "uint64": ("unsigned long", "ulong", "ulonglong", "size_t"),
    "float16": ("half",),
    "bfloat16": ("nv_bfloat16",),
}
_SCALARS = {
    **{each.cpp: each for each in TYPES},
    **{f"{each.name}_t": each for each in TYPES},
    **{name: NAMED[dtype] for dtype, names in _OTHER_NAMES.items() for name in names},
}


def element_type(name: str) -> tuple[NumberType, int] | None:
    """The type of its numbers, and how many it holds: `float4` is four of float32."""
    name = re.sub(r"(?<=long) int$|(?<=short) int$", "", name)
    if name in _SCALARS:
        return _SCALARS[name], 1
    vector = re.fullmatch(r"(\w+?)([1-4])(_\d+a)?", name)
    return (_SCALARS[vector[1]], int(vector[2])) if vector and vector[1] in _SCALARS else None
