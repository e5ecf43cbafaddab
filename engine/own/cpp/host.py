"""Reads `kernel<<<grid, block, bytes>>>(...)` and the constants before it. Nothing is executed."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import tree_sitter_cuda
from tree_sitter import Language, Node, Parser

from ..constant_arithmetic import Unknown, binary, dimensions, known
from ..names import count_among
from ..options import number
from ..outline import HostLaunch, Swap
from .declarations import Declared

_SIZES = {
    "char": 1, "short": 2, "int": 4, "unsigned": 4, "unsigned int": 4, "float": 4, "double": 8,
    "long long": 8, "unsigned long long": 8, "size_t": 8, "int32_t": 4, "uint32_t": 4, "int64_t": 8,
}  # fmt: skip
_FUNCTIONS: dict[str, Any] = {
    "min": min, "max": max, "ceil": math.ceil, "ceilf": math.ceil, "floor": math.floor,
    "dim3": lambda *sizes: sizes,
}  # fmt: skip


def read_launch(
    code: str, kernel: str, parameters: list[Declared], swap: Swap | None = None
) -> HostLaunch | None:
    if "<<<" not in code:
        return None
    parser = Parser(Language(tree_sitter_cuda.language()))
    nodes = list(_walk(parser.parse(code.encode()).root_node))
    calls = [node.parent for node in nodes if node.type == "kernel_call_syntax" and node.parent]
    named = {call: _text(_field(call, "function")) for call in calls}
    ours = [call for call in calls if named[call].partition("<")[0].split("::")[-1].strip() == kernel]
    if not ours:
        return None
    launch = _Host(parser, nodes, ours[0], swap).launch(parameters)
    # A switch over block sizes launches many instantiations, and the first says nothing of the user's.
    return launch if len({named[call] for call in ours}) == 1 else replace(launch, template=())


class _Host:
    """The values that names have when the launch is reached."""

    def __init__(self, parser: Parser, nodes: list[Node], call: Node, swap: Swap | None) -> None:
        self.call = call
        self.values: dict[str, Any] = {}
        self.types: dict[str, str] = {}
        self.allocated: dict[str, Any] = {}
        for node in (node for node in nodes if node.end_byte <= call.start_byte):
            name = _text(_field(node, "name", "declarator", "left", "argument"))
            value = _field(node, "value", "right", "parameters")
            if node.type in ("type_definition", "alias_declaration"):
                self.types[name] = _text(_field(node, "type"))
            elif node.type == "preproc_def" and value:
                self.types[name] = _text(value).strip()
                statement = parser.parse(f"x = {_text(value)};".encode()).root_node
                self.values[name] = self.known(
                    next(filter(None, (_field(n, "right") for n in _walk(statement))), None)
                )
            elif node.type in ("init_declarator", "function_declarator") and node.parent:
                self.values[name] = known(self.cast, _text(_field(node.parent, "type")), value)
            elif node.type == "assignment_expression" and _text(_field(node, "operator")) == "=":
                self.values[name] = self.known(value)
            elif node.type in ("assignment_expression", "update_expression", "parameter_declaration"):
                self.values[name] = None
            elif node.type == "call_expression" and _text(node).startswith("cudaMalloc"):
                pointer, size = [*(node.children[-1].named_children), None, None][:2]
                self.allocated[re.split(r"\W+", _text(pointer).rstrip(") "))[-1]] = self.known(size)
            if swap and self.values.get(name) == swap[0]:
                self.values[name] = swap[1]

    def launch(self, parameters: list[Declared]) -> HostLaunch:
        shape = next(child for child in self.call.children if child.type == "kernel_call_syntax")
        grid, block, shared = [*map(self.known, shape.named_children), 0, 0, 0][:3]
        arguments = _field(self.call, "arguments")
        passed = list(zip(parameters, arguments.named_children if arguments else [], strict=False))
        values = [(parameter.name, self.known(node)) for parameter, node in passed]
        scalars = {name: value for name, value in values if isinstance(value, int | float)}
        count = count_among([name for name, value in scalars.items() if isinstance(value, int)])
        listed = next((n for n in _walk(self.call.children[0]) if n.type == "template_argument_list"), None)
        template = [(self.known(n), _text(n)) for n in (listed.named_children if listed else [])]
        return HostLaunch(
            line=self.call.start_point.row + 1,
            grid=dimensions(grid),
            block=dimensions(block),
            shared_bytes=shared if isinstance(shared, int) and shared >= 0 else None,
            shape=dimensions(scalars[count] if count else self._largest_array(passed)),
            scalars=scalars,
            template=tuple(text if value is None else str(value) for value, text in template),
        )

    def _largest_array(self, passed: list[tuple[Declared, Node]]) -> int | None:
        """How many values it holds, if the size of every array is known."""
        counts = []
        for parameter, node in (each for each in passed if "*" in each[0].words):
            sizes = (_SIZES.get(self.types.get(word, word)) for word in parameter.words)
            counts.append(
                known(binary, "//", self.allocated.get(_text(node)), next(filter(None, sizes), None))
            )
        return max(counts) if counts and all(counts) else None

    def known(self, node: Node | None) -> Any:
        return known(self.value, node)

    def cast(self, kind: str, node: Node | None) -> Any:
        value = self.value(node)
        if kind == "dim3" or kind == "auto":
            return value
        (value,) = value if isinstance(value, tuple) else (value,)
        return float(value) if self.types.get(kind, kind) in ("float", "double") else int(value)

    def value(self, node: Node | None) -> Any:
        if node is None:
            raise Unknown
        text, parts = _text(node), node.named_children
        if self.values.get(text) is not None:
            return self.values[text]
        match node.type:
            case "number_literal" if (value := number(re.sub(r"'|[uUlL]+$", "", text))) is not None:
                return value
            case "parenthesized_expression":
                return self.value(parts[0])
            case "argument_list" | "initializer_list" | "parameter_list":
                return tuple(map(self.value, parts))
            case "unary_expression" if text.startswith("-"):
                return -self.value(parts[0])
            case "binary_expression":
                left, right, sign = (
                    self.value(parts[0]),
                    self.value(parts[1]),
                    _text(_field(node, "operator")),
                )
                whole = isinstance(left, int) and isinstance(right, int)
                return binary("//" if sign == "/" and whole else sign, left, right)
            case "conditional_expression":
                return self.value(parts[1] if self.value(parts[0]) else parts[2])
            case "cast_expression":
                return self.cast(_text(parts[0]), parts[1])
            case "sizeof_expression":
                kind = text.removeprefix("sizeof").strip("() ")
                return _SIZES[self.types.get(kind, kind)]
            case "field_expression":
                return (*(dimensions(self.value(parts[0])) or ()), 1, 1)["xyz".index(_text(parts[1]))]
            case "call_expression":
                name = re.sub(r"^std::|^static_cast<(.*)>$", r"\1", _text(parts[0]))
                if name in _SIZES:
                    return self.cast(name, parts[1])
                return _FUNCTIONS[name](*self.value(parts[1]))
        raise Unknown


def _walk(root: Node) -> Iterator[Node]:
    todo = [root]
    while todo:
        yield (node := todo.pop())
        todo += reversed(node.named_children)


def _field(node: Node, *names: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, names)), None)


def _text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""
