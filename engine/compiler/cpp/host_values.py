"""C++ host expressions as terms, with their macros expanded."""

import math
import re
from collections.abc import Callable
from functools import reduce

from tree_sitter import Node

from ...core.number_types import NAMED
from ..arguments import number
from ..constant_arithmetic import Unknown
from ..host.terms import (
    FUNCTIONS,
    MOST_STEPS,
    UNKNOWN,
    Term,
    apply,
    fixed,
    literal,
    named,
    within,
)
from .host_objects import Lambda, Place, holding, place_in, pointer_in, with_member
from .host_variables import Variables
from .syntax import children, expression, field, parse, text
from .type_names import element_type

_CONSTANTS = {
    "INFINITY": math.inf, "FLT_MAX": NAMED["float32"].highest, "DBL_MAX": NAMED["float64"].highest,
    "INT_MAX": NAMED["int32"].highest, "INT_MIN": NAMED["int32"].lowest, "true": 1, "false": 0,
    "NULL": 0, "nullptr": 0, "cudaSuccess": 0, "M_PI": math.pi,
}  # fmt: skip
_CASTS = re.compile(r"(?:static|reinterpret|const)_cast\s*<(.*)>")
_DOES_WORK = re.compile(r"<<<|cuda(Malloc|Mem)|\b(malloc|new)\b")


