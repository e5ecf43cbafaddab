"""Runs a few blocks of one launch side by side, and writes down every instruction that they issue."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from ....analysis.limits.assembler import access_bytes
from ....analysis.limits.sample import Sample, SampledAccess, SampledArray, Skip
from ....core.geometry import WARP
from ....core.plan import Launch
from ....core.ptx.flow import reads_kernel_parameter
from ....core.ptx.parser import parse
from ....core.ptx.program import Address, Instruction, Program
from ..machine.addressing import Locator
from ..machine.batch import Batch, Lanes
from ..machine.executor import Executor
from ..machine.instructions import Decoded, DecodedProgram, Flow
from ..machine.operands import Decoder
from ..machine.session import Session
from .loops import Loop, Watch, loops_of

_THREADS, _FEWEST_BLOCKS, _MOST_BLOCKS = 2048, 5, 16
_GOLDEN = 0.618034
_MOST_WAITING_TURNS = 48
"""After this many turns with no counter to go by, a loop that polls memory is taken to be waiting."""


def chosen_blocks(launch: Launch) -> tuple[np.ndarray, np.ndarray]:
    """The blocks to run, and how many each stands for. The first and the last often differ from the rest."""
    count = min(max(_THREADS // launch.threads, _FEWEST_BLOCKS), _MOST_BLOCKS)
    if launch.blocks <= count:
        return np.arange(launch.blocks), np.ones(launch.blocks)
    edges = np.linspace(1, launch.blocks - 1, count - 1).astype(np.int64)
    shares = np.diff(edges)
    # Each lies at another place within its share, so that a 2-D grid is not sampled along one column.
    inner = edges[:-1] + (shares * (np.arange(1, len(shares) + 1) * _GOLDEN % 1)).astype(np.int64)
    return np.r_[0, inner, launch.blocks - 1], np.r_[1, shares, 1].astype(float)


class _SampledProgram(DecodedProgram):
    """Its grid-wide barrier does not wait for the blocks outside the sample."""

    def __missing__(self, site: int) -> Decoded:
        if super().__missing__(site).flow is Flow.GRID_BARRIER:
            self[site] = replace(self[site], flow=Flow.BLOCK_BARRIER)
        return self[site]


_loops = lru_cache(maxsize=64)(loops_of)


class Sampler:
    def __init__(self, session: Session, index: int) -> None:
        self.launch = launch = session.plan.launches[index]
        self.program: Program = parse(launch.kernel.ptx, launch.kernel.entry)
        blocks, self.stands_for = chosen_blocks(launch)
        self.batch = Batch(session, index, self.program, range(len(blocks)))
        self.batch.sampled = np.stack(
            np.unravel_index(blocks.astype(np.intp), launch.grid[::-1])[::-1], axis=1
        )
        self.threads = (self.batch.warp_of * WARP + self.batch.lane).astype(np.int32)
        self.loops: dict[int, Loop] = _loops(self.program)
        self.watches: dict[int, Watch] = {}
        self.sites: list[int] = []
        self.warps: list[np.ndarray] = []
        self.touches: list[SampledAccess] = []
        self.skips: list[Skip] = []
        self.waits: set[int] = set()
        self.strays, self.work = False, 0.0
        self._lanes: Lanes | None = None

    @property
    def line(self) -> int:
        """The line that ran last."""
        return self.program.instructions[self.sites[-1]].line

    def run(self) -> Sample:
        code = _SampledProgram(self.program, has_tags=False)
        code.before = {each.site: self._notes(each) for each in self.program.instructions}
        executor = Executor(self.batch, self.batch.session.schedule, code)
        executor.waiting_loops = {head for head, loop in self.loops.items() if loop.waits}
        while not executor.resume():  # No other batch will come, so `_end_waiting` has to end the wait.
            pass
        return Sample(
            self.launch,
            self.program,
            {head: loop.body for head, loop in self.loops.items()},
            self.stands_for,
            np.array(self.sites),
            np.array(self.warps),
            tuple(self.touches),
            tuple(self.skips),
            tuple(sorted(self.waits)),
            self.strays,
        )

    def _notes(self, instruction: Instruction) -> list[Callable[[Batch, Lanes], None]]:
        """What to do before each visit to an instruction."""
        notes: list[Callable[[Batch, Lanes], None]] = []
        if loop := self.loops.get(instruction.site):
            notes.append(partial(self._begin_turn, loop))
        notes.append(partial(self._issue, instruction))
        if access_bytes(instruction) and not reads_kernel_parameter(self.program, instruction):
            address = next(each for each in instruction.operands if isinstance(each, Address))
            locate = Locator(
                Decoder(self.program, instruction, has_tags=False), address, access_bytes(instruction)
            )
            notes.append(partial(self._touch, instruction, locate))
        for loop in self.loops.values():
            if loop.waits and instruction in loop.exits:
                notes.append(partial(self._end_waiting, loop, instruction))
        return notes

    def _issue(self, instruction: Instruction, batch: Batch, lanes: Lanes) -> None:
        if lanes is self._lanes:
            self.warps.append(self.warps[-1])
        else:
            taking_part = np.zeros(int(batch.warp_of[-1]) + 1, bool)
            taking_part[batch.warp_of[lanes.at]] = True
            self.warps.append(taking_part.reshape(batch.blocks, -1).sum(axis=1, dtype=np.int8))
            self._lanes = lanes
        self.sites.append(instruction.site)
        self.work += lanes.size
        for head, watch in list(self.watches.items()):
            if instruction.site not in watch.loop.body and instruction.function == watch.loop.function:
                del self.watches[head]

    def _touch(self, instruction: Instruction, locate: Locator, batch: Batch, lanes: Lanes) -> None:
        if instruction.guard:
            ids = lanes.ids[batch.register(instruction.guard)[lanes.at] != instruction.guard_negated]
            if not len(ids):
                return
            lanes = Lanes(ids)
        for target in locate(batch, lanes):
            if target.region is None or not target.inside:
                self.strays = True
            elif target.region.space != "param":
                memory = SampledArray(target.region.name, target.region.space, target.region.size)
                self.touches.append(
                    SampledAccess(len(self.sites) - 1, memory, self.threads[target.ids], target.offsets)
                )

    def _begin_turn(self, loop: Loop, batch: Batch, lanes: Lanes) -> None:
        if loop.head not in self.watches:
            self.watches[loop.head] = Watch(loop, len(self.sites))
        if jump := self.watches[loop.head].begin_turn(batch, lanes, len(self.sites), self.work):
            self.skips.append(Skip(jump.start, len(self.sites), jump.repeats))
            self.work += jump.work

    def _end_waiting(self, loop: Loop, branch: Instruction, batch: Batch, lanes: Lanes) -> None:
        """What such a loop waits for may be a block outside the sample, which never comes."""
        watch = self.watches.get(loop.head)
        if watch and watch.turns > _MOST_WAITING_TURNS and not watch.is_counted:
            loop.leave(batch, lanes, branch)
            self.waits.add(branch.line)
