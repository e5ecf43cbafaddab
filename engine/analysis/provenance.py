"""Which value each event carries, what it was made from, and whether it goes on to an output."""

import numpy as np

from ..problems.reference import Number
from ..trace.data import GARBAGE, OUTSIDE, Kind, Trace
from .layout import Layout, numbers_of
from .story import Value

_MANY = 1 << 40


class Provenance:
    def __init__(self, trace: Trace, layout: Layout, undrawn: np.ndarray) -> None:
        self.numbers: list[Number | None] = []
        self.parts: list[tuple[int, ...]] = []
        self.inputs: list[int] = []
        self.of_event: list[int] = []
        self.start = np.full(layout.slots, -1)
        self.seen_instead: dict[int, int] = {}
        """For a write whose cell a later read found otherwise, as after a race on a GPU: what it found."""
        self._follow(trace, layout, undrawn.tolist())
        self.useful = _useful(trace)

    def add(self, number: Number | None, parts: tuple[int, ...] = (), inputs: int = 0) -> int:
        self.numbers.append(number)
        self.parts.append(parts)
        self.inputs.append(min(inputs + sum(self.inputs[part] for part in parts), _MANY))
        return len(self.numbers) - 1

    def _follow(self, trace: Trace, layout: Layout, undrawn: list[int]) -> None:
        events, of_event, bits = trace.events, self.of_event, trace.events.bits.tolist()
        numbers, roles, slots = numbers_of(events, layout.types), layout.role.tolist(), layout.slot.tolist()
        found: dict[tuple[int, int], int] = {}
        columns = (
            column.tolist()
            for column in (events.kind, events.left, events.right, events.array, events.offset)
        )
        for event, (kind, left, right, array, offset) in enumerate(zip(*columns, strict=True)):
            number = numbers[event]
            if kind >= Kind.BARRIER:
                value = -1
            elif left >= 0 and (
                kind == Kind.SHUFFLE or (kind in (Kind.LOAD, Kind.STORE) and bits[left] == bits[event])
            ):
                value = of_event[left]
                if kind != Kind.SHUFFLE and repr(self.numbers[value]) != repr(
                    number
                ):  # the same bits, retyped
                    value = self.add(number, (value,))
            elif left == GARBAGE and right == OUTSIDE:
                value = self.add(number if trace.origin.device and kind == Kind.LOAD else None)
            elif kind == Kind.LOAD and left < 0:
                if (value := found.get((array, offset), -1)) < 0:
                    role, slot = roles[event], slots[event]
                    value = found[array, offset] = self.add(
                        number, inputs=role != "output" and left == OUTSIDE
                    )
                    if slot >= 0:
                        self.start[slot] = value
            else:
                value = self.add(
                    number,
                    tuple(of_event[e] for e in (left, right) if e >= 0 and of_event[e] >= 0),
                    undrawn[event],
                )
                if kind == Kind.LOAD:
                    self.seen_instead.setdefault(left, value)
            of_event.append(value)

    def keep(self, drawn: np.ndarray) -> tuple[tuple[Value, ...], np.ndarray]:
        """Only the values that some cell shows, and the new index of each old one (and -1 for -1)."""
        renumbered = np.full(len(self.numbers) + 1, -1)
        renumbered[drawn] = np.arange(len(drawn))
        index, values = renumbered.tolist(), []
        for value in drawn.tolist():
            parts, seen, todo = [], set(), list(self.parts[value])
            while todo:
                part = todo.pop()
                if part not in seen:
                    seen.add(part)
                    if index[part] >= 0:
                        parts.append(index[part])
                    else:
                        todo += self.parts[part]
            values.append(Value(self.numbers[value], tuple(sorted(parts)), self.inputs[value]))
        return tuple(values), renumbered


def _useful(trace: Trace) -> list[bool]:
    events = trace.events
    writes = np.isin(events.kind, (Kind.STORE, Kind.ATOMIC))
    leaves = writes & np.isin(
        events.array, [i for i, array in enumerate(trace.arrays) if array.space == "global"]
    )
    useful = (leaves if leaves.any() else np.ones(len(events), bool)).tolist()
    left, right = events.left.tolist(), events.right.tolist()
    for event in reversed(range(len(events))):
        if useful[event]:
            for operand in (left[event], right[event]):
                if operand >= 0:
                    useful[operand] = True
    return useful