class Expressions(Variables):
    """Calls, assignments and statements are handed back to the reader that follows the program."""

    def __init__(
        self, call: Callable[[Node], Term], assign: Callable[[Node], Term], run: Callable[[Node | None], str]
    ) -> None:
        super().__init__()
        self.undeclared: dict[str, Term] = {}
        self._call, self._assign, self._run = call, assign, run
        self._steps = 0
        self._late: dict[str, Term] = {}
        """The macros that mention a name which is declared only after them. Each use reads them anew."""
        self.macro_line: int | None = None
        """While a macro's text is read, the line that uses it."""
        self.macros: dict[str, tuple[list[str] | None, str]] = {}
        """Those that must be expanded as text: `#define N 1 << 20` has no value of its own."""

    def step(self) -> None:
        """Macros and calls can multiply a short text without end. What was read until then stands."""
        self._steps += 1
        if self._steps > MOST_STEPS:
            raise Unknown

    def place(self, node: Node | None) -> Place | None:
        """The variable or member that an expression names."""
        inner = field(node, "argument")
        match node.type if node else "", text(field(node, "operator")):
            case "identifier", _ if text(node) in self.cells:
                return Place(self.cells[text(node)])
            case "parenthesized_expression", _:
                return self.place(children(node)[-1])
            case "pointer_expression", "*":
                return place_in(self.value(inner))
            case "field_expression", sign:
                owner = self.place(inner) if sign == "." else place_in(self.value(inner))
                return owner and Place(owner.cell, (*owner.path, text(field(node, "field"))))
        return None

    def define(self, name: str, parameters: list[str] | None, body: str) -> None:
        body = re.sub(r"\\[ \t]*\n", " ", body)
        self.types[name] = body
        node = expression(body)
        if parameters is None and node and node.type not in ("binary_expression", "conditional_expression"):
            self.declare(name, "auto", self.value(node))
        else:
            self.macros[name] = (parameters, body)
            self.declare(name, "auto", self.value(node) if parameters is None else UNKNOWN)
        waits = within(self.state[self.cells[name]]) & {*self.undeclared.values()}
        if waits and name not in re.findall(r"\w+", body):
            self._late[name] = self.cells[name]

    def value(self, node: Node | None) -> Term:
        self.step()
        if node is None:
            return UNKNOWN
        written, parts = text(node), children(node)
        sign = text(field(node, "operator"))
        if written in self._late and self.cells.get(written) is self._late[written]:
            return self.value(expression(self.types[written]))
        if written in self.cells:
            return self.state.get(self.cells[written], UNKNOWN)
        match node.type:
            case "number_literal":
                digits = re.sub(r"'|[uUlL]+$", "", written)
                return literal(int(digits, 8) if re.fullmatch("0[0-7]+", digits) else number(digits))
            case "parenthesized_expression" | "condition_clause" | "comma_expression" if parts:
                return [self.value(part) for part in parts][-1]
            case "initializer_list":
                return Term("tuple", tuple(map(self.value, parts)), "braces")
            case "argument_list" | "parameter_list":
                return apply("tuple", *map(self.value, parts))
            case "compound_literal_expression" | "cast_expression":
                return self.cast(text(parts[0]), self.value(parts[-1]))
            case "unary_expression" if sign in ("-", "+", "!"):
                operand = self.value(parts[0])
                operand = fixed(1) if sign == "!" and pointer_in(operand) else operand
                return apply("!", operand) if sign == "!" else apply(sign, literal(0), operand)
            case "binary_expression":
                return self._binary(node, sign)
            case "conditional_expression":
                return apply("if", *map(self.value, parts))
            case "sizeof_expression":
                return self._size_of(written.removeprefix("sizeof").strip("() "))
            case "field_expression":
                owner = self.value(parts[0])
                place = place_in(owner)
                return self.member(self.load(place) if place else owner, text(parts[-1]))
            case "pointer_expression" if sign == "&":
                return self._address(parts[0])
            case "pointer_expression" | "subscript_expression":
                return self._element(self.value(parts[0]), self.index(node))
            case "preproc_defined":
                return literal(int(text(parts[0]) in self.types))
            case "assignment_expression" | "update_expression":
                return self._assign(node)
            case "lambda_expression":
                return holding(Lambda(node, self.cells))
            case "call_expression" | "new_expression":
                return self._called(node)
            case "identifier" if written not in _CONSTANTS:
                return self.undeclared.setdefault(written, named(written))
        return literal(_CONSTANTS.get(written))

    def index(self, node: Node | None) -> Term:
        """The i of `p[i]`, or 0 for `*p`."""
        indices = children(field(node, "indices"))
        return self.value(indices[0]) if indices else literal(0)

    def _address(self, node: Node) -> Term:
        if node.type == "subscript_expression":
            if pointer := pointer_in(self.value(field(node, "argument"))):
                return self.moved(pointer, self.index(node))
        elif place := self.place(node):
            return self.load(place) if self.kind_at(place).endswith("[]") else holding(place)
        elif node.type == "identifier":  # a snippet's variable, or a kernel
            return holding(Place(self.cell(text(node), "auto")))
        self.forget(node)
        return UNKNOWN

    def _element(self, owner: Term, index: Term) -> Term:
        if place := place_in(owner):
            return self.load(place)
        pointer = pointer_in(owner)
        if not pointer or pointer.array.label:  # a row of a 2-D array is no number
            return UNKNOWN
        return apply("cell at", self.contents(pointer), index)

    def _size_of(self, what: str) -> Term:
        variable = re.fullmatch(r"(\*)?(\w+)(\[\w*\])?", what)
        if not variable or variable[2] in self.types or variable[2] not in self.cells:
            return self.size_of(what)
        cell = self.cells[variable[2]]
        kind, pointer = self.kinds[cell], pointer_in(self.state.get(cell, UNKNOWN))
        if variable[1] or variable[3]:
            if pointer:
                return UNKNOWN if pointer.array.label else self.size_of(pointer.kind)
            return self.size_of(self.plain(kind).removesuffix("*"))
        return pointer.bytes if pointer and kind.endswith("[]") else self.size_of(kind)

    def _binary(self, node: Node, sign: str) -> Term:
        left, right = field(node, "left"), field(node, "right")
        if sign == ">>" and _reads_input(node):
            self.forget(node)
            if place := self.place(right):
                self.put(place, UNKNOWN)
        one, other = self.value(left), self.value(right)
        if pointer := pointer_in(one):
            if sign in ("+", "-") and not pointer_in(other):
                return self.moved(pointer, other if sign == "+" else apply("-", fixed(0), other))
            return apply(sign, fixed(1), other) if other is literal(0) else UNKNOWN
        loose = {
            text(side): self.macros[text(side)][1] for side in (left, right) if text(side) in self.macros
        }
        term = apply(c_operator(sign), one, other)
        if not loose:
            return term
        # Only where pasting its text changes no meaning does such a macro stay a name, which can be set.
        pasted = expression(_replace(text(node), loose))
        return term if text(field(pasted, "left")) == _replace(text(left), loose) else self.value(pasted)

    def _called(self, node: Node) -> Term:
        name, arguments = text(field(node, "function")), children(field(node, "arguments"))
        parameters, body = self.macros.get(name, (None, ""))
        if (
            parameters is not None
            and len(parameters) == len(arguments)
            and name not in re.findall(r"\w+", body)
        ):
            pasted = _replace(body, dict(zip(parameters, map(text, arguments), strict=True)))
            if (expanded := expression(pasted)) or _DOES_WORK.search(body):
                outer, self.macro_line = self.macro_line, self.macro_line or node.start_point.row + 1
                value = self.value(expanded)
                if not expanded:
                    self._run(field(parse(f"void macro() {{ {pasted}; }}").children[0], "body"))
                self.macro_line = outer
                return value
        kind = self.plain(cast[1] if (cast := _CASTS.fullmatch(name)) else name.strip("()"))
        if cast or element_type(kind) or kind == "dim3":
            value = self.value(field(node, "arguments"))
            return self.cast(kind, value.parts[0] if len(value.parts) == 1 else value)
        if name.startswith("make_") and (members := self.members_of(name.removeprefix("make_"))):
            values = zip(members, map(self.value, arguments), strict=False)
            return reduce(lambda vector, member: with_member(vector, *member), values, named(name))
        function = re.sub(r"^(std::)?f?(?=m[ai])|^std::|<.*|f$", "", name)
        if function in FUNCTIONS:
            return apply(function, *map(self.value, arguments))
        return self._call(node)


def _reads_input(shift: Node) -> bool:
    """Whether a `>>` is a stream's. A true shift's result would be used."""
    whole = shift
    while whole.parent and text(field(whole.parent, "operator")) == ">>":
        whole = whole.parent
    is_unused = whole.parent and whole.parent.type == "expression_statement"
    return bool(is_unused or re.match(r"(?i)(std::)?cin\b|\w*(file|stream)\b", text(whole)))


def c_operator(sign: str) -> str:
    """C divides whole numbers towards zero."""
    return f"c{sign}" if sign in ("/", "%") else sign


def _replace(code: str, words: dict[str, str]) -> str:
    return re.sub(r"\w+", lambda word: words.get(word[0], word[0]), code)
