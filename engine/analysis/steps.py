"""From a trace to its story: the shown block's steps, with the cells after each."""

import math
from dataclasses import replace

import numpy as np

from ..trace.data import CONSTANT, MAX_EVENTS, Kind, Trace
from .captions import Captioner
from .folding import fold
from .join_rounds import Draft, Drafter, Write
from .layout import Layout, lay_out
from .metrics import Cost, Meter, divergent_warps
from .provenance import Provenance
from .rounds import Round, rounds_of
from .story import Moves, Step, Story, Value

MAX_STEPS = 300
_MAX_MOVES = 4096
_MAX_TOLD = 1 << 17
"""Events, after folding. Telling takes about 10 microseconds for each."""


def tell(trace: Trace) -> Story:
    threads = math.prod(trace.passes[trace.shown.launch].block)
    layout = lay_out(trace, threads)
    folded = fold(trace.events, layout)
    cut_short = len(trace.events) >= MAX_EVENTS or len(folded.rows) > _MAX_TOLD
    trace, layout = (
        replace(trace, events=folded.events.head(_MAX_TOLD)),
        layout.of_rows(folded.rows[:_MAX_TOLD]),
    )

    rounds, drafter = rounds_of(trace.events), Drafter(trace.events, layout)
    drafts = drafter.draft(rounds)
    _attach_feeders(trace, rounds, drafts)
    teller = _Teller(trace, layout, threads, drafter, folded.undrawn)
    steps = _with_liveness([teller.step(draft) for draft in drafts[:MAX_STEPS]], layout)
    if folded.sectors and steps:
        busiest = max(range(len(steps)), key=lambda index: steps[index].sectors)
        steps[busiest] = replace(steps[busiest], sectors=steps[busiest].sectors + folded.sectors)

    start = teller.provenance.start
    drawn = np.unique(np.concatenate([start, *(step.cells for step in steps)]))
    values, renumbered = teller.provenance.keep(drawn[drawn >= 0])
    steps = [replace(step, cells=renumbered[step.cells], events=folded.rows[step.events]) for step in steps]
    omitted = max(len(drafts) - MAX_STEPS, int(cut_short))
    return _without_idle_registers(
        Story(threads, layout.strips, values, renumbered[start], tuple(steps), omitted)
    )


def _attach_feeders(trace: Trace, rounds: list[Round], drafts: list[Draft]) -> None:
    """Give each load, shuffle and barrier to a step: the first that uses it, however early it was issued."""
    if not drafts:
        return
    events, step_of = trace.events, np.full(len(trace.events), len(drafts))
    owned = {id(round_) for draft in drafts for round_ in draft.rounds}
    for index, draft in reversed(list(enumerate(drafts))):
        step_of[[row for round_ in draft.rounds for row in round_.rows]] = index
    feeds = np.isin(events.kind, (Kind.LOAD, Kind.SHUFFLE, Kind.CONVERT))
    for _ in range(3):  # a load, then a conversion, then a shuffle
        for side in (events.left, events.right):
            users = np.flatnonzero((side >= 0) & feeds[np.maximum(side, 0)])
            np.minimum.at(step_of, side[users], step_of[users])
    for draft in drafts:
        loads = [r for r in draft.rounds if r.kind == Kind.LOAD and r.rows]
        if draft.kind == "load" and loads and loads[0] is draft.rounds[0]:
            draft.line = int(events.line[loads[0].rows[0]])
    known = {id(round_) for round_ in rounds}
    for draft in drafts:
        draft.rounds = [round_ for round_ in draft.rounds if id(round_) in known]
    steps, current = step_of.tolist(), 0
    for round_ in rounds:
        index = min(steps[row] for row in round_.rows)
        if id(round_) in owned:
            current = index
        else:
            drafts[index if index < len(drafts) else current].rounds.append(round_)


