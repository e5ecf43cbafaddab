"""Which value each event carries, what it was made from, and whether it goes on to an output."""

from collections.abc import Sequence

import numpy as np

from ...core.problems.reference import Number
from ...core.trace.data import CONSTANT, GARBAGE, OUTSIDE, Events, Kind, Trace
from ..story import MANY, Value
from .layout import Layout, numbers_of


class Provenance:
    def __init__(self, trace: Trace, layout: Layout, undrawn: np.ndarray) -> None:
        self.numbers: list[Number | None] = []
        self.parts: list[tuple[int, ...]] = []
        self.inputs: list[int] = []
        self.undrawn: list[int] = []
        self.padding: set[int] = set()
        self.of_event = [-1] * len(trace.events)
        self.start = np.full(layout.slots, -1)
        order = _causes_first(trace.events)
        self._follow(trace, layout, undrawn.tolist(), order)
        self.useful = _useful(trace, order)

    def add(
        self, number: Number | None, parts: tuple[int, ...] = (), inputs: int = 0, undrawn: int = 0
    ) -> int:
        for part in parts:
            inputs, undrawn = inputs + self.inputs[part], undrawn + self.undrawn[part]
        self.numbers.append(number)
        self.parts.append(parts)
        self.inputs.append(inputs if inputs < MANY else MANY)
        self.undrawn.append(undrawn if undrawn < MANY else MANY)
        return len(self.numbers) - 1

    def _follow(self, trace: Trace, layout: Layout, undrawn: list[int], order: Sequence[int]) -> None:
        events, of_event, bits = trace.events, self.of_event, trace.events.bits.tolist()
        numbers, roles, slots = numbers_of(events, layout.types), layout.role.tolist(), layout.slot.tolist()
        kinds, lefts, rights = events.kind.tolist(), events.left.tolist(), events.right.tolist()
        cells = list(zip(events.array.tolist(), events.offset.tolist(), strict=True))
        found: dict[tuple[tuple[int, int], int], int] = {}
        met, padders, types = set(), _padders(events), layout.types.tolist()
        for event in order:
            kind, left, right, number = kinds[event], lefts[event], rights[event], numbers[event]
            if kind >= Kind.BARRIER:  # or a comparison, which has no value either
                continue
            moved = kind == Kind.SHUFFLE or (kind in (Kind.LOAD, Kind.STORE) and bits[left] == bits[event])
            if moved and left >= 0 and of_event[left] >= 0:
                value = of_event[left]
                known = self.numbers[value] is not None and types[left] == types[event]
                if kind != Kind.SHUFFLE and not known and repr(self.numbers[value]) != repr(number):
                    value = self.add(number, (value,))  # the same bits, retyped
            elif left == GARBAGE and right == OUTSIDE:
                value = self.add(number if trace.origin.device and kind == Kind.LOAD else None)
            elif kind == Kind.LOAD and left < 0:
                if (value := found.get((cells[event], bits[event]), -1)) < 0:
                    is_input = roles[event] != "output" and left == OUTSIDE
                    # What a cell holds once the block has been there came from another block.
                    drawn = slots[event] >= 0 and slots[event] not in met
                    value = self.add(number, (), is_input, is_input and not drawn)
                    found[cells[event], bits[event]] = value
                    if drawn:
                        self.start[slots[event]] = value
            else:
                parts = tuple([of_event[e] for e in (left, right) if e >= 0 and of_event[e] >= 0])
                value = self.add(number, parts, undrawn[event], undrawn[event])
                if event in padders or (
                    parts
                    and self.padding.issuperset(parts)
                    and GARBAGE not in (left, right)
                    and any(
                        e >= 0 and (kinds[e] == Kind.SHUFFLE or numbers[e] == number) for e in (left, right)
                    )
                ):
                    self.padding.add(value)
            met.add(slots[event])
            of_event[event] = value

    def keep(self, drawn: np.ndarray) -> tuple[tuple[Value, ...], np.ndarray]:
        """Only the values that some cell shows, and the new index of each old one (and -1 for -1)."""
        renumbered = np.full(len(self.numbers) + 1, -1)
        renumbered[drawn] = np.arange(len(drawn))
        index, values = renumbered.tolist(), []
        for value in drawn.tolist():
            parts = {index[part] for part in self.parts[value]}
            if -1 in parts:
                parts = self._drawn_parts(value, index)
            counts = self.inputs[value], self.undrawn[value]
            values.append(Value(self.numbers[value], tuple(sorted(parts)), *counts, value in self.padding))
        return tuple(values), renumbered

    def _drawn_parts(self, value: int, index: list[int]) -> set[int]:
        parts, seen, todo = set(), set(), list(self.parts[value])
        while todo:
            if (part := todo.pop()) not in seen:
                seen.add(part)
                if index[part] >= 0:
                    parts.add(index[part])
                else:
                    todo += self.parts[part]
        return parts


def _causes_first(events: Events) -> Sequence[int]:
    """The rows, each after its operands. Only a GPU's are not in that order already."""
    if (events.left < np.arange(len(events))).all():
        return range(len(events))
    left, right, order = events.left.tolist(), events.right.tolist(), []
    opened, todo = [False] * len(events), [(row, False) for row in reversed(range(len(events)))]
    while todo:
        row, ready = todo.pop()
        if ready:
            order.append(row)
        elif row >= 0 and not opened[row]:
            opened[row] = True
            todo += [(row, True), (left[row], False), (right[row], False)]
    return order


def _padders(events: Events) -> set[int]:
    """The events that bring in a constant. One that differs from thread to thread is an index or a count."""
    constant = (events.left == CONSTANT) & (events.right < 0) & (events.right != GARBAGE)
    rows = np.flatnonzero(constant & np.isin(events.kind, (Kind.STORE, Kind.SHUFFLE, Kind.COMBINE)))
    sites, kinds = np.unique(
        np.unique([events.site[rows].astype("u8"), events.bits[rows]], axis=1)[0], return_counts=True
    )
    return set(rows[np.isin(events.site[rows], sites[kinds == 1])].tolist())


def _useful(trace: Trace, order: Sequence[int]) -> list[bool]:
    events = trace.events
    writes = np.isin(events.kind, (Kind.STORE, Kind.ATOMIC))
    leaves = writes & np.isin(
        events.array, [i for i, array in enumerate(trace.arrays) if array.space == "global"]
    )
    # A cell that loses a comparison has had its say. In a shuffle, every lane compares and few matter.
    shuffled = np.append(events.kind == Kind.SHUFFLE, False)
    decides = (events.kind == Kind.COMPARE) & ~shuffled[np.maximum([events.left, events.right], -1)].any(
        axis=0
    )
    useful = (leaves | decides if leaves.any() else np.ones(len(events), bool)).tolist()
    left, right = events.left.tolist(), events.right.tolist()
    for event in reversed(order):
        if useful[event]:
            for operand in (left[event], right[event]):
                if operand >= 0:
                    useful[operand] = True
    # A compiler may store a running total, and go on with its copy in a register.
    for event in np.flatnonzero((events.kind == Kind.STORE) & (events.left >= 0)).tolist():
        useful[event] |= useful[left[event]] and bool(events.kind[left[event]] == Kind.COMBINE)
    return useful
