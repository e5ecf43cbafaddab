"""Host code's syntax tree, by tree-sitter. Device code is the compiler's to read: see `chunks`."""

import re
from functools import cache, lru_cache

import tree_sitter_cuda
from tree_sitter import Language, Node, Parser

from .type_names import element_type

_WRAPPERS = ("reference_declarator", "parenthesized_declarator")
_LONGEST_EXPANSION = 2000
_BRACKETED = re.compile(r"(?:[-+*/%=,(\[<?:]|\breturn) ?\((?P<name>[A-Za-z_]\w*)\)(?= ?[-+*&])")


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_cuda.language()))


def parse(code: str) -> Node:
    return _parser().parse(_BRACKETED.sub(_unless_a_type, code).encode()).root_node


def _unless_a_type(found: re.Match[str]) -> str:
    """The grammar reads `(n) * 4` as a cast. Without the brackets it cannot."""
    return (
        found[0]
        if element_type(found["name"])
        else found[0].replace(f"({found['name']})", f" {found['name']} ")
    )


@lru_cache(maxsize=1024)
def expression(code: str) -> Node | None:
    root = parse(f"x = {code};")
    if root.has_error or len(code) > _LONGEST_EXPANSION:
        return None
    return field(root.named_children[0].named_children[0], "right")


def field(node: Node | None, *names: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, names)), None) if node else None


def text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def declared(node: Node) -> tuple[str, dict[str, Node]]:
    """The name in a declaration, and the declarators around it, by their kind."""
    forms = {}
    while inner := field(node, "declarator") or (
        node.type in _WRAPPERS and next(reversed(children(node)), None)
    ):
        forms[node.type] = node
        node = inner
    return text(node), {
        kind: each for kind, each in forms.items() if re.match("pointer|array|reference", kind)
    }


def parameters_of(function: Node) -> list[Node]:
    declarator = field(function, "declarator")
    while declarator and declarator.type != "function_declarator":
        declarator = field(declarator, "declarator")
    return children(field(declarator, "parameters"))
