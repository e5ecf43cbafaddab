"""A step's writes, played on the cells: what each one really read, and which of them stay."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ...core.number_types import NAMED, TYPES
from ...core.trace.data import CONSTANT, GARBAGE, Kind, Trace
from ..operations import Operation, follows
from ..rounds import barriers_passed
from ..story import MADE_HERE, Moves, OddRead
from .atomic_order import AtomicOrder
from .layout import Layout
from .provenance import Provenance
from .step_writes import UNCHANGED, Draft, Write

MAX_MOVES = 1 << 15


@dataclass(frozen=True, eq=False)
class Played:
    cells: np.ndarray
    """After the step."""
    moves: Moves
    kept: list[Write]
    """The writes that go into what their cells hold after the step."""
    lost: int
    """How many others were overwritten by another thread."""
    unsure: bool
    """Whether it is unknown which of a GPU's writes to some cell came last."""
    odd_reads: list[tuple[Write, OddRead]]
    operands: dict[int, list[int]]
    """For each cell written, the values in drawn cells that its own is made from."""
    partial: set[int]
    """The cells that have other operands too."""
    reads: list[list[tuple[int, int]]]
    """For each write, the slot and the value of each operand."""


class Board:
    """The cells, as the steps so far have left them."""

    def __init__(
        self, trace: Trace, layout: Layout, provenance: Provenance, drafts: list[Draft], queues: AtomicOrder
    ) -> None:
        events = self.events = trace.events
        self.layout, self.provenance, self.queues = layout, provenance, queues
        self.strips = [strip for strip in layout.strips for _ in strip.slots]
        self.cells = provenance.start.copy()
        self.kind, self.left, self.epoch = (
            events.kind.tolist(),
            events.left.tolist(),
            barriers_passed(events).tolist(),
        )
        self.on_gpu = bool(trace.origin.device)
        self.raced = {hazard.array for hazard in trace.hazards if hazard.kind.startswith("race")}
        self.step_of = {write.event: index for index, draft in enumerate(drafts) for write in draft.writes}
        self.outlasting = {
            self.left[load]
            for load in np.flatnonzero((events.kind == Kind.LOAD) & (events.left >= 0)).tolist()
            if self.on_gpu and self.epoch[load] > self.epoch[self.left[load]]
        }
        """A GPU's writes that were still there after a barrier, and so were the last to their cells."""
        self.writers: dict[int, Write] = {}
        self._paddings: dict[tuple[int, ...], int] = {}
        self._given: set[int] = set()

    def value_of(self, write: Write) -> int:
        if write.event >= 0:
            return self.provenance.of_event[write.event]
        if write.event == UNCHANGED:
            return int(self.cells[write.target])
        held = NAMED[self.strips[write.target].dtype]
        if write.number is not None:
            self._given.add(
                value := self.provenance.add(write.number if held.is_float else int(write.number))
            )
            return value
        halves = tuple(self.events.bits[list(write.padding)].tolist())[-(held.size // 4) :]
        if halves not in self._paddings:
            # A 64-bit value is shuffled in halves, in either order. An identity's low half is all 0s or 1s.
            low, high = sorted((halves[0], halves[-1]), key=lambda half: half not in (0, 0xFFFFFFFF))
            self._paddings[halves] = self.provenance.add(held.from_bits(low | high << 32).item())
            self.provenance.padding.add(self._paddings[halves])
        return self._paddings[halves]

    def play(self, draft: Draft, index: int) -> Played:
        before, writes = self.cells.tolist(), draft.writes
        values = [self.value_of(write) for write in writes]
        reads = [self._reads(write, before) for write in writes]
        groups: dict[int, list[int]] = defaultdict(list)
        for place, write in enumerate(writes):
            groups[write.target].append(place)
        kept, lost, unsure, winners = set(groups.pop(-1, ())), set(), False, {}
        for target, group in groups.items():
            last = winners[target] = max(
                group, key=lambda p: (writes[p].event in self.outlasting, writes[p].event)
            )
            chain = _chain(target, group, last, values, reads, before[target]) if len(group) > 1 else {last}
            kept.update(group if draft.kind == "atomic" else chain)
            rivals = {p for p in group if p not in kept and self._differ(writes[p], writes[last])}
            lost |= rivals
            unsure |= bool(rivals) and self.on_gpu and writes[last].event not in self.outlasting

        odd_reads = []
        operands: dict[int, list[int]] = defaultdict(list)
        for place, write in enumerate(writes):
            for read, (slot, value) in zip(write.reads, reads[place], strict=True):
                if slot < 0 or value < 0 or (place not in kept and place not in lost):
                    continue
                operands[write.target] += [value] if place in kept else []
                if value != before[slot] and (odd := self._odd(write, read, slot, value, index)):
                    odd_reads.append((write, odd))
        self.cells = self.cells.copy()
        for target, last in winners.items():
            if writes[last].event != UNCHANGED:
                self.cells[target], self.writers[target] = values[last], writes[last]

        useful = [write.event < 0 or self.provenance.useful[write.event] for write in writes]
        if draft.group and draft.group.together:
            matter = {write.thread for write, used in zip(writes, useful, strict=True) if used}
            useful = [write.thread in matter for write in writes]
        rows = [
            (
                write.thread,
                *first,
                *second,
                write.target,
                useful[place],
                place in kept,
                place in lost,
                write.event,
            )
            for place, write in enumerate(writes)
            for pair in range(0, max(len(reads[place]), 1), 2)
            for first, second in [(*reads[place][pair : pair + 2], (-1, -1), (-1, -1))[:2]]
        ]
        thread, left, left_value, right, right_value, target_, *flags, event = np.array(
            rows[:MAX_MOVES], int
        ).T
        used, stays, gone = (flag.astype(bool) for flag in flags)
        chooser, turn = self.queues.choosers(event), self.queues.turns(event, target_)
        moves = Moves(thread, left, right, target_, left_value, right_value, used, stays, gone, chooser, turn)
        partial = {writes[place].target for place in kept if writes[place].undrawn}
        partial |= {row[5] for row in rows[MAX_MOVES:] if row[7]}
        chosen = [writes[place] for place in sorted(kept)]
        return Played(
            self.cells, moves, chosen, len(lost), unsure, odd_reads, operands, partial - {-1}, reads
        )

    def eps(self, draft: Draft) -> float:
        rows = [round_.rows[0] for round_ in draft.rounds if round_.rows]
        return max((TYPES[code].eps for code in self.layout.types[rows]), default=0)

    def unexplained(self, draft: Draft, played: Played, operation: Operation) -> set[int]:
        """The cells whose values the operation does not give, of those that have all their operands drawn."""
        numbers, eps = self.provenance.numbers, self.eps(draft)
        undrawn = {write.target for write in played.kept if write.undrawn} | {-1}
        return {
            target
            for target, operands in played.operands.items()
            if target not in undrawn
            and not follows(
                operation, [numbers[value] for value in operands], numbers[played.cells[target]], eps
            )
        }

    def _reads(self, write: Write, before: list[int]) -> list[tuple[int, int]]:
        """Each operand's slot and value. A constant is in its cell only if that is drawn there."""
        reads = []
        for slot, event in zip(write.sources, write.reads, strict=True):
            value = self.provenance.of_event[event] if event >= 0 else before[slot] if slot >= 0 else -1
            absent = event == CONSTANT and slot >= 0 and self.strips[slot].role == "register"
            absent = absent and value not in self.provenance.padding and value not in self._given
            reads.append((-1, -1) if slot < 0 or absent else (slot, value))
        return reads

    def _differ(self, one: Write, other: Write) -> bool:
        """Whether it matters which of two writes to a cell comes last."""
        values = self.value_of(one), self.value_of(other)
        provenance = self.provenance
        # After a butterfly every lane has the whole total, though each added it up in an order of its own.
        totals = (
            provenance.inputs[values[0]] == provenance.inputs[values[1]] > 1 and one.target not in one.sources
        )
        alike = values[0] == values[1] or (
            (provenance.padding.issuperset(values) or (totals and len(one.sources) == 1))
            and len({provenance.numbers[v] for v in values}) == 1
        )
        return one.thread != other.thread and not alike

    def _odd(self, write: Write, read: int, slot: int, value: int, step: int) -> OddRead | None:
        """Why a read got another value than its cell is drawn with. None if the picture need not say."""
        numbers, shown, missed = self.provenance.numbers, int(self.cells[slot]), self.writers.get(slot)
        if (
            self.kind[read] == Kind.LOAD
            and self.layout.slot[read] == slot
            and self.strips[slot].array.partition("[]")[0] in self.raced
        ):
            origin = self.left[read]
            writer = int(self.events.thread[origin]) if origin >= 0 else -1
            if origin >= 0 and writer != write.thread and origin in self.step_of:
                later = self.step_of[origin] >= step
                if later or (missed and origin > missed.event and not self.on_gpu):
                    return OddRead("overwritten", write.thread, slot, value, writer, self.step_of[origin])
            outside = origin < 0 and numbers[value] is not None and self.strips[slot].space == "global"
            if outside and value != self.provenance.start[slot]:
                return OddRead("foreign", write.thread, slot, value)
            if missed and missed.thread != write.thread and self.epoch[read] >= self.epoch[missed.event]:
                return OddRead("stale", write.thread, slot, value, missed.thread, self.step_of[missed.event])
        same = repr(numbers[value]) == repr(numbers[shown] if shown >= 0 else None)
        return (
            None
            if same
            else OddRead("unwritten" if self.left[read] == GARBAGE else "held", write.thread, slot, value)
        )


def _chain(
    target: int,
    group: list[int],
    last: int,
    values: list[int],
    reads: list[list[tuple[int, int]]],
    first: int,
) -> set[int]:
    """Of several writes to one cell, those that lead up to the last. Marks their reads of it."""
    makers, feeds = {values[place]: place for place in reversed(group)}, defaultdict(list)
    for place in group:
        for side, (slot, value) in enumerate(reads[place]):
            if slot == target and value not in (first, -1) and makers.get(value, place) != place:
                feeds[place].append(makers[value])
                reads[place][side] = slot, MADE_HERE
    chain, todo = set(), [last]
    while todo:
        if (place := todo.pop()) not in chain:
            chain.add(place)
            todo += feeds[place]
    return chain
