"""From a trace to its story: the shown block's steps, with the cells after each."""

from dataclasses import replace

import numpy as np

from ..trace.data import MAX_EVENTS, Kind, Trace
from .captions import Captioner, Told
from .folding import fold
from .gpu_order import as_it_ran
from .join_rounds import Drafter
from .layout import Layout, lay_out
from .metrics import Cost, Meter, divergent_warps
from .moves import Board, Played
from .operations import Operation, joined, operations_at
from .provenance import Provenance
from .rounds import Round, rounds_of
from .step_writes import Draft
from .story import Step, Story

MAX_STEPS = 300
_MAX_TOLD = 1 << 17
"""Events, after folding. Telling takes about 10 microseconds for each."""


def tell(trace: Trace) -> Story:
    threads = trace.passes[trace.shown.launch].threads
    layout = lay_out(trace, threads)
    operations, folded = operations_at(trace, layout.types), fold(trace.events, layout)
    cut_short = len(trace.events) >= MAX_EVENTS or len(folded.rows) > _MAX_TOLD
    trace, layout = (
        replace(trace, events=folded.events.head(_MAX_TOLD)),
        layout.of_rows(folded.rows[:_MAX_TOLD]),
    )
    rounds, drafter = rounds_of(trace.events), Drafter(trace.events, layout, folded.undrawn)
    drafts = drafter.draft(rounds)
    _attach_feeders(trace, rounds, drafts)
    if trace.origin.device:
        trace = replace(trace, events=as_it_ran(trace, layout.types, operations))
    provenance = Provenance(trace, layout, folded.undrawn)
    teller = _Teller(trace, Board(trace, layout, provenance, drafts, drafter.strip), threads, operations)
    steps = _with_liveness(
        [teller.step(draft, index) for index, draft in enumerate(drafts[:MAX_STEPS])], layout
    )
    if folded.sectors and steps:
        busiest = max(range(len(steps)), key=lambda index: steps[index].sectors)
        steps[busiest] = replace(steps[busiest], sectors=steps[busiest].sectors + folded.sectors)

    start = provenance.start
    shown = (
        column for step in steps for column in (step.cells, step.moves.left_value, step.moves.right_value)
    )
    drawn = np.unique(
        np.concatenate([start, *shown, [odd.value for step in steps for odd in step.odd_reads]]).astype(int)
    )
    values, renumbered = provenance.keep(drawn[drawn >= 0])
    steps = [replace(_renumbered(step, renumbered), events=folded.rows[step.events]) for step in steps]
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
        self, trace: Trace, board: Board, threads: int, operations: dict[tuple[int, int], Operation]
    ) -> None:
        self.events, self.board, self.threads, self.operations = trace.events, board, threads, operations
        self.meter, blocks = Meter(trace), trace.passes[trace.shown.launch].blocks
        self.captioner = Captioner(threads, blocks, board.strips, board.provenance)
        remaining = set(np.unique(trace.events.site).tolist())
        self.folded_away = {operation for (site, _), operation in operations.items() if site not in remaining}

    def _operation(self, draft: Draft, played: Played) -> tuple[Operation, set[int]]:
        """What the step does, and the cells that atomics leave with more in them than that accounts for."""
        events, kinds = self.events, (Kind.COMBINE, Kind.ATOMIC)
        firsts = [round_.rows[0] for round_ in draft.rounds if round_.kind in kinds and round_.rows]
        done = {self.operations[int(events.site[row]), int(events.part[row])] for row in firsts}
        operation = joined(done | self.folded_away if played.partial and draft.kind == "load" else done)
        if draft.kind == "atomic":
            swaps: tuple[Operation, ...] = ("max", "min", "add") if operation == "other" else (operation,)
            unexplained = min((self.board.unexplained(draft, played, each) for each in swaps), key=len)
            return operation, unexplained | {write.target for write in played.kept if write.sources[1] < 0}
        alone = all(len(write.reads) + write.undrawn < 2 for write in draft.writes)
        converts = any(round_.kind == Kind.CONVERT for round_ in draft.rounds)
        moving: list[Operation] = ["copy", "convert"] if converts else ["copy"]
        candidates = moving if alone else [operation]
        return next(
            (each for each in candidates if not self.board.unexplained(draft, played, each)), "other"
        ), set()

    def step(self, draft: Draft, index: int) -> Step:
        before, writes = self.board.cells, draft.writes
        played = self.board.play(draft, index)
        operation, unexplained = self._operation(draft, played)
        useful = self.board.provenance.useful
        telling = [write for write in writes if write.event < 0 or useful[write.event]] or writes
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
        conflicted = np.unique(self.board.layout.slot[cost.conflicted])
        example = min(
            played.kept, key=lambda w: (not w.sources, w.event >= 0 and not useful[w.event], w.thread)
        )
        told = Told(draft, played, operation, stride, example, bool(unexplained))
        return Step(
            kind=draft.kind,
            name=operation if draft.kind in ("combine", "shuffle") and operation != "other" else draft.kind,
            stride=stride,
            line=draft.line,
            caption=self.captioner.caption(told, before),
            operation=operation,
            moves=played.moves,
            odd_reads=tuple(odd for _, odd in played.odd_reads),
            partial=np.array(sorted((played.partial | unexplained) - {-1}), int),
            cells=played.cells,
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
            together=np.zeros((0, 0), int),
            formulas={},
            broadcast=-1,
        )


def _renumbered(step: Step, values: np.ndarray) -> Step:
    read = np.array([step.moves.left_value, step.moves.right_value])
    left, right = np.where(read < 0, read, values[np.maximum(read, -1)])
    moves = replace(step.moves, left_value=left, right_value=right)
    odd_reads = tuple(replace(odd, value=int(values[odd.value])) for odd in step.odd_reads)
    return replace(step, cells=values[step.cells], moves=moves, odd_reads=odd_reads)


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
    read = any(odd.slot in registers.slots for step in story.steps for odd in step.odd_reads)
    if read or any((step.cells[first : first + count] >= 0).any() for step in story.steps):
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
        odd_reads = tuple(replace(odd, slot=odd.slot - count * (odd.slot > first)) for odd in step.odd_reads)
        step = replace(
            step, odd_reads=odd_reads, partial=shift(step.partial), conflicted=shift(step.conflicted)
        )
        return replace(step, moves=moves, cells=cut(step.cells), live=cut(step.live))

    strips = tuple(
        s if s.first < first else replace(s, first=s.first - count)
        for s in story.strips
        if s is not registers
    )
    return replace(story, strips=strips, start=cut(story.start), steps=tuple(map(step_without, story.steps)))