class _Teller:
    def __init__(
        self, trace: Trace, layout: Layout, threads: int, drafter: Drafter, undrawn: np.ndarray
    ) -> None:
        self.trace, self.layout, self.threads = trace, layout, threads
        self.provenance, self.meter = Provenance(trace, layout, undrawn), Meter(trace)
        self.captioner = Captioner(trace.op, threads, drafter.strip, self._value)
        self.cells = self.provenance.start.copy()
        self._paddings: dict[tuple[int, ...], int] = {}

    def _index(self, write: Write) -> int:
        if write.event != CONSTANT:
            return self.provenance.of_event[write.event]
        dtype = np.dtype(self.captioner.strips[write.target].dtype)
        halves = tuple(self.trace.events.bits[list(write.padding)].tolist())[-(dtype.itemsize // 4) :]
        if halves not in self._paddings:
            # A 64-bit value is shuffled in halves, in either order. An identity's low half is all 0s or 1s.
            low, high = sorted((halves[0], halves[-1]), key=lambda half: half not in (0, 0xFFFFFFFF))
            bits = np.array(low | high << 32, "u8").astype(f"u{dtype.itemsize}")
            self._paddings[halves] = self.provenance.add(bits.view(dtype).item())
        return self._paddings[halves]

    def _value(self, write: Write) -> Value:
        """What its cell holds after the step."""
        index = int(self.cells[write.target]) if write.target >= 0 else self._index(write)
        return Value(self.provenance.numbers[index], (), self.provenance.inputs[index])

    def step(self, draft: Draft) -> Step:
        provenance, writes = self.provenance, draft.writes
        self.cells = self.cells.copy()
        for write in sorted(writes, key=lambda w: w.event):
            if write.target >= 0:
                self.cells[write.target] = provenance.seen_instead.get(write.event, self._index(write))
        useful = [write.event < 0 or provenance.useful[write.event] for write in writes]
        telling = [write for write, matters in zip(writes, useful, strict=True) if matters] or writes
        distances: set[int | None] = {write.distance for write in writes if write.distance}
        if (
            draft.kind == "combine"
        ):  # a lane that reads itself spoils no shuffle, but a stray operand here does
            distances |= {write.distance for write in telling}
        stride = (
            distances.pop() or None if len(distances) == 1 and draft.kind in ("combine", "shuffle") else None
        )
        active = np.unique([write.thread for write in writes])
        cost = Cost()
        for round_ in draft.rounds:
            self.meter.add(cost, round_)
        conflicted = np.unique(self.layout.slot[cost.conflicted])
        example = next((write for write in telling if write.sources), telling[0])
        return Step(
            kind=draft.kind,
            stride=stride,
            line=draft.line,
            caption=self.captioner.caption(draft, example, active, stride),
            moves=_moves(writes, useful),
            cells=self.cells,
            live=np.zeros(0, bool),
            active=active,
            barrier="block" if draft.barriers else "warp" if draft.warp_barrier else None,
            divergent_warps=divergent_warps(active, self.threads),
            bank_conflict_ways=cost.ways,
            conflicted=conflicted[conflicted >= 0],
            shared_replays=cost.replays,
            sectors=cost.sectors,
            barriers=draft.barriers,
            events=np.sort([row for round_ in draft.rounds for row in round_.rows]).astype(int),
        )


def _moves(writes: list[Write], useful: list[bool]) -> Moves:
    rows = [
        (write.thread, *(*write.sources[pair : pair + 2], -1, -1)[:2], write.target, matters)
        for write, matters in zip(writes, useful, strict=True)
        for pair in range(0, max(len(write.sources), 1), 2)
    ]
    thread, left, right, target, matters = np.array(rows[:_MAX_MOVES], int).T
    return Moves(thread, left, right, target, matters.astype(bool))


def _with_liveness(steps: list[Step], layout: Layout) -> list[Step]:
    live = np.zeros(layout.slots + 1, bool)  # the last stands for slot -1
    for strip in layout.strips:
        live[strip.first : strip.slots.stop] = strip.role == "output"
    if steps and not live.any():
        live[steps[-1].moves.target] = True
    marked = []
    for step in reversed(steps):
        marked.append(replace(step, live=live[:-1] & (step.cells >= 0)))
        moves = step.moves
        live[moves.target] = False
        live[moves.left[moves.useful]] = live[moves.right[moves.useful]] = True
    return marked[::-1]


def _without_idle_registers(story: Story) -> Story:
    registers = next(strip for strip in story.strips if strip.role == "register")
    first, count = registers.first, len(registers.indices)
    if any((step.cells[first : first + count] >= 0).any() for step in story.steps):
        return story

    def cut(column: np.ndarray) -> np.ndarray:
        return np.delete(column, registers.slots)

    def shift(slots: np.ndarray) -> np.ndarray:
        return np.where(slots < first, slots, np.where(slots < first + count, -1, slots - count))

    def step_without(step: Step) -> Step:
        moves = replace(
            step.moves,
            left=shift(step.moves.left),
            right=shift(step.moves.right),
            target=shift(step.moves.target),
        )
        return replace(
            step, moves=moves, cells=cut(step.cells), live=cut(step.live), conflicted=shift(step.conflicted)
        )

    strips = tuple(
        s if s.first < first else replace(s, first=s.first - count)
        for s in story.strips
        if s is not registers
    )
    return replace(story, strips=strips, start=cut(story.start), steps=tuple(map(step_without, story.steps)))
