"""An exact record of what a run did to its data: every operation, with its operands and its constants.

The provenance graph follows values through memory for the pictures and the hazard checks, and leaves out
constants and conditions. The tape leaves out the copies and keeps all the arithmetic, so that an output can
be read back from it as an expression.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from ....core.plan import Plan
from ....core.trace.data import Shown
from ..machine.batch import Batch
from ..machine.graph import Forgetful
from ..machine.launches import run_launches
from ..machine.memory import Region
from ..machine.session import Session
from ..machine.stops import Stopped
from ..machine.watcher import Watcher
from ..schedule import Schedule
from .accesses import AccessRecorder
from .nodes import QUICK, Tape
from .operations import Operations
from .recorder import Recorder

SECONDS = 8.0
"""The processor time for a further run of a plan whose own run has finished."""


@dataclass(frozen=True)
class Contents:
    """What a run did to one array of global memory. Each field has an entry for every cell."""

    nodes: np.ndarray
    values: np.ndarray
    read: np.ndarray
    written: np.ndarray


@dataclass(frozen=True)
class Recording:
    tape: Tape
    arrays: dict[str, Contents]
    """The arrays of numbers that the run touched."""
    left: dict[Region, np.ndarray]
    """The nodes that it left in each array of global memory that it wrote, of whatever type."""
    stop: Stopped | None
    """What ended the run early, if anything did."""


def record(
    session: Session,
    inputs: Collection[str],
    scalars: Mapping[str, float] | None = None,
    most_work: int = QUICK,
) -> Recording:
    """Run a fresh session. The arrays named in `inputs` are the data, and `scalars` names float
    parameters."""
    tape, session.graph = Tape(most_work), Forgetful()
    accesses = AccessRecorder(Operations(tape), inputs, scalars or {})

    def begin(batch: Batch) -> list[Watcher]:
        # The shared and local arrays of a batch that has ended hold no bytes any more.
        accesses.shadows = {region: own for region, own in accesses.shadows.items() if len(region.data)}
        return []

    stop = run_launches(session, begin, lambda program: Recorder(program, accesses))
    arrays = {region: _contents(tape, accesses, region) for region in accesses.shadows if region.dtype}
    left = {
        region: arrays[region].nodes[arrays[region].written]
        if region.dtype
        else accesses.shadows[region].nodes
        for region in dict.fromkeys(each.region for each in tape.transfers if each.stores)
        if region.space == "global"
    }
    return Recording(tape, {region.name: own for region, own in arrays.items()}, left, stop)


def _contents(tape: Tape, accesses: AccessRecorder, region: Region) -> Contents:
    size, shadow = np.dtype(region.dtype).itemsize, accesses.shadows[region]
    values = region.data.view(region.dtype)[: region.size // size]
    read, written = np.zeros((2, len(region.data) // size), bool)
    for transfer in tape.transfers:
        if transfer.region is region:
            (written if transfer.stores else read)[transfer.words // (size // transfer.size)] = True
    nodes = shadow.nodes.reshape(-1, size // shadow.grain).max(axis=1)
    return Contents(nodes[: len(values)], values, read[: len(values)], written[: len(values)])


def fresh_session(plan: Plan, seconds: float | None = SECONDS) -> Session:
    """A session for a further run of a plan, which keeps no events and no graph."""
    session = Session(plan, Shown(launch=-1), Schedule(), None, seconds, None)
    session.graph = Forgetful()
    return session
