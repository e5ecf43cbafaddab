"""From a trace to its story: the shown block's steps, with the cells after each."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ...core.trace.data import MAX_EVENTS, Kind, Trace
from ..membership import among
from ..operations import operations_at
from ..rounds import restricted, rounds_of
from ..story import Step, Story, Strip
from .apply_writes import Board
from .atomic_order import AtomicOrder
from .captions.describe_step import StepDescriber
from .flow import Flow
from .folding import fold
from .gpu_order import as_it_ran
from .join_rounds import Drafter
from .layout import StripLayout, lay_out
from .phases import with_phases
from .provenance import Provenance
from .registers import Registers
from .step_costs import StepCosts
from .step_writes import Draft, Write
from .thinning import thin
from .value_places import Places

MAX_STEPS = 300
_MAX_TOLD = 1 << 17
"""Events, after folding. Telling takes about 10 microseconds for each."""


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A story is made of many small tuples, and searching them for cycles takes an eighth of the time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@_collector_paused()
def make_story(trace: Trace) -> Story:
    shown, layout = trace.passes[trace.shown.launch], lay_out(trace)
    whole, operations = trace, operations_at(trace, layout.types)
    thinned = thin(trace.events, operations)
    folded = thinned or fold(trace.events, trace.arrays, layout)
    cut_short = len(trace.events) >= MAX_EVENTS or len(folded.rows) > _MAX_TOLD
    trace, rows = replace(trace, events=folded.events.head(_MAX_TOLD)), folded.rows[:_MAX_TOLD]
    if thinned:
        rounds = restricted(rounds_of(whole.events), rows, len(whole.events))
        costs = StepCosts(whole, layout.slot, np.arange(len(whole.events)))
    else:
        rounds, costs = rounds_of(trace.events), StepCosts(trace, layout.slot[rows], rows)
    layout = layout.of_rows(rows)
    flow = Flow(trace.events, layout, rounds, operations)
    registers = Registers(flow, shown.threads, shown.block[0] if shown.block[0] < shown.threads else 0)
    drafts = Drafter(Places(flow, folded.undrawn, registers)).draft()
    _attach_feeders(flow, drafts)
    layout = _with_registers(layout, registers, drafts)
    queues = AtomicOrder(trace, layout, operations)
    if trace.origin.device:
        trace = replace(trace, events=as_it_ran(trace, layout.types, operations))
    provenance = Provenance(trace, layout, folded.undrawn)
    describer = StepDescriber(trace, Board(trace, layout, provenance, drafts, queues), operations, costs)
    steps = _with_liveness(describer.steps(drafts[:MAX_STEPS]), layout)
    if folded.sectors and steps:
        busiest = max(range(len(steps)), key=lambda index: steps[index].sectors)
        steps[busiest] = replace(steps[busiest], sectors=steps[busiest].sectors + folded.sectors)

    start = provenance.start
    columns = (
        column for step in steps for column in (step.cells, step.moves.left_value, step.moves.right_value)
    )
    odd_values = np.array([odd.value for step in steps for odd in step.odd_reads], int)
    drawn = among(np.arange(len(provenance.numbers)), np.concatenate([start, *columns, odd_values]))
    values, renumbered = provenance.keep(np.flatnonzero(drawn))
    steps = [_renumbered(step, renumbered) for step in steps]
    omitted = max(len(drafts) - MAX_STEPS, int(cut_short))
    return Story(
        shown.threads,
        layout.strips,
        values,
        renumbered[start],
        tuple(with_phases(steps, describer.scans)),
        omitted,
    )


def _with_registers(layout: StripLayout, registers: Registers, drafts: list[Draft]) -> StripLayout:
    """Add the strips of registers that some step uses. The drafts' slots are changed to suit."""
    writes = [write for draft in drafts for write in draft.writes]
    targets, sources = (
        {write.target for write in writes},
        {slot for write in writes for slot in write.sources},
    )
    if max(targets | sources, default=-1) < registers.first:
        return layout
    used = [strip for strip in registers.strips if not targets.isdisjoint(strip.slots)]
    used += [s for s in registers.strips if s not in used and _is_read(s, writes)]
    named = [replace(strip, name=f"register {n}") for n, strip in enumerate(used, 1)]
    layout, moved = layout.with_strips(named if named[1:] else used)
    slots = [*moved.tolist(), *[-1] * registers.strips[-1].slots.stop]
    for draft in drafts:
        draft.writes = [
            Write(w.event, w.thread, slots[w.target], list(map(slots.__getitem__, w.sources)), *w[4:])
            for w in draft.writes
        ]
    return layout


def _is_read(strip: Strip, writes: list[Write]) -> bool:
    """Whether a strip that no step writes is read. It then holds a value whose making is not drawn."""
    return any(
        slot in strip.slots and read >= 0
        for w in writes
        for slot, read in zip(w.sources, w.reads, strict=True)
    )


def _attach_feeders(flow: Flow, drafts: list[Draft]) -> None:
    """Give each load, shuffle and barrier to a step: the first that uses it, however early it was issued."""
    if not drafts:
        return
    events, step_of = flow.events, np.full(len(flow.events), len(drafts))
    owned = {id(round_) for draft in drafts for round_ in draft.rounds}
    for index, draft in reversed(list(enumerate(drafts))):
        step_of[[row for round_ in draft.rounds for row in round_.rows]] = index
    feeds = among(events.kind, (Kind.LOAD, Kind.SHUFFLE, Kind.CONVERT))
    sides = np.array([events.left, events.right, events.chooser])
    side, users = np.nonzero((sides >= 0) & feeds[np.maximum(sides, 0)])
    for _ in range(4):  # a load, then conversions, then a shuffle
        np.minimum.at(step_of, sides[side, users], step_of[users])
    for draft in drafts:
        loads = [r for r in draft.rounds if r.kind == Kind.LOAD and r.rows]
        if draft.kind == "load" and loads and loads[0] is draft.rounds[0]:
            draft.line = int(events.line[loads[0].rows[0]])
    known = {id(round_) for round_ in flow.rounds}
    for draft in drafts:
        draft.rounds = [round_ for round_ in draft.rounds if id(round_) in known]
    current = 0
    for round_, rows in zip(flow.rounds, flow.rows, strict=True):
        index = int(step_of[rows].min())
        if id(round_) in owned:
            current = index
        else:
            drafts[index if index < len(drafts) else current].rounds.append(round_)


def _renumbered(step: Step, values: np.ndarray) -> Step:
    read = np.array([step.moves.left_value, step.moves.right_value])
    left, right = np.where(read < 0, read, values[np.maximum(read, -1)])
    moves = replace(step.moves, left_value=left, right_value=right)
    odd_reads = tuple(replace(odd, value=int(values[odd.value])) for odd in step.odd_reads)
    return replace(step, cells=values[step.cells], moves=moves, odd_reads=odd_reads)


def _with_liveness(steps: list[Step], layout: StripLayout) -> list[Step]:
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
        live[moves.left[moves.useful]] = live[moves.right[moves.useful]] = live[moves.chooser] = True
    return marked[::-1]
