"""Runs one batch of blocks to its end."""

import numpy as np

from ..schedule import Schedule
from .barriers import Barriers, Warps
from .batch import Batch, Lanes
from .control_flow import ranks
from .instructions import MALFORMED, Decoded, DecodedProgram, Flow
from .operands import Decoder
from .run_queue import RunQueue

_SPINS = 4
"""Turns of a loop that may be waiting for another thread, before it lets the others run."""


class Executor:
    def __init__(self, batch: Batch, schedule: Schedule, code: DecodedProgram) -> None:
        self.batch, self.code, self.ranks = batch, code, ranks(batch.program)
        self.queue = RunQueue(batch, self.ranks, schedule)
        self.barriers, self.warps = (
            Barriers(batch, self.code, self.queue),
            Warps(batch, self.code, self.queue),
        )
        self.spinning: list[tuple[int, np.ndarray]] = []
        self.spins = 0

    def run(self) -> None:
        self.queue.put(self.batch.program.entry.sites.start, self.batch.everyone)
        while self.queue.keys or self._unblock():
            self._advance(*self.queue.take())

    def _unblock(self) -> bool:
        if self.warps.retry() or self.barriers.open():
            return True
        spinning, self.spinning = self.spinning, []
        for site, ids in spinning:
            self.queue.put(site, ids)
        return bool(spinning) or self.warps.retry(force=True) or self.barriers.open_grid()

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
            if repeat and following in self.ranks.waiting_loops:
                self.spins += 1
                if self.spins % _SPINS == 0:
                    self.spinning.append((following, lanes.ids))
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
        elif op.flow is Flow.GRID_BARRIER:
            self.barriers.at_grid_barrier.append((site, lanes.ids))
        elif self.barriers.arrive(site, lanes):
            return site + 1, lanes
        if not self.queue.in_lock_step:  # let each block go on at once, so that blocks drift apart
            self.barriers.open()
        return None
