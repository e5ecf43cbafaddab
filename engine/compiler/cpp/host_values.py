"""C++ host expressions as terms, with the variables, macros and types that they refer to."""

import math
import re
from collections import ChainMap
from collections.abc import Callable

from tree_sitter import Node

from ...core.number_types import NAMED, TYPES
from ..arguments import number
from ..constant_arithmetic import Unknown
from ..host.terms import FUNCTIONS, ITEMSIZE, MOST_STEPS, UNKNOWN, Term, apply, fixed, literal, named
from .syntax import children, expression, field, text

_SIZES = {
    **{each.cpp: each.size for each in TYPES},
    **{f"{each.name}_t": each.size for each in TYPES},
    "char": 1, "half": 2, "nv_bfloat16": 2, "unsigned": 4, "uint": 4, "size_t": 8, "long long int": 8,
    "half2": 4, "__half2": 4, "__nv_bfloat162": 4, "long": 8, "unsigned long": 8,
    **{f"{kind}{width}": size * width for kind, size in (("float", 4), ("int", 4), ("uint", 4), ("double", 8))
       for width in (2, 4)},
}  # fmt: skip
_CONSTANTS = {
    "INFINITY": math.inf, "FLT_MAX": NAMED["float32"].highest, "DBL_MAX": NAMED["float64"].highest,
    "INT_MAX": NAMED["int32"].highest, "INT_MIN": NAMED["int32"].lowest, "true": 1, "false": 0,
}  # fmt: skip
_CASTS = re.compile(r"(?:static|reinterpret|const)_cast<(.*)>")


