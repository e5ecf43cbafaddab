"""A trial run that looks for no faults: which cells a kernel reads and writes, and what it leaves."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...core.plan import Plan
from ...core.ptx.parser import parse
from ...core.ptx.program import Instruction
from ...core.trace.data import Kind, Shown
from .checks.bounds import BoundsCheck
from .checks.evidence import Evidence
from .machine.batch import Batch
from .machine.executor import Executor
from .machine.graph import Forgetful, Tick
from .machine.launches import run_launches
from .machine.memory import Region, Target, cells_under
from .machine.session import Session
from .machine.stops import OutOfTime, OverLimit, Stopped
from .machine.watcher import Watcher, together
from .schedule import Schedule

NEVER = 1 << 62
_ISSUE = 1 << 12
"""Issuing an instruction costs about as much work as running it for this many threads."""


@dataclass(eq=False)
class Footprint:
    """What a run did to one array of global memory. The masks have an entry for each cell."""

    values: np.ndarray
    read: np.ndarray
    written: np.ndarray
    needs_start: bool = False
    """Whether a cell is read before anything has written it."""
    reach: int = 0
    """How many cells it would take to hold every access."""
    fence: int = NEVER
    """The run stops at an access beyond this cell."""
    before_start: bool = False
    """Whether an access lies before the first cell."""

    @property
    def strays(self) -> bool:
        return self.before_start or self.reach > len(self.read)


@dataclass(eq=False)
class Probe:
    arrays: dict[str, Footprint]
    shared_atomics_reach: int = 0
    """How many cells of a shared array the atomics span."""
    shared_needed: int = 0
    instructions: int = 0
    """How many ran, over all threads."""
    strays_elsewhere: bool = False
    """Whether an access is misaligned, or outside an array that is not in global memory."""
    finished: bool = True
    endless: bool = False
    """Whether it was stopped as too long, or as certain never to end."""
    out_of_time: bool = False
    out_of_work: bool = False
    spans: dict[str, np.ndarray] = field(default_factory=dict)
    """Of a sample: for each array, a row with the lowest cell that each block tries, and a row with the
    highest. They are NEVER and -NEVER for a block that leaves the array alone."""


class _Footprints(Watcher):
    def __init__(self, batch: Batch, found: Probe) -> None:
        self.batch, self.found = batch, found

    def _of(self, region: Region | None) -> Footprint | None:
        return self.found.arrays.get(region.name) if region and region.space == "global" else None

    def accessed(self, tick: Tick, region: Region, words: np.ndarray, bits: np.ndarray) -> None:
        if region.space == "shared" and tick.kind == Kind.ATOMIC:
            reach = int((words % (region.pitch // bits.itemsize)).max()) + 1
            self.found.shared_atomics_reach = max(self.found.shared_atomics_reach, reach)
        if not (own := self._of(region)):
            return
        size = own.values.itemsize
        cells = cells_under(words, bits.itemsize, size)
        own.reach = max(own.reach, int(cells.max()) + 1)
        if tick.kind != Kind.STORE:
            own.needs_start = own.needs_start or not own.written[cells].all()
        (own.read if tick.kind == Kind.LOAD else own.written)[cells] = True
        self._note_span(region.name, tick.ids, words * bits.itemsize, bits.itemsize)

    def strayed(self, instruction: Instruction, target: Target, nbytes: int, misaligned: bool) -> None:
        own = self._of(target.region)
        if own and target.region:
            own.before_start |= bool(target.offsets.min() < 0)
            own.reach = max(own.reach, -(-(int(target.offsets.max()) + nbytes) // own.values.itemsize))
            self._note_span(target.region.name, target.ids, target.offsets, nbytes)
            if own.reach > own.fence:
                raise Stopped
        self.found.strays_elsewhere |= misaligned or not own

    def _note_span(self, name: str, ids: np.ndarray, offsets: np.ndarray, nbytes: int) -> None:
        if name in self.found.spans:
            (lowest, highest), size = self.found.spans[name], self.found.arrays[name].values.itemsize
            np.minimum.at(lowest, self.batch.block_of[ids], offsets // size)
            np.maximum.at(highest, self.batch.block_of[ids], (offsets + nbytes - 1) // size)


class _Budgeted(Session):
    """Stops after an amount of work, so that a busy machine comes to the same conclusion as an idle one."""

    def __init__(self, plan: Plan, seconds: float | None, work: int | None) -> None:
        super().__init__(plan, Shown(launch=-1), Schedule(), None, seconds, None)
        self.graph = Forgetful(self.graph.size)
        self.work_left = NEVER if work is None else work
        self.instructions = 0

    def count(self, instruction: Instruction, threads: int) -> None:
        self.instructions += threads
        self.work_left -= threads + _ISSUE
        if self.work_left < 0:
            raise OverLimit
        super().count(instruction, threads)


def probe(
    plan: Plan,
    seconds: float | None = None,
    work: int | None = None,
    sample: np.ndarray | None = None,
    fences: Mapping[str, int] | None = None,
) -> Probe:
    """Runs the plan, or only the blocks of its first launch whose (x, y, z) are the rows of `sample`.

    `work` limits the run, in instructions times threads. `fences` has a `Footprint.fence` by array.
    """
    session = _Budgeted(plan, seconds, work)
    evidence, found = Evidence(plan, session.graph), Probe({})
    for buffer in plan.buffers:
        values = session.buffers[buffer.name].data.view(buffer.dtype)[: buffer.size]
        found.arrays[buffer.name] = Footprint(values, *np.zeros((2, buffer.size), bool))
        found.arrays[buffer.name].fence = (fences or {}).get(buffer.name, NEVER)

    def watchers(batch: Batch) -> tuple[Watcher, ...]:
        return _Footprints(batch, found), BoundsCheck(batch, evidence)

    if sample is None:
        stop = run_launches(session, watchers)
    else:
        found.spans = {name: np.repeat([[NEVER], [-NEVER]], len(sample), axis=1) for name in found.arrays}
        kernel, stop = plan.launches[0].kernel, None
        batch = Batch(session, 0, parse(kernel.ptx, kernel.entry), range(len(sample)))
        batch.sampled, batch.watcher = sample, together(watchers(batch))
        try:
            with np.errstate(all="ignore"):
                Executor(batch, session.schedule).run()
        except Stopped as stopped:
            stop = stopped
        batch.release()
    found.shared_needed, found.instructions = evidence.shared_need.nbytes, session.instructions
    found.out_of_work = session.work_left < 0
    found.finished, found.endless = stop is None, isinstance(stop, OverLimit)
    found.out_of_time = isinstance(stop, OutOfTime)
    return found
