"""The variables and types of C++ host code, and what is known of their values at one point."""

import re
from collections import ChainMap
from dataclasses import replace
from functools import reduce

from tree_sitter import Node

from ...core.number_types import NumberType
from ..host.site import START
from ..host.terms import (
    DATA_SIZE,
    ITEMSIZE,
    UNKNOWN,
    Term,
    apply,
    fixed,
    literal,
    named,
    within,
)
from .host_objects import Members, Place, Pointer, holding, pointer_in, with_member
from .syntax import text
from .type_names import element_type

_OF_EVERY_CARD = {"maxThreadsPerBlock": 1024, "warpSize": 32}


class Variables:
    def __init__(self) -> None:
        self.cells: ChainMap[str, Term] = ChainMap()
        """Each variable in scope, as a key of `state`."""
        self.state: dict[Term, Term] = {}
        self.kinds: dict[Term, str] = {}
        """A variable's declared type, with a `*` for each pointer, or `[]` for an array."""
        self.data_type: str | None = None
        """The first type parameter of the template function that is being read."""
        self.structs: dict[str, dict[str, str]] = {}
        """The type of each member."""
        self.members = Members()
        self.references: set[Term] = set()
        """The variables that have a second name, and so outlive that name's scope."""
        self.types: dict[str, str] = {}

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
