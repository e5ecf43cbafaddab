"""A kernel's name and pointer parameters: their types from its mangled name, their names from its source."""

import re
import subprocess
from functools import lru_cache

import numpy as np
from tree_sitter import Node

from ....compiler.cpp import syntax
from ....core.number_types import TYPES

UNKNOWN = np.dtype("V1")
_ELEMENTS = {each.cpp: each.dtype for each in TYPES} | {
    name: np.dtype(code)
    for code, names in {
        "i1": ("char",),
        "u1": ("uchar",),
        "u2": ("ushort",),
        "u4": ("uint", "unsigned"),
        "i8": ("long", "longlong"),
        "u8": ("unsigned long", "ulong", "ulonglong"),
    }.items()
    for name in names
}
_LONGEST_NAME = 60
_STATIC = re.compile(r"^__nv_static_\w+?_(?=_Z)")
"""What -rdc puts before the name of a static kernel."""
_tree = lru_cache(maxsize=8)(syntax.parse)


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


def _declarations(source: str, line: int, name: str) -> list[Node]:
    """Of the parameters of the function of that name whose definition holds the line."""
    around = [_tree(source)]
    while around:
        node = around.pop()
        if node.start_point.row < line <= node.end_point.row + 1:
            head = syntax.text(syntax.field(node, "declarator"))
            if node.type == "function_definition" and re.search(rf"\b{name}\b", head):
                return [each for each in syntax.parameters_of(node) if each.type != "comment"]
            around += node.named_children
    return []


def _element(pointer: str) -> np.dtype:
    """What a pointer type points to. A vector, such as `float4`, counts as its elements."""
    element = re.sub(r"\b(const|volatile|(__)?restrict(__)?)\b", "", pointer).strip()[:-1].strip()
    return _ELEMENTS.get(element) or _ELEMENTS.get(re.sub(r"[1-4](_\d+a)?$", "", element), UNKNOWN)


def pointers(name: str, types: list[str], source: str, line: int) -> dict[int, tuple[str, np.dtype]]:
    """The name and element type of each parameter that is a pointer, by its position."""
    declarations = _declarations(source, line, re.escape(name.partition("<")[0]))
    declared = [syntax.declared(each) for each in declarations]
    types = types or [
        syntax.text(syntax.field(each, "type")) + "*" * len(forms)
        for each, (_, forms) in zip(declarations, declared, strict=True)
    ]
    names = [name for name, _ in declared] if len(declared) == len(types) else [""] * len(types)
    return {
        index: (name if name.isidentifier() else f"parameter{index + 1}", _element(kind))
        for index, (name, kind) in enumerate(zip(names, types, strict=True))
        if "*" in _outermost(kind)
    }
