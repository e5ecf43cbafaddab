"""Events for a choice that was compiled to a branch: the comparison, and what each register is left with."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from ....core.ptx.decisions import KEPT, ChosenRegister, Decision, bare_comparisons, deciding_sites, decisions
from ....core.ptx.program import Program, Register
from ....core.trace.data import Kind
from .batch import Batch, Lanes
from .events import EventOperands
from .graph import FIRST_LEAF, NOTHING, UNSET, Tick
from .operands import Action, Decoder, bits_of, edges, spread
from .packed import whole
from .tagging import passed_on


def with_comparison(decoder: Decoder, action: Action) -> Action:
    """The action, after its event if it is a comparison that steers. That has no node in the graph."""
    instruction = decoder.instruction
    is_bare = instruction.site in bare_comparisons(decoder.program)
    steers = instruction.site in deciding_sites(decoder.program)
    if not (is_bare or steers):
        return action
    reads = [decoder.tag_reader(operand, decoder.dtype()) for operand in instruction.operands[1:3]]

    def run(batch: Batch, lanes: Lanes) -> None:
        left, right = (edges(read(batch, lanes), lanes) for read in reads)
        if is_bare:
            batch.watcher.decided(instruction, left, right)
        if steers and batch.shown_ids:
            tick = Tick(Kind.COMPARE, instruction, batch.place, lanes.ids, left, right, np.zeros_like(left))
            batch.session.events.add(tick, 0, batch.shown_ids, None, None, batch.tags)
        action(batch, lanes)

    return run


def around_decisions(program: Program) -> dict[int, list[Action]]:
    """What to do just before some sites: where the ways of a decision meet, and where they part."""
    notes: dict[int, list[Action]] = defaultdict(list)
    for decision in decisions(program):
        kept = [_Kept(program, decision, choice) for choice in decision.choices]
        notes[decision.meeting].insert(0, partial(_meet, kept))
        notes[decision.branch] += [each.part for each in kept]
    return dict(notes)


def _meet(kept: list["_Kept"], batch: Batch, lanes: Lanes) -> None:
    """The compiler may keep one value in two registers, as a float and as its bits. It has one node."""
    nodes: dict[bytes, np.ndarray] = {}
    for each in kept:
        each.meet(batch, lanes, nodes)


class _Kept:
    def __init__(self, program: Program, decision: Decision, choice: ChosenRegister) -> None:
        self.instruction = replace(choice.move, line=program.instructions[decision.branch].line)
        decoder, register = Decoder(program, self.instruction), choice.move.operands[0]
        assert isinstance(register, Register)
        dtype, before = decoder.dtype(), replace(register, name=f"{register.name}/before {decision.branch}")
        self.parted = Register(f"{before.name}/parted", "pred", "")
        self.read, self.read_tags = (
            decoder.reader(register, dtype),
            decoder.packed_tag_reader(register, dtype),
        )
        self.write_tags, self.save, self.save_tags = (
            decoder.tag_writer(register),
            decoder.writer(before),
            decoder.tag_writer(before),
        )
        rivals = (before, *choice.offered)
        self.rivals = [(decoder.tag_reader(each, dtype), decoder.reader(each, dtype)) for each in rivals]

    def part(self, batch: Batch, lanes: Lanes) -> None:
        batch.register(self.parted)[lanes.at] = True
        self.save(batch, lanes, self.read(batch, lanes))
        self.save_tags(batch, lanes, self.read_tags(batch, lanes))

    def meet(self, batch: Batch, lanes: Lanes, nodes: dict[bytes, np.ndarray]) -> None:
        parted = batch.register(self.parted)
        if not len(ids := lanes.ids[parted[lanes.at]]):
            return
        lanes, parted[ids] = Lanes(ids), False
        value, tags = spread(self.read(batch, lanes), lanes), self.read_tags(batch, lanes)
        winner, loser, lost = whole(tags), np.array(NOTHING), value
        for read_tags, read in self.rivals:
            rival, held = read_tags(batch, lanes), read(batch, lanes)
            constants = np.maximum(rival, winner) < FIRST_LEAF
            other = np.where(constants, bits_of(held) != bits_of(value), rival != winner)
            other &= (rival > UNSET) & (loser < FIRST_LEAF)
            loser, lost = np.where(other, rival, loser), np.where(other, held, lost)
        if (same := winner.tobytes() + value.tobytes()) not in nodes:
            told = EventOperands([winner, loser], [value, lost])
            nodes[same] = passed_on(batch, lanes, self.instruction, KEPT, tags, told, value)
        self.write_tags(batch, lanes, nodes[same])
