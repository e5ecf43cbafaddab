"""Which value each event carries, what it was made from, and whether it goes on to an output."""

from collections.abc import Sequence

import numpy as np

from ...core.problems.reference import Number
from ...core.trace.data import CONSTANT, GARBAGE, OUTSIDE, Events, Kind, Trace
from ..membership import among
from ..story import MANY, Value
from .layout import StripLayout, numbers_of


class Provenance:
    def __init__(self, trace: Trace, layout: StripLayout, undrawn: np.ndarray) -> None:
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
            inputs += self.inputs[part]
            undrawn += self.undrawn[part]
        self.numbers.append(number)
        self.parts.append(parts)
        self.inputs.append(inputs if inputs < MANY else MANY)
        self.undrawn.append(undrawn if undrawn < MANY else MANY)
        return len(self.numbers) - 1

    def _follow(self, trace: Trace, layout: StripLayout, undrawn: list[int], order: Sequence[int]) -> None:
        events, of_event, bits = trace.events, self.of_event, trace.events.bits.tolist()
        numbers, slots, types = numbers_of(events, layout.types), layout.slot.tolist(), layout.types.tolist()
        kinds, lefts, rights = events.kind.tolist(), events.left.tolist(), events.right.tolist()
        arrays, offsets, outputs = (
            events.array.tolist(),
            events.offset.tolist(),
            (layout.role == "output").tolist(),
        )
        found: dict[tuple[int, int, int], int] = {}
        met, padders, padding = set(), _padders(events), self.padding
        load, store, shuffle, barrier = map(int, (Kind.LOAD, Kind.STORE, Kind.SHUFFLE, Kind.BARRIER))
        for event in order:
            kind, left = kinds[event], lefts[event]
            if kind >= barrier:  # or a comparison, which has no value either
                continue
            right, number = rights[event], numbers[event]
            moved = left >= 0 and (kind == shuffle or (kind in (load, store) and bits[left] == bits[event]))
            if moved and (value := of_event[left]) >= 0:
                known = self.numbers[value] is not None and types[left] == types[event]
                if kind != shuffle and not known and repr(self.numbers[value]) != repr(number):
                    value = self.add(number, (value,))  # the same bits, retyped
            elif left == GARBAGE and right == OUTSIDE:
                value = self.add(number if trace.origin.device and kind == load else None)
            elif kind == load and left < 0:
                if (value := found.get(key := (arrays[event], offsets[event], bits[event]), -1)) < 0:
                    is_input = left == OUTSIDE and not outputs[event]
                    # What a cell holds once the block has been there came from another block.
                    drawn = slots[event] >= 0 and slots[event] not in met
                    value = found[key] = self.add(number, (), is_input, is_input and not drawn)
                    if drawn:
                        self.start[slots[event]] = value
            else:
                first, second = of_event[left] if left >= 0 else -1, of_event[right] if right >= 0 else -1
                both = first >= 0 and second >= 0
                parts = (first, second) if both else (max(first, second),) if max(first, second) >= 0 else ()
                value = self.add(number, parts, undrawn[event], undrawn[event])
                if event in padders or (
                    parts
                    and padding.issuperset(parts)
                    and GARBAGE not in (left, right)
                    and any(e >= 0 and (kinds[e] == shuffle or numbers[e] == number) for e in (left, right))
                ):
                    padding.add(value)
            met.add(slots[event])
            of_event[event] = value

    def keep(self, drawn: np.ndarray) -> tuple[tuple[Value, ...], np.ndarray]:
        """Only the values that some cell shows, and the new index of each old one (and -1 for -1)."""
        renumbered = np.full(len(self.numbers) + 1, -1)
        renumbered[drawn] = np.arange(len(drawn))
        index, values = renumbered.tolist(), []
        for value in drawn.tolist():
            parts: tuple[int, ...] = ()
            if own := self.parts[value]:
                found = {index[part] for part in own}
                parts = tuple(sorted(self._drawn_parts(value, index) if -1 in found else found))
            number, inputs, undrawn = self.numbers[value], self.inputs[value], self.undrawn[value]
            values.append(Value(number, parts, inputs, undrawn, value in self.padding))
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
    """The rows but for barriers, each after its operands. Only a GPU's are not in that order already."""
    if (events.left < np.arange(len(events))).all():
        return np.flatnonzero(~among(events.kind, (Kind.BARRIER, Kind.WARP_BARRIER))).tolist()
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
    rows = np.flatnonzero(constant & among(events.kind, (Kind.STORE, Kind.SHUFFLE, Kind.COMBINE)))
    if not len(rows):
        return set()
    sites, kinds = np.unique(
        np.unique([events.site[rows].astype("u8"), events.bits[rows]], axis=1)[0], return_counts=True
    )
    return set(rows[np.isin(events.site[rows], sites[kinds == 1])].tolist())


def _useful(trace: Trace, order: Sequence[int]) -> list[bool]:
    events = trace.events
    writes = among(events.kind, (Kind.STORE, Kind.ATOMIC))
    leaves = writes & among(
        events.array, [i for i, array in enumerate(trace.arrays) if array.space == "global"]
    )
    # A cell that loses a comparison has had its say. In a shuffle, every lane compares and few matter.
    shuffled = np.append(events.kind == Kind.SHUFFLE, False)
    decides = (events.kind == Kind.COMPARE) & ~shuffled[np.maximum([events.left, events.right], -1)].any(
        axis=0
    )
    useful = (leaves | decides if leaves.any() else np.ones(len(events), bool)).tolist()
    useful.append(False)  # for index -1, which stands for no operand
    left, right = np.maximum(events.left, -1).tolist(), np.maximum(events.right, -1).tolist()
    for event in reversed(order):
        if useful[event]:
            useful[left[event]] = useful[right[event]] = True
    found = np.array(useful)
    # A compiler may store a running total, and go on with its copy in a register.
    stores = np.flatnonzero((events.kind == Kind.STORE) & (events.left >= 0))
    found[stores] |= found[events.left[stores]] & (events.kind[events.left[stores]] == Kind.COMBINE)
    return found[:-1].tolist()
