"""Runs one launch of a program, with every check on."""

from dataclasses import dataclass

import numpy as np

from ...trace.data import Shown
from ...trace.hazards import Hazard
from ..checks import Checks
from ..machine.launches import run_launches
from ..machine.stops import Stopped
from .heap import Heap
from .session import HeapSession, Work


@dataclass(frozen=True, eq=False)
class Ran:
    hazards: tuple[Hazard, ...]
    stop: Stopped | None
    printed: bytes


def run_launch(heap: Heap, work: Work, seconds: float | None) -> Ran:
    session = HeapSession(heap, work, Shown(launch=-1), seconds)
    checks = Checks(session)
    stop = run_launches(session, checks.watchers)
    if not stop:
        checks.audit(None, None)
    for allocation, region in session.map.regions.items():
        if region.tags is not None:
            if allocation.garbage is not None:
                allocation.writable_marks()[np.repeat(region.tags != 0, region.grain)] = 0
                allocation.settle()
            allocation.push()
    return Ran(checks.hazards(), stop, b"".join(session.printed or ()))
