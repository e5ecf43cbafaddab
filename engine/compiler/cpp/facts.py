"""Reads the facts that travel with a C++ kernel, because its PTX does not hold them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from tree_sitter import Node

from ...core.ptx.kernel import Kernel
from ...core.ptx.source_facts import Control, SourceFacts
from ..array_sides import agreed, sides
from ..lines import lines_with
from .chunks import Chunk, line_of, split, tokenize, without_comments
from .declarations import Declared, parameters
from .struct_arrays import struct_arrays
from .syntax import parse

_CONTROLS = ("if_statement", "for_statement", "while_statement", "do_statement", "switch_statement")
_MANGLED_VARIABLE = re.compile(r"\.(?:shared|global|const)\s[^;(\n]*?\s(_Z[\w$]+)")
_WHOLE = r"(?:unsigned|signed|char|short|int|long|size_t|u?int\d+(?:_t)?)"
_INTEGER_CAST = re.compile(
    rf"\((?:\s*{_WHOLE}\b)+\s*\)(?!\s*(?:thread|block|grid|[*),;]))|static_cast\s*<\s*{_WHOLE}\b|\b{_WHOLE}\s*\("
    r"|\b__(?:float|double|half)2u?(?:int|ll)_|\b(?:floor|ceil|trunc|l*round|l*rint)f?\s*\("
)
_FLOAT_CAST = re.compile(
    r"(?:\(\s*float\s*\)|(?:static_cast\s*<\s*float\s*>|\b(?:__(?:float|double)2\w+))\s*\()"
    r"(?!\s*-?[\d.])"
)
_SHARED = re.compile(r"\b__shared__\b[^;{}]{0,400};")
_SIDES = re.compile(r"\b(\w+)\s*((?:\[[^\][]+\]\s*){2,3})(?=[,;])")
_CONSTANT = re.compile(
    r"#\s*define\s+(\w+)[ \t]+(.+)|\bconst(?:expr)?\b[\w ]{0,40}?(\w+)\s*=([^;,{]{1,80})[;,]"
)


def with_facts(kernel: Kernel) -> Kernel:
    words = set(re.findall(r"[A-Za-z_]\w*", kernel.source))
    names = {name: _demangled(name, words) for name in _MANGLED_VARIABLE.findall(kernel.ptx)}
    return replace(
        kernel, facts=replace(_facts(kernel.source, kernel.name.partition("<")[0]), variable_names=names)
    )


@lru_cache(maxsize=16)
def _facts(source: str, name: str) -> SourceFacts:
    tokens = tokenize(without_comments(source))[0]
    defined = (each for each in _functions(source) if each.call and each.call[0].text == name)
    heads = {tuple(parameter.name for parameter in parameters(each)) for each in defined}
    return SourceFacts(
        parameter_names=heads.pop() if len(heads) == 1 else (),
        controls=tuple(_controls(source)),
        struct_arrays=struct_arrays(tokens),
        shared_shapes=_shared_shapes(without_comments(source)),
        integer_casts=lines_with(_INTEGER_CAST, source),
        float_casts=lines_with(_FLOAT_CAST, source),
    )


def _shared_shapes(code: str) -> dict[str, tuple[int, ...]]:
    constants = {found[1] or found[3]: found[2] or found[4] for found in _CONSTANT.finditer(code)}
    declared = (each for statement in _SHARED.findall(code) for each in _SIDES.findall(statement))
    return agreed((name, sides(re.findall(r"\[(.*?)\]", text, re.S), constants)) for name, text in declared)


def declared_parameters(source: str, name: str, line: int) -> list[Declared]:
    """Of the function of that name whose definition holds the line."""
    for function in _functions(source):
        first, last = (line_of(source, position) for position in function.span)
        if function.call and function.call[0].text == name and first <= line <= last:
            return parameters(function)
    return []


@lru_cache(maxsize=8)
def _functions(source: str) -> list[Chunk]:
    return [each for each in split(tokenize(without_comments(source))[0]) if each.call and each.has_body]


def _demangled(name: str, words: set[str]) -> str:
    """A mangled name holds each identifier after its length, and the variable's own comes last."""
    tokens = {f"{len(word)}{word}": word for word in words}
    found = [
        (name.rfind(token) + len(token), len(word), word) for token, word in tokens.items() if token in name
    ]
    return max(found)[-1] if found else name


def _controls(source: str) -> Iterator[Control]:
    def lines(first: Node, last: Node) -> range:
        return range(first.start_point[0] + 1, last.end_point[0] + 2)

    def statements(arm: Node) -> list[Node]:
        inner = [child for child in arm.named_children if child.type != "comment"]
        if arm.type == "else_clause" and inner:
            return statements(inner[0])
        return inner if arm.type == "compound_statement" else [arm]

    root = parse(source)
    todo = [(root, root)]
    while todo:
        node, function = todo.pop()
        function = node if node.type == "function_definition" else function
        if node.end_point.row > node.start_point.row or not node.type.endswith("expression"):
            todo += [(child, function) for child in node.named_children]
        if node.type in _CONTROLS:
            arms = list(filter(None, map(node.child_by_field_name, ("consequence", "alternative"))))
            ends = [
                arm for arm in arms if [each.type for each in statements(arm)[-1:]] == ["return_statement"]
            ]
            yield Control(
                lines(node, node),
                lines(node, node.child_by_field_name("condition") or node),
                lines(function, function),
                node.type == "if_statement",
                tuple(lines(arm, arm) for arm in ends),
                bare=len(arms) == 1 == len(ends) and len(statements(arms[0])) == 1,
            )
