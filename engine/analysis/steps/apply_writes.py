"""A step's writes, played on the cells: what each one really read, and which of them stay."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.number_types import NAMED, TYPES
from ...core.problems.reference import Number
from ...core.trace.data import CONSTANT, GARBAGE, Kind, Trace
from ..membership import among
from ..operations import Operation, follows
from ..rounds import barriers_passed
from ..story import MADE_HERE, Moves, OddRead
from .atomic_order import AtomicOrder
from .layout import StripLayout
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
    partial: set[int]
    """The cells with operands that are in no drawn cell."""
    reads: list[list[tuple[int, int]]]
    """For each write, the slot and the value of each operand."""


class Board:
    """The cells, as the steps so far have left them."""

    def __init__(
        self,
        trace: Trace,
        layout: StripLayout,
        provenance: Provenance,
        drafts: list[Draft],
        queues: AtomicOrder,
    ) -> None:
        events = self.events = trace.events
        self.layout, self.provenance, self.queues = layout, provenance, queues
        self.strips = layout.strip_of_slots
        self.cells = provenance.start.copy()
        self.kind, self.left = events.kind.tolist(), events.left.tolist()
        self.on_gpu = bool(trace.origin.device)
        self.raced = {hazard.array for hazard in trace.hazards if hazard.kind.startswith("race")}
        self.drafts = drafts
        reloads = (
            np.flatnonzero((events.kind == Kind.LOAD) & (events.left >= 0)).tolist() if self.on_gpu else []
        )
        self.outlasting = {
            self.left[load] for load in reloads if self.epoch[load] > self.epoch[self.left[load]]
        }
        """A GPU's writes that were still there after a barrier, and so were the last to their cells."""
        self.writers: dict[int, Write] = {}
        self._paddings: dict[tuple[int, ...], int] = {}
        self._given: set[int] = set()

    @cached_property
    def epoch(self) -> list[int]:
        return barriers_passed(self.events).tolist()

    @cached_property
    def step_of(self) -> dict[int, int]:
        """For each event that is a write, its step."""
        return {write.event: index for index, draft in enumerate(self.drafts) for write in draft.writes}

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
        before, writes, of_event = self.cells.tolist(), draft.writes, self.provenance.of_event
        values = [of_event[write.event] if write.event >= 0 else self.value_of(write) for write in writes]
        reads = [self._reads(write, before) for write in writes]
        winners = {write.target: place for place, write in enumerate(writes)}
        kept, lost, unsure = set(range(len(writes))), set[int](), False
        if len(winners) < len(writes):
            groups: dict[int, list[int]] = defaultdict(list)
            for place, write in enumerate(writes):
                groups[write.target].append(place)
            for target, group in (each for each in groups.items() if each[0] >= 0 and len(each[1]) > 1):
                last = max(group, key=lambda p: (writes[p].event in self.outlasting, writes[p].event))
                winners[target], chain = last, _chain(target, group, last, values, reads, before[target])
                if draft.kind != "atomic":
                    kept -= set(group) - chain
                rivals = {p for p in group if p not in kept and self._differ(writes[p], writes[last])}
                lost |= rivals
                unsure |= bool(rivals) and self.on_gpu and writes[last].event not in self.outlasting

        odd_reads = [
            (writes[place], odd)
            for place, own in enumerate(reads)
            for side, (slot, value) in enumerate(own)
            if value != before[slot] and slot >= 0 <= value and (place in kept or place in lost)
            if (odd := self._odd(writes[place], writes[place].reads[side], slot, value, index))
        ]
        changed = {t: place for t, place in winners.items() if t >= 0 and writes[place].event != UNCHANGED}
        self.cells = self.cells.copy()
        self.cells[list(changed)] = [values[place] for place in changed.values()]
        self.writers.update({target: writes[place] for target, place in changed.items()})

        moves, cut = self._moves(draft, reads, kept, lost)
        chosen = writes if len(kept) == len(writes) else [writes[place] for place in sorted(kept)]
        partial = {write.target for write in chosen if write.undrawn} | cut
        return Played(self.cells, moves, chosen, len(lost), unsure, odd_reads, partial - {-1}, reads)

    def _moves(
        self, draft: Draft, reads: list[list[tuple[int, int]]], kept: set[int], lost: set[int]
    ) -> tuple[Moves, set[int]]:
        """A move for each two operands of a write; and the targets of those that are left out."""
        places, operands = list[int](), list[int]()
        for place, own in enumerate(reads):
            for operand in own:
                operands += operand
            if len(own) % 2 or not own:
                operands += (-1, -1) if own else (-1, -1, -1, -1)
            places += (place,) * ((len(own) + 1) // 2 or 1)
        left, left_value, right, right_value = np.array(operands[: 4 * MAX_MOVES]).reshape(-1, 4).T
        writes, useful = draft.writes, self.provenance.useful
        event, thread, target = np.array([*zip(*writes, strict=True)][:3])
        used = np.array([write.event < 0 or useful[write.event] for write in writes])
        if draft.group and draft.group.together:
            used = among(thread, thread[used])
        stays, gone = (among(np.arange(len(writes)), list(chosen)) for chosen in (kept, lost))
        cut, rows = {writes[p].target for p in places[MAX_MOVES:] if p in kept}, np.array(places[:MAX_MOVES])
        event, thread, target, used, stays, gone = (
            c[rows] for c in (event, thread, target, used, stays, gone)
        )
        chooser, turn = self.queues.choosers(event), self.queues.turns(event, target)
        return Moves(
            thread, left, right, target, left_value, right_value, used, stays, gone, chooser, turn
        ), cut

    def eps(self, draft: Draft) -> float:
        rows = [round_.rows[0] for round_ in draft.rounds if round_.rows]
        return max((TYPES[code].eps for code in self.layout.types[rows].tolist()), default=0)

    def unexplained(self, draft: Draft, played: Played, operation: Operation) -> set[int]:
        """The cells whose values the operation does not give, of those that have all their operands drawn."""
        numbers, eps, cells = self.provenance.numbers, self.eps(draft), played.cells.tolist()
        undrawn = {write.target for write in played.kept if write.undrawn} | {-1}
        kept = None if played.kept is draft.writes else set(map(id, played.kept))
        operands: dict[int, list[Number | None]] = defaultdict(list)
        for write, reads in zip(draft.writes, played.reads, strict=True):
            if write.target not in undrawn and (kept is None or id(write) in kept):
                operands[write.target] += [numbers[value] for slot, value in reads if slot >= 0 <= value]
        return {
            target
            for target, own in operands.items()
            if own and not follows(operation, own, numbers[cells[target]], eps)
        }

    def _reads(self, write: Write, before: list[int]) -> list[tuple[int, int]]:
        """Each operand's slot and value. A constant is in its cell only if that is drawn there."""
        reads, of_event = [], self.provenance.of_event
        for slot, event in zip(write.sources, write.reads, strict=True):
            if slot >= 0 <= event:
                reads.append((slot, of_event[event]))
                continue
            value = of_event[event] if event >= 0 else before[slot] if slot >= 0 else -1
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
