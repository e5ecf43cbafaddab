"""What the libraries' calls do to the host code's arrays: allocating, filling and copying."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from tree_sitter import Node

from ..host.site import START
from ..host.terms import UNKNOWN, Term, Values, apply, fixed, literal, named
from ..outline import Fill
from .host_objects import Lambda, Pointer, holding, lambda_in, place_in, pointer_in
from .host_values import Expressions
from .syntax import children, field, text
from .type_names import element_type

ARGC = Term("fixed", label=1)
"""A program is read as if it were started with no arguments, so that its sizes take their defaults."""
_PITCH = fixed(512)
"""cudaMallocPitch rounds each row up to a multiple of this, as today's cards do."""
_INDEX = named("index", literal(0))
_READS_ONLY = re.compile(
    r"f?printf|assert|accumulate|reduce|m(ax|in)_element|memcmp|fwrite|\w*[Ff]ree\w*|cudaMem(Prefetch|Advise)\w*"
    r"|cudaHostRegister"
)
_RESIZES = {"push_back", "emplace_back", "pop_back", "insert", "erase", "clear", "swap", "reset", "append"}


def constant(value: Term) -> Term:
    return apply("spaced", value)


ZEROS = constant(literal(0))


class Memory:
    """`names.state` holds each allocation's contents, as a term whose value is a `Fill`."""

    def __init__(self, names: Expressions, hand_over_lambda: Callable[[Lambda], None]) -> None:
        self.names, self._hand_over_lambda = names, hand_over_lambda
        self.data_kinds: dict[Term, str] = {}
        """The element type of the host's array that was copied into an allocation."""
        self.rows: dict[Term, Term] = {}
        """How many rows a pitched allocation has."""
        self.device_variables: dict[str, bool] = {}
        """Whether each is `__constant__`, so that no kernel can change it."""
        self._letters: dict[Term, Term] = {}
        self._extents: dict[tuple[Term, str], Term] = {}

    def allocate(self, size: Term, contents: Term = UNKNOWN, kind: str = "", nested: bool = False) -> Term:
        """`nested` is for an array of arrays."""
        array = Term("array", (size,), nested)
        self.names.state[array] = contents
        return holding(Pointer(array, self.names.plain(kind)))

    def array_of(self, kind: str, count: Term, contents: Term = UNKNOWN, nested: bool = False) -> Term:
        return self.allocate(apply("*", count, self.names.size_of(kind)), contents, kind, nested)

    def listed(self, kind: str, count: Term, values: Sequence[Term]) -> Term:
        """The contents `{1, 2, 3}` of an array of `count` cells."""
        if not values or (len(values) == 1 and Values()(values[0]) == 0):
            return ZEROS
        return apply("listed", count, *(self.names.cast(kind, value) for value in values))

    def string(self, letters: str, kind: str, sides: Sequence[Node | None]) -> Term:
        """A `std::string` counts its letters, and a C string has a zero after them."""
        count = fixed(len(letters) + (kind != "string"))
        count = self.names.value(sides[0]) if sides and sides[0] else count
        contents = Term("fixed", label=Fill.listing([*letters.encode(), 0])) if not any(sides) else UNKNOWN
        array = self.array_of("char", count, contents)
        self._letters[array.label.array] = fixed(len(letters))
        return array

    def container(self, kind: str, given: Term) -> Term:
        """A new vector of `kind`, made from a list, a count, another vector, or a range."""
        parts = given.parts if given.op == "tuple" else (given,)
        source, end = [*map(pointer_in, parts[:2]), None, None][:2]
        if source:
            same = end and end.array is source.array
            size = apply("-", end.offset, source.offset) if end and same else source.bytes
            count = apply("c/", size if same or len(parts) == 1 else UNKNOWN, self.names.size_of(source.kind))
            return self.array_of(kind, count, self._as(kind, self.names.contents(source)))
        if given.label == "braces":
            return self.array_of(kind, fixed(len(parts)), self.listed(kind, fixed(len(parts)), parts))
        if given.op != "tuple" or not parts:
            return UNKNOWN
        return self.array_of(kind, parts[0], constant(self.names.cast(kind, [*parts, literal(0)][1])))

    def _as(self, kind: str, contents: Term) -> Term:
        known = element_type(self.names.plain(kind))
        return apply("truncated", contents) if known and not known[0].is_float else contents

    def length(self, pointer: Pointer, kind: str = "") -> Term:
        """In elements of `kind`, or else of the pointer's own type."""
        size = self.names.size_of(kind) if kind else UNKNOWN
        return apply("c/", pointer.bytes, self.names.size_of(pointer.kind) if size is UNKNOWN else size)

    def fill(self, pointer: Pointer | None, contents: Term, size: Term) -> None:
        """Writes `size` bytes. Of an array that is filled only in part, nothing is known."""
        if pointer:
            whole = apply("unless", apply("<", size, pointer.bytes), contents)
            self.names.state[pointer.array] = whole if pointer.offset is START else UNKNOWN

    def fill_cells(self, pointer: Pointer, index: Term, element: Term, count: Term) -> None:
        contents = apply("each", index, self.names.cast(pointer.kind, element))
        self.fill(pointer, contents, apply("*", count, self.names.size_of(pointer.kind)))

    def copy(self, target: Term, source: Term, size: Term) -> None:
        """Byte for byte. Either side is an array or the address of a variable."""
        names, contents, kind = self.names, UNKNOWN, ""
        if pointer := pointer_in(source):
            contents, kind = names.contents(pointer), self.data_kinds.get(pointer.array, pointer.kind)
        elif place := place_in(source):
            contents, kind = constant(names.load(place)), names.plain(names.kind_at(place))
        if pointer := pointer_in(target):
            types = [element_type(each) for each in (kind, pointer.kind)]
            if types[0] and types[1] and types[0][0] != types[1][0]:
                contents = apply("if zero", contents)
            self.fill(pointer, contents, size)
            self.data_kinds[pointer.array] = kind
        elif place := place_in(target):
            names.put(place, apply("cell at", contents, fixed(0)))
        else:
            names.forget_arrays(target)

    def hand_over(self, value: Term) -> None:
        """Code that is not read gets this value, and may change what it points to."""
        if function := lambda_in(value):
            self._hand_over_lambda(function)
        if place := place_in(value):
            self.names.forget_arrays(self.names.load(place))
            self.names.put(place, UNKNOWN)
        self.names.forget_arrays(value)

    def call(self, node: Node) -> Term:
        """A call of a library's function or method, or a `new`."""
        names, function = self.names, field(node, "function")
        if node.type == "new_expression":
            kind, length = text(field(node, "type")), field(field(node, "declarator"), "length")
            count, given = names.value(length) if length else fixed(1), field(node, "arguments")
            contents = self.listed(kind, count, names.value(given).parts) if given else UNKNOWN
            return self.array_of(kind, count, contents)
        arguments = children(field(node, "arguments"))
        values = [names.value(argument) for argument in arguments]
        if function and function.type == "field_expression":
            return self._method(node, function, values)
        name, _, kind = text(function).partition("<")
        name = name.split("::")[-1].strip()
        if name == "make_unique" and kind.endswith("[]>") and values:
            return self.array_of(kind[:-3], values[0], ZEROS)
        if name.endswith("vector") and kind:
            return self.container(kind[:-1], apply("tuple", *values))
        if name == "swap" and len(arguments) == 2:
            for argument, value in zip(arguments, reversed(values), strict=True):
                if place := names.place(argument):
                    names.put(place, value)
            return UNKNOWN
        if re.search("ToSymbol|SymbolAddress", name) and len(arguments) > 1:
            at = int("Address" in name)
            if (place := names.place(arguments[at])) and not pointer_in(values[at]):
                values[at] = holding(place)
        result = self._function(name, values)
        if result is not None:
            return result
        if name == "getline" and len(arguments) > 1 and (place := names.place(arguments[1])):
            names.put(place, UNKNOWN)
        if not _READS_ONLY.fullmatch(name):
            for value in values:
                self.hand_over(value)
        return literal(0) if re.match("cuda[A-Z]", name) else UNKNOWN

    def _function(self, name: str, values: Sequence[Term]) -> Term | None:
        """None for a function that is not known. CUDA's own are taken to succeed."""
        names = self.names
        first, second, third, fourth = [*values, *[UNKNOWN] * 4][:4]
        place, pointer = place_in(first), pointer_in(first)
        match re.sub("Async$", "", name):
            case "malloc":
                return self.allocate(first)
            case "aligned_alloc":
                return self.allocate(second)
            case "calloc":
                return self.allocate(apply("*", first, second), ZEROS)
            case "raw_pointer_cast" | "device_pointer_cast" | "move":
                return first
            case "strlen" if pointer:
                is_as_written = names.contents(pointer).op == "fixed"
                return self._letters.get(pointer.array, UNKNOWN) if is_as_written else UNKNOWN
            case "getopt" | "getopt_long":
                return apply("-", fixed(0), ARGC)
            case "checkCmdLineFlag":
                return fixed(0)
            case "cudaMalloc" | "cudaMallocManaged" | "cudaMallocHost" | "cudaHostAlloc" if place:
                names.put(place, self.allocate(second))
            case "cudaMallocPitch" if place and (pitch_place := place_in(second)):
                pitch = apply("*", apply("c/", apply("+", third, fixed(511)), _PITCH), _PITCH)
                array = self.allocate(apply("*", pitch, fourth))
                self.rows[array.label.array] = fourth
                names.put(pitch_place, pitch)
                names.put(place, array)
            case "cudaHostGetDevicePointer" | "cudaGetSymbolAddress" if place and pointer_in(second):
                names.put(place, second)
            case "memset" | "cudaMemset" if pointer:
                self.fill(pointer, ZEROS if Values()(second) == 0 else UNKNOWN, third)
            case "memcpy" | "cudaMemcpy" | "cudaMemcpyFromSymbol":
                self.copy(first, second, third)
            case "cudaMemcpyToSymbol" if len(values) < 4 or Values()(fourth) == 0:
                self.copy(first, second, third)
            case "cudaMemcpy2D":
                self.copy(first, third, fixed(0))
            case "fill" | "iota" | "sequence" if pointer and (end := pointer_in(second)):
                start = literal(0) if len(values) < 3 else third
                step = apply("*", _INDEX, fourth) if len(values) > 3 else _INDEX
                count = apply("c/", end.offset, names.size_of(pointer.kind))
                self.fill_cells(pointer, _INDEX, start if name == "fill" else apply("+", start, step), count)
            case "fill_n" if pointer:
                self.fill_cells(pointer, _INDEX, third, second)
            case "copy" if pointer and (end := pointer_in(second)) and (target := pointer_in(third)):
                count = apply("c/", apply("-", end.offset, pointer.offset), names.size_of(pointer.kind))
                size = apply("*", count, names.size_of(target.kind))
                self.fill(target, self._as(target.kind, names.contents(pointer)), size)
            case _:
                return None
        return literal(0)

    def _method(self, call: Node, function: Node, values: Sequence[Term]) -> Term:
        names, owner = self.names, field(function, "argument")
        name, value = text(field(function, "field")), names.value(owner)
        pointer, place = pointer_in(value), names.place(owner)
        kind = vector_element(names.plain(names.kind_at(place))) if place else None
        if pointer and name in ("data", "begin", "cbegin", "get", "c_str"):
            return value
        if pointer and name in ("end", "cend"):
            return holding(replace(pointer, offset=pointer.array.parts[0]))
        if pointer and name in ("size", "length"):
            return self.length(pointer)
        if name in ("size", "numel"):  # a tensor's, or that of a vector from elsewhere
            return self._extents.setdefault((value.root, text(call)), named(text(call)))
        if place and kind and name in ("resize", "assign"):
            made = self.container(kind, apply("tuple", *values))
            if pointer and name == "resize":  # it keeps what it held
                names.forget_arrays(made)
            names.put(place, made)
        elif place and name in _RESIZES:
            names.put(place, UNKNOWN)
        else:
            for each in (value, *values):
                self.hand_over(each)
        return UNKNOWN


def vector_element(kind: str) -> str | None:
    """The `float` of `std::vector<float>` or `thrust::device_vector<float>`."""
    found = re.fullmatch(r"[\w:]*vector\s*<(.*)>", kind)
    return found[1].strip() if found else None
