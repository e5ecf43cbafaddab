"""Adds the markers of `core/ptx/markers.py` to C++ source, leaving every line where it is."""

import re
from collections.abc import Iterator
from functools import lru_cache
from importlib.resources import files

from tree_sitter import Node

from ...core.ptx.markers import IndexMarker, index_test, unset_value
from .syntax import children, declared, field, parse, text

_NOT_AUTOMATIC = re.compile(r"\b(__shared__|__device__|__constant__|static|extern|const|constexpr|typedef)\b")
_UNEVALUATED = ("sizeof_expression", "decltype", "alignof_expression", "template_argument_list")

Insertion = tuple[int, str]
"""A position in the source's bytes, and the text to put there."""


def prelude() -> str:
    """The definitions that marked source needs."""
    return files(__package__).joinpath("checking_build.cuh").read_text()


@lru_cache(maxsize=32)
def marked(source: str, has_host_code: bool = False) -> str:
    """With host code in the source, only functions that can run on the device are marked."""
    insertions: list[Insertion] = []
    todo = [(parse(source), False)]
    while todo:
        node, in_function = todo.pop()
        if node.type == "function_definition":
            in_function = _takes_markers(node, has_host_code)
        elif in_function and node.type == "declaration":
            insertions += _unset_values(node)
        elif in_function and node.type == "subscript_expression":
            insertions += _index_test(node, source)
        if node.type not in _UNEVALUATED:
            todo += [(child, in_function) for child in node.named_children]
    code = bytearray(source.encode())
    for position, addition in sorted(insertions, reverse=True):
        code[position:position] = addition.encode()
    return code.decode()


def _takes_markers(function: Node, has_host_code: bool) -> bool:
    head = set(re.findall(r"\w+", text(function).partition("{")[0]))
    on_device = bool(head & {"__global__", "__device__"})
    return "constexpr" not in head and (on_device or not has_host_code)


def _unset_values(declaration: Node) -> Iterator[Insertion]:
    if not declaration.parent or declaration.parent.type != "compound_statement" or declaration.has_error:
        return
    if _NOT_AUTOMATIC.search(text(declaration)):
        return
    for declarator in declaration.children_by_field_name("declarator"):
        name, forms = declared(declarator)
        plain = declarator.type in ("identifier", "array_declarator") and forms.keys() <= {"array_declarator"}
        if plain and name.isidentifier() and not _is_set_first(name, declaration):
            yield declaration.end_byte, f' REDUCTION_LAB_UNSET({name}, "{unset_value(name, "%0")}");'


def _is_set_first(name: str, declaration: Node) -> bool:
    """Whether the next statement that mentions a variable plainly sets it. That saves compiling twice."""
    statement, word = declaration.next_named_sibling, rf"\b{re.escape(name)}\b"
    while statement and not re.search(word, text(statement)):
        statement = statement.next_named_sibling
    sets = re.match(rf"(?:for\s*\(\s*)?{word}\s*=(?!=)([^;]*)", text(statement))
    return bool(sets and not re.search(word, sets[1]))


def _index_test(subscript: Node, source: str) -> Iterator[Insertion]:
    """For any index but an array's first, which cannot be too large without leaving the array."""
    row = array = field(subscript, "argument")
    axis, indices = 0, children(field(subscript, "indices"))
    while array and array.type == "subscript_expression":
        array, axis = field(array, "argument"), axis + 1
    # The address just past a row may be taken, as in &tile[y][WIDTH].
    only_address = subscript.parent and text(field(subscript.parent, "operator")) == "&"
    only_address = only_address and subscript.parent and subscript.parent.type == "pointer_expression"
    if not axis or len(indices) != 1 or only_address or subscript.has_error or "\n" in text(row):
        return
    name = re.findall(r"\w*$", text(array))[0]
    is_shared = re.search(rf"__shared__[^;]*\b{name}\b", source)
    test = index_test(IndexMarker(name, "shared" if is_shared else "global", axis), "%0", "%1")
    yield indices[0].start_byte, f'REDUCTION_LAB_INDEX(({text(row)}), "{test}")('
    yield indices[0].end_byte, ")"
