"""CUDA C++ as the shared tree. Each declaration is parsed alone, so that one fault spoils no other."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from tree_sitter import Node as Parsed

from ..syntax.code import Code
from ..syntax.tree import NOTHING, Node
from .extract import SourceProgram
from .syntax import children, field, parse

_BAFFLING = re.compile(r"\b(__align__|alignas)\s*\([^;\n]*?\)+|[^\0-\x7f]")
"""What the grammar misreads, and letters that would part its bytes from our characters."""
_NAMES = ("identifier", "qualified_identifier", "field_identifier")
_WRAPPERS = ("template_declaration", "linkage_specification", "ERROR")
_LOOPS = ("for_statement", "while_statement", "do_statement")
_JUMPS = ("return_statement", "break_statement", "continue_statement")


def read_code(text: str, kernel: str, line: int) -> Code:
    file = SourceProgram.of(text, {}, ()).source
    code = Code(
        text, _tree(text, file.code, (chunk.span for chunk in file.chunks)), kernel, line, python=False
    )
    if not code.launches:  # amid prose, no statement starts before a launch
        loose = re.finditer(rf"\b{re.escape(kernel)}\b[^;\n]*<<<[^;]*;", file.code)
        code.launches = list(_tree(text, file.code, (found.span() for found in loose)).walk("launch"))
    return code


def _tree(text: str, code: str, spans: Iterable[tuple[int, int]]) -> Node:
    """`code` is the text with all but C++ blanked, and `spans` are its top-level declarations."""
    items: list[Node] = []
    code = _BAFFLING.sub(lambda found: " " * len(found[0]), code)
    for start, end in spans:
        items += _Reader(text, start).statements(parse(code[start:end]))
    return Node("block", (0, len(text)), text, "{", items)


class _Reader:
    def __init__(self, text: str, base: int) -> None:
        self.text, self.base = text, base

    def node(self, kind: str, of: Parsed, op: str = "", /, **parts: Any) -> Node:
        start, end = self.base + of.start_byte, self.base + of.end_byte
        return Node(kind, (start, end), self.text[start:end], op, **parts)

    def statements(self, parent: Parsed) -> Iterator[Node]:
        """Both arms of an `#if` stand in the block around it."""
        for child in parent.named_children:
            if child.type.startswith("preproc_") or child.type in _WRAPPERS:
                yield from self.statements(child)
            elif child.type.endswith(("_statement", "declaration", "function_definition")):
                yield self.statement(child)
            elif child.type == "call_expression":
                yield self.value(child)

    def body(self, node: Parsed | None) -> Node:
        if node is None:
            return NOTHING
        if node.type == "else_clause":
            return self.body(node.named_children[-1])
        if node.type == "compound_statement":
            return self.node("block", node, "{", items=self.statements(node))
        return self.node("block", node, items=[self.statement(node)])

    def statement(self, node: Parsed) -> Node:
        part, value = node.child_by_field_name, self.value
        if node.type == "compound_statement":
            return self.body(node)
        if node.type == "function_definition":
            head = part("declarator")
            while head and head.type != "function_declarator" and head.named_children:
                head = head.named_children[-1]
            given = [each for p in children(field(head, "parameters")) for each in self.declared(p)]
            name = _last_word(value(field(head, "declarator")).text)
            parts = {"type": value(part("type")), "body": self.body(part("body"))}
            return self.node("function", node, name, items=given, **parts)
        if node.type == "if_statement":
            parts = {"body": self.body(part("consequence")), "orelse": self.body(part("alternative"))}
            return self.node("if", node, test=value(part("condition")), **parts)
        if node.type in _LOOPS:
            parts = {"init": value(part("initializer")), "step": value(part("update"))}
            parts |= {"test": value(part("condition")), "body": self.body(part("body"))}
            return self.node("loop", node, node.type.partition("_")[0], **parts)
        if node.type in _JUMPS:
            result = value(next(iter(node.named_children), None))
            return self.node("jump", node, node.type.partition("_")[0], right=result)
        if node.type == "declaration":
            return self.node("simple", node, items=self.declared(node))
        if node.type == "expression_statement":
            return self.node("simple", node, items=map(value, node.named_children))
        return self.node("block", node, "{", items=self.statements(node))

    def declared(self, node: Parsed) -> Iterator[Node]:
        qualifiers = [self.value(c).text.strip("_") for c in node.children if "qualifier" in c.type]
        qualifiers += [self.value(c).text for c in node.children if c.type == "storage_class_specifier"]
        for whole in node.children_by_field_name("declarator"):
            words, inner = list(qualifiers), whole
            sizes: list[Node] = []
            while inner.type not in _NAMES and inner.named_children:
                words += {"pointer": "*", "array": "[", "reference": "&"}.get(inner.type.split("_")[0], "")
                sizes.insert(0, self.value(inner.child_by_field_name("size")))
                inner = inner.child_by_field_name("declarator") or inner.named_children[-1]
            given = self.value(whole.child_by_field_name("value"))
            parts = {"left": self.node("name", inner), "type": self.value(node.child_by_field_name("type"))}
            given = given.items[0] if given.kind == "other" and len(given.items) == 1 else given
            yield self.node("declare", whole, "=", items=sizes, words=words, right=given, **parts)

    def value(self, node: Parsed | None) -> Node:
        if node is None:
            return NOTHING
        inner = node.named_children

        def part(*names: str) -> Node:
            return self.value(field(node, *names))

        sign = part("operator").text
        match node.type:
            case "identifier" | "qualified_identifier":
                return self.node("name", node)
            case "number_literal":
                return self.node("number", node)
            case "parenthesized_expression" | "condition_clause" | "subscript_argument_list" if (
                len(inner) == 1
            ):
                return self.value(inner[0])
            case "declaration":
                return self.node("other", node, items=self.declared(node))
            case "assignment_expression" | "update_expression":
                return self.node("assign", node, sign, left=part("left", "argument"), right=part("right"))
            case "binary_expression":
                return self.node("binary", node, sign, left=part("left"), right=part("right"))
            case "pointer_expression" if sign == "*":
                return self.node("index", node, left=part("argument"))
            case "subscript_expression":
                return self.node("index", node, left=part("argument"), right=part("indices"))
            case "pointer_expression" | "unary_expression":
                return self.node("unary", node, sign, right=part("argument"))
            case "field_expression":
                return self.node("member", node, part("field").text, left=part("argument"))
            case "cast_expression":
                return self.node("cast", node, type=part("type"), right=part("value"))
            case "conditional_expression":
                parts = {"left": part("consequence"), "right": part("alternative")}
                return self.node("choice", node, test=part("condition"), **parts)
            case "call_expression":
                called, given = part("function"), part("arguments").items
                name = _last_word(called.text)
                if sizes := next((each for each in inner if each.type == "kernel_call_syntax"), None):
                    return self.node("launch", node, name, items=given, left=called, right=self.value(sizes))
                if name.endswith("_cast") and len(given) == 1 and (types := called.items[-1:]):
                    kind = (types[0].items or types)[0]
                    return self.node("cast", node, type=kind, right=given[0])
                return self.node("call", node, name, items=given, left=called)
        return self.node("other", node, items=map(self.value, inner))


def _last_word(name: str) -> str:
    """`sum` of `cg::sum<float>`."""
    return re.split(r"\W+", name.partition("<")[0].strip())[-1]
