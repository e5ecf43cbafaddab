"""Bringing a version-3 document up to version 4, which lists its shared arrays of structs.

Version 3 found them in the source while drawing. This reads them the same way, so an old run looks as it did.
"""

import re
from typing import Any

from ..number_types import TYPES
from .validate import MOST_ARRAYS, MOST_SOURCE
from .version_1 import Arrays

_SIZES = {each.cpp: each.size for each in TYPES if each.size >= 4} | {"unsigned": 4, "size_t": 8}
_SIZES |= {f"{u}int{bits}_t": bits // 8 for u in ("", "u") for bits in (32, 64)}
_FIELDS = re.compile(rf"\s*({'|'.join(sorted(_SIZES, key=len, reverse=True))})\s+(\w+(?:\s*,\s*\w+)*)\s*")
_VECTOR = re.compile(r"(float|double|u?int)([234])")
_COMMENT = re.compile(r"//.*|/\*[\s\S]*?(?:\*/|\Z)")
_BODY = r"\{((?:[^{}]|\{[^{}]*\}){0,2000})\}"
_METHOD = re.compile(r"(?<![^;{}:])[^;{}:(]*\([^;{}]*\{[^{}]*\}|\b(?:public|private):")


def migrate(trace: Any, array: Arrays) -> tuple[Any, Arrays]:
    match trace:
        case {"language": "cuda", "source": str(source), "arrays": list(arrays)}:
            text = _COMMENT.sub(" ", source[:MOST_SOURCE])
            names = [str(each.get("name")) for each in arrays[:MOST_ARRAYS] if isinstance(each, dict)]
            declared = {name: _declared(text, name) for name in names}
            structs = [
                {"name": name, "field_bytes": size, "fields": list(fields)}
                for name, (size, fields) in declared.items()
                if fields
            ]
            return trace | {"struct_arrays": structs}, array
    return trace, array


def _declared(text: str, array: str) -> tuple[int, tuple[str, ...]]:
    """The size and the names of an element's fields. No names unless it is plain, with fields of one size."""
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
