"""A kernel's name and pointer parameters: their types from its mangled name, their names from its source."""

import re
import subprocess

import numpy as np

from ....compiler.cpp.facts import declared_parameters
from ....compiler.cpp.type_names import element_type

UNKNOWN = np.dtype("V1")
_LONGEST_NAME = 60
_STATIC = re.compile(r"^__nv_static_\w+?_(?=_Z)")
"""What -rdc puts before the name of a static kernel."""


def _outermost(text: str) -> str:
    """With blanks for all that is inside brackets."""
    depth, kept = 0, ""
    for letter in text:
        depth -= letter in ">)]}"
        kept += letter if depth == 0 else "_"
        depth += letter in "<([{"
    return kept


def demangled(entry: str) -> tuple[str, list[str]]:
    """The name, without namespaces, and the parameters' types. An `extern "C"` kernel tells no types."""
    text = subprocess.run(["c++filt", _STATIC.sub("", entry)], capture_output=True, text=True).stdout.strip()
    outline = _outermost(text)
    found = re.search(r"(\w+)(<_*>)?\((_*)\)$", outline)
    if not found:
        return entry, []
    name, listed = text[found.start() : found.start(3) - 1], text[found.start(3) : -1]
    types = [listed[slice(*each.span())] for each in re.finditer("[^,]+", _outermost(listed))]
    return name if len(name) <= _LONGEST_NAME else found[1], types


def _element(pointer: str) -> np.dtype:
    """What a pointer type points to. A vector, such as `float4`, counts as its elements."""
    element = re.sub(r"\b(const|volatile|(__)?restrict(__)?)\b", "", pointer).strip()[:-1].strip()
    known = element_type(element)
    return known[0].dtype if known else UNKNOWN


def pointers(name: str, types: list[str], source: str, line: int) -> dict[int, tuple[str, np.dtype]]:
    """The name and element type of each parameter that is a pointer, by its position."""
    declared = declared_parameters(source, name.partition("<")[0], line)
    types = types or [each.element + "*" * (each.words.count("*") or int(each.is_array)) for each in declared]
    names = [each.name for each in declared] if len(declared) == len(types) else [""] * len(types)
    return {
        index: (name if name.isidentifier() else f"parameter{index + 1}", _element(kind))
        for index, (name, kind) in enumerate(zip(names, types, strict=True))
        if "*" in _outermost(kind)
    }
