"""Work that a kernel loses.

It is a fault whatever the kernel is meant to compute, so it needs no reference.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from ....core.trace.hazards import Hazard
from ..tape import Recording, record
from ..tape.nodes import QUICK
from ..tape.totals import PLAIN, DistinctTotals
from .in_totals import ends_at_start, lost_terms, repeated_terms
from .never_read import ReadCells, Reads, beyond_the_grid, unread_tail
from .subject import Subject

_MOST_WORK = 3 * QUICK


@dataclass(frozen=True)
class Audit:
    hazards: tuple[Hazard, ...] = ()
    not_followed: str = ""
    """Why the terms of its totals were not followed, if they were not. It can follow "because"."""


def lost_work(subject: Subject, reads: Reads | None = None, in_totals: bool = True) -> Audit:
    """Pass the `reads` if they are known.

    Following the totals takes a run on the tape, which can be saved.
    """
    recording = (
        record(subject.session(subject.launch.grid), subject.told, most_work=_MOST_WORK)
        if in_totals
        else None
    )
    if recording and recording.stop:
        recording = None
    if reads is None and recording:
        reads = {name: contents.read for name, contents in recording.arrays.items()}
    if reads is None:
        run = ReadCells(subject, subject.launch.grid)
        reads = run.reads if run.finished else {}
    unread = [*beyond_the_grid(subject, reads)]
    if recording is None:
        return Audit(tuple(unread), "it has too many operations to follow")
    hazards = (*unread, *_in_totals(subject, recording, {} if unread else reads))
    is_steered = recording.tape.steering or recording.tape.chooses_addresses
    return Audit(hazards, "its data decides which way it takes or which cells it uses" if is_steered else "")


def _in_totals(subject: Subject, recording: Recording, reads: Reads) -> Iterator[Hazard]:
    tape = recording.tape
    if tape.steering:  # the ways that no thread took may use what seems lost
        return
    totals = DistinctTotals(tape, _results(subject, recording))
    for kind in totals.kinds() if not tape.chooses_addresses else ():
        yield from lost_terms(totals, kind, subject.told)
        yield from repeated_terms(totals, kind)
        yield from unread_tail(subject, reads, totals, kind)
    for region, nodes in recording.left.items():
        yield from ends_at_start(totals, nodes, partial(subject.is_blamed_for_start, region))


def _results(subject: Subject, recording: Recording) -> list[np.ndarray]:
    """What the launch leaves, apart from an input in which it builds the totals of another array."""
    tape, left = recording.tape, recording.left
    outputs = [nodes for region, nodes in left.items() if region.name not in subject.told]
    inputs = [nodes for region, nodes in left.items() if region.name in subject.told]
    if not (inputs and outputs):
        return [*inputs, *outputs]
    partial = tape.sources(outputs) & np.isin(tape.ops[: tape.size], PLAIN)
    holds_tree = [partial[nodes].any() and not partial[nodes].all() for nodes in inputs]
    return [*outputs, *(nodes for nodes, is_tree in zip(inputs, holds_tree, strict=True) if not is_tree)]
