"""The values of C++ host code that are no numbers: pointers, addresses, structs and lambdas."""

from collections import ChainMap
from dataclasses import dataclass

from tree_sitter import Node

from ..host.site import START
from ..host.terms import UNKNOWN, Term, Values, apply, named


@dataclass(frozen=True)
class Place:
    """A variable, or a member of one, such as `matrix.width`."""

    cell: Term
    path: tuple[str, ...] = ()


@dataclass(frozen=True)
class Pointer:
    array: Term
    """The allocation. Its one part is its size in bytes."""
    kind: str = ""
    """The type of the elements, as this pointer sees them."""
    offset: Term = START
    """In bytes."""

    @property
    def bytes(self) -> Term:
        """From here to the end of the allocation."""
        size = self.array.parts[0]
        return size if self.offset is START else apply("-", size, self.offset)


@dataclass(frozen=True, eq=False)
class Lambda:
    node: Node
    cells: ChainMap[str, Term]
    """The variables that are in scope where it is written."""


def holding(value: Place | Pointer | Lambda) -> Term:
    return Term("object", label=value)


def pointer_in(term: Term) -> Pointer | None:
    label = _resolved(term).label
    return label if isinstance(label, Pointer) else None


def place_in(term: Term) -> Place | None:
    """The variable whose address this is."""
    label = _resolved(term).label
    return label if isinstance(label, Place) else None


def lambda_in(term: Term) -> Lambda | None:
    label = term.root.label
    return label if isinstance(label, Lambda) else None


def _resolved(term: Term) -> Term:
    """A choice between pointers is decided as the source is written."""
    while (term := term.root).op == "if" and _may_be_object(term):
        if (holds := Values()(term.parts[0])) is None:
            break
        term = term.parts[1 if holds else 2]
    return term


def _may_be_object(term: Term) -> bool:
    arms = [term]
    for arm in arms:
        if arm.root.op == "object":
            return True
        if arm.root.op == "if" and len(arms) < 32:
            arms += arm.root.parts[1:]
    return False


def with_member(struct: Term, name: str, value: Term) -> Term:
    return Term("struct", (struct, value), name)


class Members:
    """Reads structs. A member that was never set is an open name, the same wherever it is read."""

    def __init__(self) -> None:
        self._found: dict[tuple[Term, str], Term] = {}

    def of(self, struct: Term, name: str) -> Term:
        root = struct.root
        if (root, name) not in self._found:
            self._found[root, name] = self._read(root, name)
        return self._found[root, name]

    def _read(self, root: Term, name: str) -> Term:
        if root.op == "struct":
            return root.parts[1] if root.label == name else self.of(root.parts[0], name)
        if root.op == "if":
            test, one, other = root.parts[0], self.of(root.parts[1], name), self.of(root.parts[2], name)
            return one if one is other else apply("if", test, one, other)
        return named(f"{root.label}.{name}") if root.op == "name" else UNKNOWN
