"""Runs one batch of blocks to its end."""

from collections import Counter

import numpy as np

from ..schedule import Schedule
from .barriers import Barriers, Warps
from .batch import Batch, Lanes
from .control_flow import ranks
from .endless import Repeats, steering
from .instructions import MALFORMED, Decoded, DecodedProgram, Flow, code_of
from .long_loops import FEW_THREADS, run_turns, turns_ahead
from .loop_turns import simple_loop
from .operands import Decoder
from .run_queue import RunQueue
from .stops import Endless, TooLarge

_SPINS = 4
"""Turns of a loop that may be waiting for another thread, before it lets the others run."""
_PATIENCE = 16
"""Rounds in which threads only wait, and none ends, before the batch lets other batches run."""
_LONG = 128
"""After every so many turns of a loop, see whether the rest can be taken many at a time."""


class Executor:
    def __init__(self, batch: Batch, schedule: Schedule, code: DecodedProgram | None = None) -> None:
        self.batch, self.ranks = batch, ranks(batch.program)
        self.code = code_of(batch.program, batch.graph.has_tags) if code is None else code
        self.queue = RunQueue(batch, self.ranks, schedule)
        self.barriers, self.warps = (
            Barriers(batch, self.code, self.queue),
            Warps(batch, self.code, self.queue),
        )
        self.waiting_loops = set(self.ranks.waiting_loops)
        self.loop_lines = {head: batch.program.instructions[tail].line for tail, head in self.ranks.of_repeat}
        self.may_wait = bool(steering(batch.program).inputs)
        self.spinning: list[tuple[int, np.ndarray]] = []
        self.spins = self.idle_rounds = 0
        self.turns_here = Counter[int]()
        self.turns, self.rounds = Repeats(batch), Repeats(batch)
        self._stuck: tuple[int, int, bool] | None = None
        """When the batch was last found stuck: the line, the session's `changes`, and whether it polls."""
        self.queue.put(batch.program.entry.sites.start, batch.everyone)

    def run(self) -> None:
        """Run to the end, with no other batch to wait for."""
        while not self.resume():
            if endless := self.endless:
                raise endless

    def resume(self) -> bool:
        """Run until every thread has ended, which gives True, or seems to be waiting for another batch."""
        self.idle_rounds = 0
        while self.queue.keys or self._unblock():
            if self.idle_rounds == _PATIENCE:
                return False
            self._advance(*self.queue.take())
        return True

    @property
    def endless(self) -> Endless | None:
        """What to raise, if the batch is certain to wait until another batch changes memory."""
        if self._stuck and self._stuck[1] == self.batch.session.changes:
            return Endless(self._stuck[0], waits=self._stuck[2])
        return None

    def _unblock(self) -> bool:
        if self.warps.retry() or self.barriers.open():
            return True
        if not self.spinning:
            return self.warps.retry(force=True) or self.barriers.open_grid()
        spinning, self.spinning = self.spinning, []
        for site, ids in spinning:
            self.queue.put(site, ids)
        if self.may_wait:
            self.idle_rounds += 1
            sites, groups = zip(*spinning, strict=True)
            if self.rounds.visit(tuple(sorted(sites)), np.sort(np.concatenate(groups))):
                line, polls = self.loop_lines[sites[0]], sites[0] in self.ranks.waiting_loops
                self._stuck = line, self.batch.session.changes, polls
        return True

    def _goes_round(self, tail: int, head: int, lanes: Lanes) -> bool:
        """Called as lanes go back to the head of a loop. False if they are to let the others run first."""
        if self.turns.visit((tail,), lanes.ids):
            if not self.may_wait:
                raise Endless(self.loop_lines[head], waits=False)
            self.waiting_loops.add(head)
        self.turns_here[tail] += 1
        if self.turns_here[tail] % _LONG == 0 and lanes.size <= FEW_THREADS:
            self._hurry(tail, head, lanes)
        if head in self.waiting_loops:
            self.spins += 1
            if self.spins % _SPINS == 0:
                self.spinning.append((head, lanes.ids))
                return False
        return True

    def _hurry(self, tail: int, head: int, lanes: Lanes) -> None:
        """Take the turns of a long loop many at a time, if this run may."""
        batch, session = self.batch, self.batch.session
        if not (loop := simple_loop(batch.program, head, tail)):
            return
        if session.hurries:
            while run_turns(batch, self.code, loop, lanes):
                if self.turns.visit((tail,), lanes.ids):
                    return
        elif self.turns_here[tail] == _LONG:
            loads = sum(instruction.opcode == "ld" for instruction in loop.body)
            if loads * turns_ahead(batch, loop, lanes) * 2 >= session.most_ticks:  # a load, and its use
                raise TooLarge(
                    f"The loop on line {loop.branch.line} is too long for the CPU model to follow."
                )

    def _advance(self, site: int, ids: np.ndarray, unit: int, turn: int) -> None:
        """Run a group until it waits, ends, or is no longer the first in the queue."""
        batch, queue, lanes = self.batch, self.queue, Lanes(ids)
        instructions, count = batch.program.instructions, batch.session.count
        while True:
            instruction, following = instructions[site], site + 1
            count(instruction, lanes.size)
            for note in self.code.before.get(site, ()):
                note(batch, lanes)
            active: Lanes | None = lanes
            if guard := instruction.guard:
                taken = batch.register(guard)[lanes.at]
                taken = ~taken if instruction.guard_negated else taken
                batch.watcher.branched(site, lanes.at)
                if guard.name in batch.tags:
                    batch.watcher.steered(batch.tags[guard.name][..., lanes.at])
                if (how_many := np.count_nonzero(taken)) < lanes.size:
                    active = Lanes(lanes.ids[taken]) if how_many else None
            if active:
                op = self.code[site]
                if op.flow is Flow.NEXT:
                    try:
                        op.run(batch, active)
                    except MALFORMED:
                        Decoder(batch.program, instruction).refuse()
                else:
                    if active is not lanes:
                        queue.put(following, lanes.ids[~taken])
                    if not (onward := self._steer(op, site, active)):
                        return
                    following, lanes = onward

            repeat = self.ranks.of_repeat.get((site, following))
            if repeat and not self._goes_round(site, following, lanes):
                return
            site, rank, turn = following, repeat or self.ranks.of_site[following], turn - 1
            if turn == 0 or (queue.keys and queue.is_ahead(unit, rank)):
                queue.put(site, lanes.ids, rank)
                return

    def _steer(self, op: Decoded, site: int, lanes: Lanes) -> tuple[int, Lanes] | None:
        """Where the lanes go after an instruction that changes the flow, unless they stop here."""
        batch = self.batch
        if op.flow is Flow.JUMP:
            return op.target, lanes
        if op.flow is Flow.WARP:
            going = self.warps.arrive(site, lanes)
            return (site + 1, going) if going else None
        if op.flow is Flow.CALL:
            op.run(batch, lanes)
            callee = batch.program.instructions[op.target].function
            batch.returns.setdefault(callee, np.zeros(batch.size, np.int32))[lanes.at] = site
            return op.target, lanes
        if op.flow is Flow.RETURN:
            calls = batch.returns[batch.program.instructions[site].function][lanes.at]
            for call in np.unique(calls).tolist():
                callers = Lanes(lanes.ids[calls == call])
                self.code[call].finish(batch, callers)
                self.queue.put(call + 1, callers.ids)
            return None
        if op.flow is Flow.EXIT:
            batch.retire(lanes.ids)
            self.idle_rounds = 0
        elif op.flow is Flow.GRID_BARRIER:
            self.barriers.at_grid_barrier.append((site, lanes.ids))
        elif self.barriers.arrive(site, lanes):
            return site + 1, lanes
        if not self.queue.in_lock_step:  # let each block go on at once, so that blocks drift apart
            self.barriers.open()
        return None
