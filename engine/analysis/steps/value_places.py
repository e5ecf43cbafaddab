"""Where each value is drawn, while the steps are drafted."""

from collections import defaultdict

import numpy as np

from ...core.trace.data import Kind
from ..operations import Operation
from ..story import Strip
from .flow import Flow
from .registers import Registers
from .step_writes import Write


class Places:
    """Holds the events' columns as lists, with operands that look through conversions of type."""

    def __init__(self, flow: Flow, undrawn: np.ndarray, registers: Registers) -> None:
        events, self.flow, self.registers = flow.events, flow, registers
        self.kind, self.thread, self.offset = (
            events.kind.tolist(),
            events.thread.tolist(),
            events.offset.tolist(),
        )
        self.left, self.right, self.constant = (
            flow.left.tolist(),
            flow.right.tolist(),
            events.constant.tolist(),
        )
        self.slot, self.role, self.undrawn = (
            flow.layout.slot.tolist(),
            flow.layout.role.tolist(),
            undrawn.tolist(),
        )
        self._round_of = flow.round_of.tolist()
        self._operations = [flow.operation(round_.rows[0]) for round_ in flow.rounds]
        self._strips = flow.layout.strip_of_slots
        self._indices = [index for strip in flow.layout.strips for index in strip.indices.tolist()]
        self.place: dict[int, int] = {}
        """The slot in which an event's value was last drawn."""
        self.partners: dict[int, list[int]] = {}
        """For a cell that was last written together with others, all of them."""
        self.upwards = False
        """Whether the winner of two cells last went to the upper."""

    def of(self, event: int) -> int:
        if (slot := self.place.get(event)) is not None:
            return slot
        return self.slot[event] if event >= 0 and self.kind[event] == Kind.LOAD else -1

    def held(self, writes: list[Write]) -> list[Write]:
        """Note where these writes put their values."""
        self.place.update([(write.event, write.target) for write in writes if write.event >= 0])
        first = self.registers.first
        self.registers.holds.update([(w.target, max(w.event, -1)) for w in writes if w.target >= first])
        return writes

    def in_register(self, event: int) -> bool:
        return event >= 0 and self.registers.holds.get(self.place.get(event, -1)) == event

    def note_partners(self, writes: list[Write]) -> None:
        cells: dict[int, list[int]] = defaultdict(list)
        for write in sorted(writes, key=lambda each: each.target):
            cells[write.thread].append(write.target)
        self.partners |= {slot: own for own in cells.values() if own[1:] for slot in own}

    def operation(self, event: int) -> Operation:
        return self._operations[self._round_of[event]]

    def strip_of(self, slot: int) -> Strip:
        return (slot >= self.registers.first and self.registers.at(slot)) or self._strips[slot]

    def distance(self, a: int, b: int) -> int | None:
        if a < 0 or b < 0:
            return None
        if a < len(self._strips) > b:
            return abs(self._indices[a] - self._indices[b]) if self._strips[a] is self._strips[b] else None
        return abs(a - b) if self.strip_of(a) is self.strip_of(b) else None  # registers have no gaps
