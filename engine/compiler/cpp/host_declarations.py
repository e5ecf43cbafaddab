"""Declarations in C++ host code: numbers, pointers, arrays, vectors and structs."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ..host.terms import UNKNOWN, Term, apply, fixed, literal
from .host_memory import ZEROS, Memory, vector_element
from .host_objects import pointer_in
from .host_values import Expressions
from .syntax import children, declared, expression, field, text


def type_of(declaration: Node, declarator: Node | None) -> str:
    """With a `*` for each pointer, and `[]` for an array."""
    kinds = [each.type for each in _layers(declarator)]
    stars = "*" * sum("pointer" in kind for kind in kinds)
    return text(field(declaration, "type")) + stars + ("[]" if "array_declarator" in kinds else "")


def _layers(declarator: Node | None) -> Iterator[Node]:
    while declarator:
        yield declarator
        inner = field(declarator, "declarator")
        wraps = declarator.type in ("reference_declarator", "parenthesized_declarator")
        declarator = inner or (children(declarator)[-1] if wraps and children(declarator) else None)


def _sides(declarator: Node) -> list[Node | None]:
    return [field(layer, "size") for layer in _layers(declarator) if layer.type == "array_declarator"][::-1]


def define_struct(names: Expressions, name: str, node: Node) -> bool:
    """Notes its members' types, if `node` is a struct with a body."""
    body = field(node, "body")
    if not body or body.type != "field_declaration_list":
        return False
    names.structs[name] = {
        declared(declarator)[0]: type_of(member, declarator)
        for member in children(body)
        if member.type == "field_declaration"
        for declarator in member.children_by_field_name("declarator")
        if all(layer.type != "function_declarator" for layer in _layers(declarator))
    }
    return True


def declare(memory: Memory, declaration: Node, declarator: Node) -> None:
    names = memory.names
    (name, forms), kind = declared(declarator), type_of(declaration, declarator)
    given = field(declarator, "value", "parameters")
    if given and given.type == "parameter_list":  # the grammar reads `vector<int> v(n)` as a function
        given = field(expression(f"f{text(given)}"), "arguments")
    value, plain = names.value(given), names.plain(kind)
    head = text(declaration).partition("=")[0]
    if space := re.search("__(device|constant|managed)__", head):
        memory.device_variables[name] = "__constant__" in head
    if given and given.type == "string_literal" and re.fullmatch(r'"[ -\[\]-~]*"', text(given)):
        value = memory.string(text(given)[1:-1], plain, _sides(declarator))
    elif kind.endswith("[]"):
        value = _array(memory, kind[:-2], _sides(declarator), value if given else None)
    elif "reference_declarator" in forms and (place := names.place(given)) and not place.path:
        names.cells[name] = place.cell
        names.references.add(place.cell)
        return
    elif "reference_declarator" in forms:
        names.forget(given)  # through this name, an array could change unseen
    elif element := vector_element(plain):
        value = memory.container(element, value)
    elif sized := re.fullmatch(r"array\s*<(.*),(.*)>", plain):
        value = _array(memory, sized[1], [expression(sized[2])], value if given else None)
    elif value.op == "tuple" and len(value.parts) == 1 and pointer_in(value.parts[0]):
        value = value.parts[0]
    elif forms and not pointer_in(value) and not space:
        names.forget(given)
    elif plain == "dim3" and not given:
        value = literal(1)
    names.declare(name, kind, value)


def _array(memory: Memory, kind: str, sides: list[Node | None], given: Term | None) -> Term:
    """`sides` are as written, the outermost first. One that is left open follows from the initialiser."""
    items = given.parts if given and given.op == "tuple" else ()
    rows = [item.parts for item in items if item.label == "braces"]
    count = memory.names.value(sides[0]) if sides[0] else fixed(len(items) or None)
    if len(sides) > 1 and not sides[0] and not rows:
        count = UNKNOWN
    for side in sides[1:]:
        count = apply("*", count, memory.names.value(side))
    if not given or given.op != "tuple":
        contents = UNKNOWN
    elif not rows:
        contents = memory.listed(kind, count, items)
    else:
        cells = [cell for row in rows for cell in row]
        listed = memory.listed(kind, count, cells)
        is_short = apply("!=", count, fixed(len(cells)))  # each short row would be padded on its own
        contents = listed if listed is ZEROS else apply("unless", is_short, listed)
    return memory.array_of(kind, count, contents, nested=len(sides) > 1)