class Names:
    """What is known at one point of the host code."""

    def __init__(
        self, call: Callable[[Node], Term], assign: Callable[[Node], Term], run: Callable[[Node | None], str]
    ) -> None:
        self._call, self._assign, self._run = call, assign, run
        self._steps = 0
        self.cells: ChainMap[str, Term] = ChainMap()
        """Each variable in scope, as a key of `state`."""
        self.state: dict[Term, Term] = {}
        self.undeclared: dict[str, Term] = {}
        self.kinds: dict[Term, str] = {}
        """A variable's declared type, with a `*` for an array or pointer."""
        self.types: dict[str, str] = {}
        self.macros: dict[str, tuple[list[str] | None, str]] = {}
        """Those that must be expanded as text: `#define N 1 << 20` has no value of its own."""

    def step(self) -> None:
        """Macros and calls can multiply a short text without end. What was read until then stands."""
        self._steps += 1
        if self._steps > MOST_STEPS:
            raise Unknown

    def declare(self, name: str, kind: str, value: Term = UNKNOWN) -> Term:
        cell = self.cells[name] = Term("cell", label=name)
        self.kinds[cell] = kind
        self.store(cell, value)
        return cell

    def cell(self, name: str, kind: str) -> Term:
        """A snippet may set a variable that it never declares."""
        return self.cells.get(name) or self.declare(name, kind)

    def store(self, cell: Term, value: Term) -> None:
        self.state[cell] = named(cell.label, self.cast(self.kinds[cell], value))

    def define(self, name: str, parameters: list[str] | None, body: str) -> None:
        self.types[name] = body
        node = expression(body)
        if parameters is None and node and node.type not in ("binary_expression", "conditional_expression"):
            self.declare(name, "auto", self.value(node))
        else:
            self.macros[name] = (parameters, body)
            self.declare(name, "auto", self.value(node) if parameters is None else UNKNOWN)

    def plain(self, kind: str) -> str:
        kind = " ".join(re.sub(r"\b(const|volatile|static|constexpr)\b|std::|&", " ", kind).split())
        for _ in range(8):
            kind = self.types.get(kind, kind)
        return kind

    def size_of(self, kind: str) -> Term:
        kind = self.plain(kind)
        return ITEMSIZE if kind == "typename" else fixed(_SIZES.get(kind))

    def cast(self, kind: str, value: Term) -> Term:
        kind = self.plain(kind)
        if value is UNKNOWN or kind not in _SIZES or kind[-1] in "24" and "_" not in kind:
            return value
        value = value.parts[0] if value.op == "tuple" and value.parts else value
        return apply("float" if re.search("float|double|half", kind) else "int", value)

    def value(self, node: Node | None) -> Term:
        self.step()
        if node is None:
            return UNKNOWN
        written, parts = text(node), node.named_children
        sign = text(field(node, "operator"))
        if written in self.cells:
            return self.state.get(self.cells[written], UNKNOWN)
        match node.type:
            case "number_literal":
                return literal(number(re.sub(r"'|[uUlL]+$", "", written)))
            case "parenthesized_expression" | "condition_clause" | "comma_expression" if parts:
                return [self.value(part) for part in parts][-1]
            case "argument_list" | "initializer_list" | "parameter_list":
                return apply("tuple", *map(self.value, parts))
            case "compound_literal_expression" | "cast_expression":
                return self.cast(text(parts[0]), self.value(parts[-1]))
            case "unary_expression" if sign in ("-", "+", "!"):
                operand = self.value(parts[0])
                return apply("!", operand) if sign == "!" else apply(sign, literal(0), operand)
            case "binary_expression":
                return self._binary(node, sign)
            case "conditional_expression":
                return apply("if", *map(self.value, parts))
            case "sizeof_expression":
                return self._size_of(written.removeprefix("sizeof").strip("() "))
            case "field_expression" if text(parts[-1]) in ("x", "y", "z"):
                return apply("axis", self.value(parts[0]), fixed("xyz".index(text(parts[-1]))))
            case "preproc_defined":
                return literal(int(text(parts[0]) in self.types))
            case "assignment_expression" | "update_expression":
                return self._assign(node)
            case "lambda_expression" if "<<<" in written:  # as in PyTorch's dispatch macros
                self._run(field(node, "body"))
            case "call_expression" | "new_expression":
                return self._called(node)
            case "identifier" if written not in _CONSTANTS:
                return self.undeclared.setdefault(written, named(written))
        return literal(_CONSTANTS.get(written))

    def _size_of(self, what: str) -> Term:
        variable = re.fullmatch(r"(\*)?(\w+)(\[\w*\])?", what)
        if not variable or variable[2] in self.types or variable[2] not in self.cells:
            return self.size_of(what)
        kind = self.kinds[self.cells[variable[2]]]
        return self.size_of(kind.removesuffix("*") if variable[1] or variable[3] else kind)

    def _binary(self, node: Node, sign: str) -> Term:
        left, right = field(node, "left"), field(node, "right")
        if sign == ">>" and text(node).removeprefix("std::").startswith("cin"):
            for name in set(re.findall(r"\w+", text(node))) & set(self.cells):
                self.store(self.cells[name], UNKNOWN)
        loose = {
            text(side): self.macros[text(side)][1] for side in (left, right) if text(side) in self.macros
        }
        term = apply("c/" if sign == "/" else sign, self.value(left), self.value(right))
        if not loose:
            return term
        # Only where pasting its text changes no meaning does such a macro stay a name, which can be set.
        pasted = expression(_replace(text(node), loose))
        return term if text(field(pasted, "left")) == _replace(text(left), loose) else self.value(pasted)

    def _called(self, node: Node) -> Term:
        name, arguments = text(field(node, "function")), children(field(node, "arguments"))
        parameters, body = self.macros.get(name, (None, ""))
        if parameters and len(parameters) == len(arguments) and name not in re.findall(r"\w+", body):
            expanded = expression(_replace(body, dict(zip(parameters, map(text, arguments), strict=True))))
            if expanded:
                return self.value(expanded)
        kind = self.plain(cast[1] if (cast := _CASTS.fullmatch(name)) else name.strip("()"))
        if cast or kind in _SIZES or kind == "dim3":
            value = self.value(field(node, "arguments"))
            return self.cast(kind, value.parts[0] if len(value.parts) == 1 else value)
        function = re.sub(r"^(std::)?f?(?=m[ai])|^std::|<.*|f$", "", name)
        if function in FUNCTIONS:
            return apply(function, *map(self.value, arguments))
        return self._call(node)


def _replace(code: str, words: dict[str, str]) -> str:
    return re.sub(r"\w+", lambda word: words.get(word[0], word[0]), code)
