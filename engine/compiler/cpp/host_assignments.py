"""Assignments in C++ host code: to a variable, or to the cells of an array that a loop fills."""

from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from ..host.terms import UNKNOWN, Term, apply, literal, within
from .host_memory import Memory, constant, vector_element
from .host_objects import pointer_in
from .host_values import c_operator
from .syntax import field, text


class Loop(NamedTuple):
    counter: Term
    """Its `i`, if it counts up from 0."""
    turns: Term
    depth: int
    """The number of conditions that hold in its body."""


def assign(memory: Memory, node: Node, loops: Sequence[Loop], depth: int) -> Term:
    """`depth` is the number of conditions that hold where it stands."""
    names, target = memory.names, field(node, "left", "argument")
    sign, right = text(field(node, "operator")), field(node, "right")
    before, value = names.value(target), names.value(right) if right else literal(1)
    if (place := names.place(target)) and names.plain(names.kind_at(place)) == "string":
        value = UNKNOWN
    elif (pointer := pointer_in(before)) and sign != "=":
        value = names.moved(pointer, value if "+" in sign else apply("-", literal(0), value))
    elif sign != "=":
        value = apply(c_operator(sign[:-1]), before, value)
    if text(target).isidentifier():
        names.cell(text(target), "auto")
    if place := names.place(target):
        element = vector_element(names.plain(names.kind_at(place)))
        names.put(place, memory.container(element, value) if element else value)
    else:
        _assign_cell(memory, target, value, loops if loops and loops[-1].depth == depth else ())
    return before if text(node).endswith(("++", "--")) else value


def _assign_cell(memory: Memory, target: Node | None, value: Term, loops: Sequence[Loop]) -> None:
    names = memory.names
    is_cell = target and target.type in ("subscript_expression", "pointer_expression")
    pointer = pointer_in(names.value(field(target, "argument"))) if is_cell else None
    index = names.index(target)
    if pointer and (count := _cells_visited(loops, index, value)):
        memory.fill_cells(pointer, index, value, count)
    elif pointer and index is literal(0):
        memory.fill(pointer, constant(value), names.size_of(pointer.kind))
    else:
        names.forget(target)


def _cells_visited(loops: Sequence[Loop], index: Term, value: Term) -> Term | None:
    """How many cells the loops around store to, if `index` is their `i`, or `i * columns + j`."""
    if not loops:
        return None
    inner, columns, depth = loops[-1]
    if index is inner:
        return columns
    for outer, rows, outer_depth in loops[-2:-1]:
        starts = (apply("*", outer, columns), apply("*", columns, outer))
        flat = index.op == "+" and any({*index.parts} == {start, inner} for start in starts)
        if flat and outer_depth == depth - 1 and not within(value, {index: None}) & {outer, inner}:
            return apply("*", rows, columns)
    return None
