"""What one `kernel<T><<<grid, block, bytes>>>(...)` says, given all that is known where it stands."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from ..host.site import START, PassedArray, Site
from ..host.terms import UNKNOWN, Term, apply, literal
from .declarations import Declared
from .host_memory import Memory, constant
from .host_objects import pointer_in
from .kernel_head import KernelHead
from .syntax import expression, text


@dataclass(frozen=True)
class Argument:
    parameter: Declared
    node: Node | None
    value: Term


def site_of(
    memory: Memory,
    kernel: KernelHead,
    line: int,
    sizes: Sequence[Node],
    arguments: Sequence[Argument],
    listed: str,
    conditions: Sequence[Term],
) -> Site:
    """`listed` is the text of the template's arguments."""
    names = memory.names
    grid, block, shared = [*map(names.value, sizes), literal(0), literal(0), literal(0)][:3]
    scalars, arrays = {}, {}
    for argument in arguments:
        was_cast = bool(re.match(r"\(|\w+_cast\s*<", text(argument.node)))
        for name, kind, value in _members(memory, argument):
            if kind.endswith("*"):
                arrays[name] = _array(memory, value, kind[:-1], was_cast)
            else:
                scalars[name] = names.cast(kind, value)
    own = {parameter.name for parameter in (*kernel.parameters, *kernel.template)}
    outer = {n: cell for n, cell in names.cells.maps[-1].items() if n in kernel.words and n not in own}
    values = {name: names.state.get(cell, UNKNOWN) for name, cell in outer.items()}
    on_device = {name: values.pop(name) for name in outer if name in memory.device_variables}
    return Site(
        line=line,
        grid=grid,
        block=block,
        shared_bytes=shared,
        scalars=scalars,
        arrays=arrays,
        variables={
            name: names.contents(pointer) if (pointer := pointer_in(value)) else constant(value)
            for name, value in on_device.items()
        },
        template=_template(memory, kernel, listed, arguments),
        conditions=tuple(conditions),
        constants=values,
        numbers=kernel.numbers,
    )


def _members(memory: Memory, argument: Argument) -> Iterator[tuple[str, str, Term]]:
    """The parameter's name, type and value; for a struct, those of each member."""
    names, parameter = memory.names, argument.parameter
    kind = names.plain(parameter.element + ("*" if parameter.is_array else ""))
    for member, member_kind in names.members_of(kind).items():
        yield f"{parameter.name}.{member}", names.plain(member_kind), names.member(argument.value, member)
    if not names.members_of(kind):
        yield parameter.name, kind, argument.value


def _array(memory: Memory, value: Term, kind: str, was_cast: bool) -> PassedArray:
    names, pointer = memory.names, pointer_in(value)
    if not pointer:
        return PassedArray(memory=value.root if value.root.op == "name" else None)
    shape, fill = memory.length(pointer, kind), names.contents(pointer)
    if (rows := memory.rows.get(pointer.array)) and pointer.offset is START:
        shape = apply("tuple", rows, apply("c/", shape, rows))
    wanted, data = (
        names.element_type(kind),
        names.element_type(memory.data_kinds.get(pointer.array, pointer.kind)),
    )
    if wanted and data and wanted[0] != data[0]:
        fill = apply("if zero", fill)
    elif wanted and wanted[1] > 1:
        fill = apply("if constant", fill)
    # A cast says that the other type is meant, and a buffer of bytes has no type of its own.
    is_told = data and (data == wanted or not (was_cast or data[0].size == 1))
    dtype = data[0].name if data and is_told else None
    return PassedArray(shape, fill, dtype, pointer.array, pointer.offset)


def _template(
    memory: Memory, kernel: KernelHead, listed: str, arguments: Sequence[Argument]
) -> Mapping[str, Term | str]:
    """The arguments that are listed, and then the types that the call lets the compiler deduce."""
    names = memory.names
    texts = [each.strip() for each in re.split(r",(?![^<(]*[>)])", listed) if listed]
    for deduced in kernel.template[len(texts) :]:
        kinds = (_kind(memory, each) for each in arguments if each.parameter.element == deduced.name)
        texts.append(next(filter(None, kinds), ""))
    terms = ((each, names.value(expression(each))) for each in texts)
    chosen = (
        names.plain(each).removeprefix("typename")
        if parameter.is_type or term is UNKNOWN or each in names.undeclared
        else term
        for parameter, (each, term) in zip(kernel.template, terms, strict=False)
    )
    return {parameter.name: each for parameter, each in zip(kernel.template, chosen, strict=False)}


def _kind(memory: Memory, argument: Argument) -> str:
    """The type of a variable's values, or of an object that is made on the spot, such as `Add()`."""
    if made := re.fullmatch(r"([\w:<>]+)(\(\)|\{\})", text(argument.node)):
        return made[1]
    if (pointer := pointer_in(argument.value)) and pointer.kind:
        return pointer.kind
    place = memory.names.place(argument.node)
    return memory.names.kind_at(place).removesuffix("*").removeprefix("auto") if place else ""
