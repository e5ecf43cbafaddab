"""Inputs that a plain reduction reads, and then loses on their way to its results."""

from collections.abc import Iterator

import numpy as np

from ....core.ptx.flow import opcodes_on_data
from ....core.ptx.parser import parse
from ....core.trace.hazards import Hazard
from ..checks.evidence import Evidence
from ..checks.input_trail import one_dropped
from ..machine.watcher import Watcher
from .launch import Ran

_PLAIN = {
    "ld",
    "st",
    "mov",
    "cvt",
    "shfl",
    "atom",
    "red",
    "redux",
    "add",
    "max",
    "min",
    "mul",
    "mad",
    "fma",
    "div",
}
"""With these alone, the graph has every value that goes into another."""


class _Steering(Watcher):
    seen = False

    def steered(self, tags: np.ndarray) -> None:
        self.seen = True


def dropped(ran: Ran) -> Iterator[Hazard]:
    """Looks only at a launch with at most one result for each warp, and no branch or index on its data."""
    size, kernel = ran.work.geometry, ran.work.kernel
    data = max(ran.inputs, key=lambda each: each.reads, default=None)
    if data is None or not opcodes_on_data(parse(kernel.ptx, kernel.entry)) <= _PLAIN:
        return
    results = sum(int(use.written.sum()) for use in ran.uses if use is not data.use and use.region.dtype)
    if not 0 < results <= min(size.blocks * -(-size.threads // 32), data.reads - 1):
        return
    steering = _Steering()
    session, stop = ran.trial(block=0, watchers=(steering,))
    if stop or steering.seen:
        return
    (source,) = (region for region, use in session.uses.items() if use.allocation is data.use.allocation)
    left = (r.tags[r.tags != 0] for r in session.uses if r.tags is not None and r is not source)
    weight = session.graph.weights(left, signed=False)[source.first_leaf :][: len(data.use.read)]
    if (lost := data.use.read & (weight == 0)).any():
        evidence = Evidence(session.plan, session.graph)
        yield data.use.renumbered(one_dropped(session, evidence, source, lost, None))
