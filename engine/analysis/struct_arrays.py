"""Shared arrays of structs. PTX has only their bytes, so the source says what an element holds."""

import re
from functools import lru_cache

import numpy as np

from ..core.number_types import TYPES
from ..core.trace.data import Trace
from ..core.trace.hazards import DroppedInput, Hazard, OutOfBounds

_SIZES = {each.cpp: each.size for each in TYPES if each.size >= 4} | {"unsigned": 4, "size_t": 8}
_SIZES |= {f"{u}int{bits}_t": bits // 8 for u in ("", "u") for bits in (32, 64)}
_FIELDS = re.compile(rf"\s*({'|'.join(sorted(_SIZES, key=len, reverse=True))})\s+(\w+(?:\s*,\s*\w+)*)\s*")
_VECTOR = re.compile(r"(float|double|u?int)([234])")
_COMMENT = re.compile(r"//.*|/\*[\s\S]*?(?:\*/|\Z)")
_BODY = r"\{((?:[^{}]|\{[^{}]*\}){0,2000})\}"
_METHOD = re.compile(r"(?<![^;{}:])[^;{}:(]*\([^;{}]*\{[^{}]*\}|\b(?:public|private):")


def members_of(trace: Trace, array: str) -> list[str]:
    """Names such as `s[].value`, if the array's cells are those of structs in turn; or else its own name."""
    size, fields = _declared(trace.source, array) if trace.language == "cuda" else (0, ())
    events, places = trace.events, [i for i, each in enumerate(trace.arrays) if each.name == array]
    if not fields or (events.size[np.isin(events.array, places)] != size).any():
        return [array]
    return [f"{array}[].{field}" for field in fields]


def element_bytes(trace: Trace, hazard: OutOfBounds) -> int:
    size, fields = _declared(trace.source, hazard.array)
    return size * len(fields) if members_of(trace, hazard.array)[1:] else hazard.cell_bytes


def located(trace: Trace, hazard: Hazard) -> tuple[str, int]:
    """The member and the element where it happens. A dropped input is where it was left."""
    array, cell = hazard.array, hazard.cell
    if isinstance(hazard, DroppedInput) and hazard.home:
        array, cell = hazard.home, hazard.home_cell
    members = members_of(trace, array)
    if isinstance(hazard, OutOfBounds):  # which counts in whole accesses
        cell = cell * hazard.cell_bytes * len(members) // element_bytes(trace, hazard)
    return members[cell % len(members)], cell // len(members)


@lru_cache(maxsize=64)
def _declared(source: str, array: str) -> tuple[int, tuple[str, ...]]:
    """The size and the names of an element's fields. No names unless it is plain, with fields of one size."""
    text = _COMMENT.sub(" ", source)
    types = set(re.findall(rf"\b__shared__\s[^;{{}}=]{{0,80}}?\b(\w+)\s+{re.escape(array)}\s*\[", text))
    if len(types) != 1:
        return 0, ()
    if vector := _VECTOR.fullmatch(name := types.pop()):
        return _SIZES.get(vector[1], 4), tuple("xyzw"[: int(vector[2])])
    head = r"\bstruct\s*(?:(?:__align__|alignas)\s*\((\w+)\)\s*)?"
    found = re.findall(rf"{head}{name}\s*{_BODY}", text) or re.findall(
        rf"\btypedef\s+{head}\w*\s*{_BODY}\s*{name}\s*;", text
    )
    if len(found) != 1:
        return 0, ()
    alignment, body = found[0]
    lines = [_FIELDS.fullmatch(line) for line in _METHOD.sub("", body).split(";") if line.strip()]
    sizes = {_SIZES[line[1]] if line else 0 for line in lines}
    fields = tuple(field.strip() for line in lines if line for field in line[2].split(","))
    size = sizes.pop() if len(sizes) == 1 else 0
    unpadded = not alignment or alignment in [str(each) for each in (size, size * len(fields))]
    return (size, fields) if size and unpadded else (0, ())
