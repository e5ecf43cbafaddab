"""Finds the line at which a wrong value goes wrong, where no hazard explains it. Any reference will do."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ....core.plan import Plan
from ....core.problems.reference import Reference
from ....core.trace.hazards import Hazard
from ..lost_work.in_totals import ends_at_start, lost_terms, repeated_terms
from ..tape import Recording, fresh_session, record
from ..tape.totals import DistinctTotals
from .needs import Needs
from .repairs import repairs
from .wrong_inputs import extra_input, lost_counts, missing_input, short_total

_MOST_VALUES = 1 << 19


def wrong_line(plan: Plan, index: int, reference: Reference, depth: int) -> list[Hazard]:
    """The likeliest cause of the wrong value at this index of the answer, if one is found."""
    if plan.answer is None or sum(buffer.size for buffer in plan.inputs) > _MOST_VALUES:
        return []
    with np.errstate(all="ignore"):
        recording = record(fresh_session(plan), [buffer.name for buffer in plan.inputs])
        return [] if recording.stop else list(islice(_causes(plan, recording, index, reference, depth), 1))


def _causes(
    plan: Plan, recording: Recording, index: int, reference: Reference, depth: int
) -> Iterator[Hazard]:
    """The most certain come first."""
    tape, answer = recording.tape, plan.answer
    assert answer is not None
    if not all(place.buffer in recording.arrays for place in answer.places):
        return
    nodes = np.concatenate([recording.arrays[place.buffer].nodes[place.indices] for place in answer.places])
    are_partial = answer.kind == "partials"
    wrong, output = (nodes, -1) if are_partial else (nodes[index : index + 1], index)
    if tape.chooses_addresses and not tape.steering:
        yield from lost_counts(DistinctTotals(tape, [nodes]))
    written = np.concatenate(
        [recording.arrays[place.buffer].written[place.indices] for place in answer.places]
    )
    if not (are_partial or written[index : index + 1].any()):
        return
    own, is_followed = DistinctTotals(tape, [wrong]), not (tape.steering or tape.chooses_addresses)
    if is_followed:
        whole = own if len(wrong) == len(nodes) else DistinctTotals(tape, [nodes])
        for kind in whole.kinds():
            yield from lost_terms(whole, kind, {})
            yield from repeated_terms(whole, kind)
        needs = Needs(plan, index)
        yield from missing_input(tape, own.live, needs, output)
        yield from extra_input(tape, own.live, needs, output)
    yield from repairs(plan, tape, own.live, reference, depth)
    if is_followed:
        yield from ends_at_start(own, own.roots, lambda start: True)
        yield from short_total(own, output)
