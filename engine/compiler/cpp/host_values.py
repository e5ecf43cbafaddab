"""C++ host expressions as terms, with the variables, macros and types that they refer to."""

import math
import re
from collections import ChainMap
from collections.abc import Callable
from dataclasses import replace
from functools import reduce

from tree_sitter import Node

from ...core.number_types import NAMED, NumberType
from ..arguments import number
from ..constant_arithmetic import Unknown
from ..host.site import START
from ..host.terms import (
    DATA_SIZE,
    FUNCTIONS,
    ITEMSIZE,
    MOST_STEPS,
    UNKNOWN,
    Term,
    apply,
    fixed,
    literal,
    named,
    within,
)
from .host_objects import Lambda, Members, Place, Pointer, holding, place_in, pointer_in, with_member
from .syntax import children, expression, field, parse, text
from .type_names import element_type

_CONSTANTS = {
    "INFINITY": math.inf, "FLT_MAX": NAMED["float32"].highest, "DBL_MAX": NAMED["float64"].highest,
    "INT_MAX": NAMED["int32"].highest, "INT_MIN": NAMED["int32"].lowest, "true": 1, "false": 0,
    "NULL": 0, "nullptr": 0, "cudaSuccess": 0, "M_PI": math.pi,
}  # fmt: skip
_CASTS = re.compile(r"(?:static|reinterpret|const)_cast\s*<(.*)>")
_OF_EVERY_CARD = {"maxThreadsPerBlock": 1024, "warpSize": 32}
_DOES_WORK = re.compile(r"<<<|cuda(Malloc|Mem)|\b(malloc|new)\b")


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
        """A variable's declared type, with a `*` for each pointer, or `[]` for an array."""
        self.data_type: str | None = None
        """The first type parameter of the template function that is being read."""
        self.structs: dict[str, dict[str, str]] = {}
        """The type of each member."""
        self.members = Members()
        self.references: set[Term] = set()
        """The variables that have a second name, and so outlive that name's scope."""
        self._late: dict[str, Term] = {}
        """The macros that mention a name which is declared only after them. Each use reads them anew."""
        self.macro_line: int | None = None
        """While a macro's text is read, the line that uses it."""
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

    def kind_at(self, place: Place) -> str:
        kind = self.kinds[place.cell]
        for name in place.path:
            kind = self.structs.get(self.plain(kind), {}).get(name, "auto")
        return kind

    def load(self, place: Place) -> Term:
        return reduce(self.member, place.path, self.state.get(place.cell, UNKNOWN))

    def put(self, place: Place, value: Term) -> None:
        if not place.path:
            return self.store(place.cell, value)
        owner, name = Place(place.cell, place.path[:-1]), place.path[-1]
        old = self.load(owner)
        if name in ("x", "y", "z") and self.plain(self.kind_at(owner)) in ("dim3", "auto"):
            axes = (value if name == a else apply("axis", old, fixed(i)) for i, a in enumerate("xyz"))
            return self.put(owner, apply("tuple", *axes))
        label = ".".join((place.cell.label, *place.path))
        return self.put(owner, with_member(old, name, named(label, self.cast(self.kind_at(place), value))))

    def member(self, owner: Term, name: str) -> Term:
        if name in ("x", "y", "z") and owner.root.op != "struct":
            return apply("axis", owner, fixed("xyz".index(name)))
        return fixed(_OF_EVERY_CARD[name]) if name in _OF_EVERY_CARD else self.members.of(owner, name)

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

    def plain(self, kind: str) -> str:
        """The type without its qualifiers, and with typedefs and macros followed."""
        stars = ""
        for _ in range(8):
            stars += "*" * kind.count("*")
            kind = " ".join(
                re.sub(r"\b(const|volatile|static|constexpr|struct)\b|std::|[&*]", " ", kind).split()
            )
            if self.types.get(kind, kind) == kind:
                break
            kind = self.types[kind]
        return kind + stars

    def element_type(self, kind: str) -> tuple[NumberType, int] | None:
        """Of a number, a vector, or a struct whose members are all of one type."""
        members = [element_type(self.plain(each)) for each in self.structs.get(kind, {}).values()]
        if not members or not members[0] or len(set(members)) > 1:
            return element_type(kind)
        return members[0][0], members[0][1] * len(members)

    def members_of(self, kind: str) -> dict[str, str]:
        """The type of each member of a struct or a vector."""
        vector = element_type("uint3" if kind == "dim3" else kind)
        if vector and vector[1] > 1:
            return dict.fromkeys("xyzw"[: vector[1]], vector[0].cpp)
        return self.structs.get(kind, {})

    def size_of(self, kind: str) -> Term:
        is_data, kind = kind == self.data_type, self.plain(kind)
        if kind == "typename":
            return ITEMSIZE
        known = self.element_type(kind)
        size = fixed(known[0].size * known[1] if known else 8 if kind.endswith("*") else None)
        return apply("or else", DATA_SIZE, size) if is_data and known else size

    def cast(self, kind: str, value: Term) -> Term:
        kind = self.plain(kind)
        if kind.endswith("*"):
            pointer = pointer_in(value)
            retyped = pointer and kind[:-1] not in ("void", "auto", pointer.kind)
            return holding(replace(pointer, kind=kind[:-1])) if pointer and retyped else value
        if kind != "dim3" and self.members_of(kind) and value.op == "tuple" and value.label == "braces":
            struct = named(kind)
            for (name, member_kind), part in zip(self.members_of(kind).items(), value.parts, strict=False):
                struct = with_member(struct, name, self.cast(member_kind, part))
            return struct
        known = element_type(kind)
        if value is UNKNOWN or not known or known[1] > 1:
            return value
        value = value.parts[0] if value.op == "tuple" and value.parts else value
        return apply("float" if known[0].is_float else "int", value)

    def moved(self, pointer: Pointer, cells: Term) -> Term:
        if cells is literal(0):
            return holding(pointer)
        offset = apply("+", pointer.offset, apply("*", cells, self.size_of(pointer.kind)))
        return holding(replace(pointer, offset=offset))

    def contents(self, pointer: Pointer) -> Term:
        """The array's fill, from where the pointer points."""
        fill = self.state.get(pointer.array, UNKNOWN)
        if pointer.offset is START:
            return fill
        return apply("from", fill, apply("c/", pointer.offset, self.size_of(pointer.kind)))

    def forget(self, node: Node | None) -> None:
        """Code that is not read may change every array that this expression mentions."""
        for name in set(re.findall(r"\w+", text(node))) & self.cells.keys():
            self.forget_arrays(self.state.get(self.cells[name], UNKNOWN))

    def forget_arrays(self, value: Term) -> None:
        if value.root.op in ("object", "struct", "if", "tuple"):
            for part in within(value):
                if isinstance(part.label, Pointer):
                    self.state[part.label.array] = UNKNOWN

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
