"""How large the host code's arrays are, and what it fills them with, where that is plain."""

import re

from tree_sitter import Node

from ..host.terms import UNKNOWN, Term, apply, literal, named
from .host_values import Names
from .syntax import children, field, text

_INDEX = named("index", literal(0))
_POINTER = re.compile(
    r"(?:\([\w\s:*]+\*\s*\)|\w+_cast<[^>]*>|thrust::raw_pointer_cast|[\s(&])*(\w+)(.*)", re.S
)
_WHOLE = re.compile(r"(\.data\(\)|\.begin\(\)|\[0\])?[\s)]*")
_READS_ONLY = re.compile(r"f?printf|assert|accumulate|\w*[Ff]ree\w*|cudaMem(Prefetch|Advise)\w*")


def constant(value: Term) -> Term:
    return apply("each", _INDEX, value)


class Memory:
    """An array is a term; `names.state` holds its contents, as an `each` term."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.bytes: dict[Term, Term] = {}
        self.extents: dict[tuple[Term, str], Term] = {}

    def allocate(self, size: Term, contents: Term = UNKNOWN) -> Term:
        array = Term("array")
        self.bytes[array], self.names.state[array] = size, contents
        return array

    def array(self, node: Node | None) -> Term:
        """The array to whose start this points."""
        found = _POINTER.match(text(node))
        cell = self.names.cells.get(found[1]) if found and _WHOLE.fullmatch(found[2]) else None
        return self.names.state.get(cell, UNKNOWN).root if cell else UNKNOWN

    def contents(self, node: Node | None) -> Term:
        cell = self._variable(node)
        if cell and "&" in text(node) and not self.names.kinds[cell].endswith("*"):
            return constant(self.names.state[cell])
        return self.names.state.get(self.array(node), UNKNOWN)

    def length(self, node: Node | None, kind: str = "") -> Term:
        """In elements of `kind`, or of the pointer's own type."""
        size = self.names.size_of(kind) if kind else UNKNOWN
        size = self.itemsize(node) if size is UNKNOWN else size
        return apply("c/", self.bytes.get(self.array(node), UNKNOWN), size)

    def itemsize(self, node: Node | None) -> Term:
        cell = self._variable(node)
        return self.names.size_of(self.names.kinds[cell].removesuffix("*")) if cell else UNKNOWN

    def fill(self, node: Node | None, contents: Term, size: Term) -> None:
        """Writes `size` bytes. Of an array that is filled only in part, nothing is known."""
        array = self.array(node)
        self.forget(node)
        if array is not UNKNOWN:
            short = apply("<", size, self.bytes.get(array, UNKNOWN))
            self.names.state[array] = apply("unless", short, contents)

    def fill_cells(self, node: Node | None, index: Term, element: Term, count: Term) -> None:
        cell = self._variable(node)
        element = self.names.cast(self.names.kinds[cell].removesuffix("*") if cell else "", element)
        self.fill(node, apply("each", index, element), apply("*", count, self.itemsize(node)))

    def forget(self, node: Node | None) -> None:
        """This is handed to code that is not read, which may change what it points to."""
        state = self.names.state
        for address, name in re.findall(r"((?<!&)&)?\s*(\w+)", text(node)):
            if cell := self.names.cells.get(name):
                if (array := state.get(cell, UNKNOWN).root) in state:
                    state[array] = UNKNOWN
                if address and not self.names.kinds[cell].endswith("*"):
                    self.names.store(cell, UNKNOWN)

    def call(self, node: Node) -> Term:
        """A call of a library's function, or a `new`."""
        names, function = self.names, field(node, "function")
        if node.type == "new_expression":
            count = names.value(field(field(node, "declarator"), "length"))
            zeroed = constant(literal(0)) if text(node).endswith(("()", "{}")) else UNKNOWN
            return self.allocate(apply("*", count, names.size_of(text(field(node, "type")))), zeroed)
        name, arguments = text(function).split("::")[-1], children(field(node, "arguments"))
        owner = field(function, "argument")
        if owner and (name.endswith(".numel") or (name.endswith(".size") and arguments)):  # a tensor's
            return self.extents.setdefault((self.array(owner), text(node)), named(text(node)))
        if owner and name.endswith(".size"):
            return self.length(owner)
        if owner and name.endswith((".data", ".begin", ".end")):
            return self.array(owner)
        first, second = [*arguments, None, None][:2]
        values = [*map(names.value, arguments), UNKNOWN, UNKNOWN, UNKNOWN]
        if re.fullmatch(r"cuda(Malloc(Managed|Host|Async)?|HostAlloc)", name) and (
            pointer := _POINTER.match(text(first))
        ):
            if _WHOLE.fullmatch(pointer[2]):
                names.store(names.cell(pointer[1], "auto*"), self.allocate(values[1]))
        elif name == "malloc":
            return self.allocate(values[0])
        elif name == "calloc":
            return self.allocate(apply("*", *values[:2]), constant(literal(0)))
        elif re.fullmatch(r"memset|cudaMemset(Async)?", name):
            self.fill(first, constant(literal(0)) if text(second) == "0" else UNKNOWN, values[2])
        elif re.fullmatch(r"memcpy|cudaMemcpy(Async)?", name):
            self.fill(first, self.contents(second), values[2])
        elif name in ("fill", "iota") and text(second).endswith(".end()"):
            element = apply("+", values[2], _INDEX) if name == "iota" else values[2]
            self.fill_cells(first, _INDEX, element, self.length(first))
        elif not _READS_ONLY.fullmatch(name):
            for each in (owner, *arguments):
                if self._variable(each):
                    self.forget(each)
        return UNKNOWN

    def kind(self, node: Node | None) -> str:
        """The type of a variable's values, or of an object that is made on the spot, such as `Add()`."""
        made = re.fullmatch(r"([\w:<>]+)(\(\)|\{\})", text(node))
        cell = self._variable(node) if text(node).isidentifier() else None
        return made[1] if made else self.names.kinds[cell].removesuffix("*") if cell else ""

    def _variable(self, node: Node | None) -> Term | None:
        found = _POINTER.match(text(node))
        return self.names.cells.get(found[1]) if found else None
