"""Finds an input that a kernel's max leaves out, although the result depends on it in other ways."""

import numpy as np

from ....core.plan import Plan
from . import fresh_session, record
from .nodes import Op

_COMPARING = (Op.MAX, Op.MIN, Op.LT, Op.LE, Op.GT, Op.GE)


def first_uncompared(plan: Plan) -> int | None:
    """The first cell of the data that is compared with no other on the way to a result.

    It is None if all are compared. For a run that is too long to follow, it is the last cell.
    """
    data = plan.inputs[0]
    recording = record(fresh_session(plan), [data.name])
    tape = recording.tape
    if recording.stop or data.name not in tape.inputs:
        return data.size - 1
    live = tape.sources([*recording.left.values(), *(nodes for _, nodes in tape.steering)])
    comparing = np.flatnonzero(live & np.isin(tape.ops[: tape.size], _COMPARING))
    between_data = comparing[tape.varies[tape.operands[comparing, :2]].all(axis=1)]
    left_out = np.flatnonzero(~tape.sources([between_data])[tape.inputs[data.name]][: data.size])
    return int(left_out[0]) if len(left_out) else None
