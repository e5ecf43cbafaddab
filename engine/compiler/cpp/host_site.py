"""What one `kernel<T><<<grid, block, bytes>>>(...)` says, given all that is known where it stands."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from ..host.launch import Site
from ..host.terms import UNKNOWN, Term, literal
from .chunks import Chunk
from .declarations import Declared, template_parameters
from .host_memory import Memory
from .syntax import expression

Passed = Sequence[tuple[Declared, Node | None]]


def site_of(memory: Memory, line: int, shape: Sequence[Node], passed: Passed) -> Site:
    value = memory.names.value
    arrays = [(parameter, node) for parameter, node in passed if parameter.is_array]
    grid, block, shared = [*map(value, shape), literal(0), literal(0), literal(0)][:3]
    return Site(
        line,
        grid,
        block,
        shared,
        scalars={parameter.name: value(node) for parameter, node in passed if not parameter.is_array},
        fills={parameter.name: memory.contents(node) for parameter, node in arrays},
        allocations={parameter.name: memory.length(node, parameter.element) for parameter, node in arrays},
    )


def template_of(memory: Memory, kernel: Chunk, listed: str, passed: Passed) -> tuple[Term | str, ...]:
    """The arguments that are listed, and then the types that the call lets the compiler deduce."""
    names = memory.names
    arguments = [each.strip() for each in re.split(r",(?![^<(]*[>)])", listed) if listed]
    for deduced in template_parameters(kernel)[len(arguments) :]:
        kinds = (memory.kind(node) for parameter, node in passed if parameter.element == deduced.name)
        arguments.append(next(kinds, "").removeprefix("auto"))
    terms = ((each, names.value(expression(each))) for each in arguments)
    return tuple(
        names.plain(each).removeprefix("typename") if term is UNKNOWN or each in names.undeclared else term
        for each, term in terms
    )
