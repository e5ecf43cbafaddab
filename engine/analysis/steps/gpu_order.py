"""A GPU's record says what each thread read, but not who wrote it: the links in its events are the model's.

Where the GPU ran its threads in another order, the values show which write each read really got.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from ...core.number_types import TYPES, NumberType
from ...core.trace.data import GARBAGE, OUTSIDE, Events, Kind, Trace
from ..operations import Operation
from ..rounds import barriers_passed


def as_it_ran(trace: Trace, types: np.ndarray, operations: dict[tuple[int, int], Operation]) -> Events:
    """The events, with each load linked to a write of the bits that it read. That may be a later row."""
    events = trace.events
    ran = replace(events, left=events.left.copy(), bits=events.bits.copy())
    epoch, cells = barriers_passed(events), defaultdict(list)
    written = np.unique(events.array[np.isin(events.kind, (Kind.STORE, Kind.ATOMIC))])
    watched, origin = np.isin(events.array, written[written >= 0]), np.maximum(events.left, 0)
    unlike = (events.bits != events.bits[origin]) & (events.size == events.size[origin])
    doubtful = watched & (
        (events.kind == Kind.ATOMIC) | ((events.kind == Kind.LOAD) & (unlike | (events.left < 0)))
    )
    address = events.offset * len(trace.arrays) + events.array
    for row in np.flatnonzero(watched & np.isin(address, address[doubtful])).tolist():
        cells[events.array[row], events.offset[row]].append(row)
    for (array, _), accesses in cells.items():
        rows = np.array(accesses)
        if np.ptp(events.size[rows]):
            continue
        atomics = rows[events.kind[rows] == Kind.ATOMIC]
        for turn in np.unique(epoch[atomics]):
            chain = atomics[epoch[atomics] == turn]
            operation = operations[int(events.site[chain[0]]), int(events.part[chain[0]])]
            readers = rows[
                (events.left[rows] == chain[-1]) & (events.kind[rows] == Kind.LOAD) & (epoch[rows] > turn)
            ]
            last = readers[0] if len(readers) else _last_atomic(events, types, chain, operation)
            ran.bits[chain[-1]] = events.bits[last]
        _relink(ran, rows, epoch, GARBAGE if trace.arrays[array].space == "shared" else OUTSIDE)
    return ran


def _relink(events: Events, rows: np.ndarray, epoch: np.ndarray, nobody: int) -> None:
    """`rows` are the accesses to one cell."""
    loads, writes = rows[events.kind[rows] == Kind.LOAD], rows[events.kind[rows] != Kind.LOAD]
    # A thread reads what the cell began with before it writes there itself.
    early = loads[events.left[loads] < 0]
    initial = events.bits[[*early[np.isin(events.thread[early], events.thread[writes])], *early][:1]]
    got = events.bits[loads]
    agree = np.where(events.left[loads] < 0, np.isin(got, initial), got == events.bits[events.left[loads]])
    for load in loads[~agree]:
        same = writes[events.bits[writes] == events.bits[load]]
        racing = same[(epoch[same] == epoch[load]) & (events.thread[same] != events.thread[load])]
        events.left[load] = [*same[same < load][-1:], *racing[:1], min(events.left[load], 0) or nobody][0]


def _last_atomic(events: Events, types: np.ndarray, chain: np.ndarray, operation: Operation) -> int:
    """Of some atomics on one cell, the one whose result no other one found there."""
    held: NumberType = TYPES[types[chain[0]]]
    left, given = held.from_bits(events.bits[chain]).astype(float), events.right[chain]
    order = np.argsort(left, kind="stable")
    if operation != "add" or (given < 0).any():
        return int(chain[-1] if operation == "other" else chain[order[0 if operation == "min" else -1]])
    added = held.from_bits(events.bits[given]).astype(float)
    with np.errstate(all="ignore"):
        unfound = order[np.abs(left[order] - np.sort(left - added)) > 2 * held.eps * np.abs(left).max()]
        return int(chain[unfound[-1 if added.sum() > 0 else 0]] if len(unfound) else chain[-1])
