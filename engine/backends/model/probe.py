"""A trial run that looks for no faults: which cells a kernel reads and writes, and what it leaves."""

from dataclasses import dataclass, field

import numpy as np

from ...core.plan import Plan
from ...core.ptx.program import Instruction
from ...core.trace.data import Kind, Shown
from .checks.bounds import BoundsCheck
from .checks.evidence import Evidence
from .machine.batch import Batch
from .machine.graph import Tick
from .machine.launches import run_launches
from .machine.memory import Region, Target, cells_under
from .machine.session import Session
from .machine.stops import OverLimit
from .machine.watcher import Watcher
from .schedule import Schedule

_BLOCKS = 8
_NEVER = 1 << 62


@dataclass(eq=False)
class Footprint:
    """On one array of global memory. The masks have an entry a cell."""

    values: np.ndarray
    read: np.ndarray
    written: np.ndarray
    needs_start: bool = False
    """Whether a cell is read before anything has written it."""
    reach: int = 0
    """How many cells it would take to hold every access."""
    strays: bool = False
    first_read: np.ndarray = field(default_factory=lambda: np.full(_BLOCKS, _NEVER))
    last_read: np.ndarray = field(default_factory=lambda: np.full(_BLOCKS, -1))
    """For each of the first blocks, the lowest and the highest cell that it reads or tries to."""

    def stride(self, block: int) -> int | None:
        """How far from the first block's inputs another's begin; None if either reads none."""
        ours, theirs = self.first_read[[0, block]].tolist()
        return None if _NEVER in (ours, theirs) else abs(theirs - ours)


@dataclass(frozen=True, eq=False)
class Probe:
    arrays: dict[str, Footprint]
    shared_needed: int
    finished: bool
    endless: bool


class _Notes(Watcher):
    def __init__(self, batch: Batch, footprints: dict[Region, Footprint]) -> None:
        self.batch, self.footprints = batch, footprints

    def accessed(self, tick: Tick, region: Region, words: np.ndarray, bits: np.ndarray) -> None:
        if not (own := self.footprints.get(region)):
            return
        size = own.values.itemsize
        cells = cells_under(words, bits.itemsize, size)
        own.reach = max(own.reach, int(cells.max()) + 1)
        if tick.kind != Kind.STORE:
            own.needs_start = own.needs_start or not own.written[cells].all()
        if tick.kind == Kind.LOAD:
            own.read[cells] = True
            self._reads(own, tick.ids, words * bits.itemsize // size)
        else:
            own.written[cells] = True

    def strayed(self, instruction: Instruction, target: Target, nbytes: int, misaligned: bool) -> None:
        if target.region and (own := self.footprints.get(target.region)):
            own.strays = True
            own.reach = max(own.reach, -(-(int(target.offsets.max()) + nbytes) // own.values.itemsize))
            self._reads(own, target.ids, target.offsets // own.values.itemsize)

    def _reads(self, own: Footprint, ids: np.ndarray, cells: np.ndarray) -> None:
        if self.batch.place.first_block < _BLOCKS:
            blocks = self.batch.block_of[ids] + self.batch.place.first_block
            early = (blocks < _BLOCKS) & (cells >= 0)
            np.minimum.at(own.first_read, blocks[early], cells[early])
            np.maximum.at(own.last_read, blocks[early], cells[early])


def probe(plan: Plan, seconds: float | None = None) -> Probe:
    session = Session(plan, Shown(launch=-1), Schedule(), None, seconds, None)
    evidence, footprints = Evidence(plan, session.graph), {}
    for buffer in plan.buffers:
        region = session.buffers[buffer.name]
        values = region.data.view(buffer.dtype)[: buffer.size]
        footprints[region] = Footprint(values, np.zeros(buffer.size, bool), np.zeros(buffer.size, bool))
    stop = run_launches(session, lambda batch: (_Notes(batch, footprints), BoundsCheck(batch, evidence)))
    arrays = {region.name: footprint for region, footprint in footprints.items()}
    return Probe(arrays, evidence.shared_need.nbytes, stop is None, isinstance(stop, OverLimit))
