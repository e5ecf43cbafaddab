"""An argmax or an argmin that names a value as good as the right one, but a later one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ....core.problems.reference import Result
from ....core.trace.hazards import Access, Hazard, LostTie
from ..machine.graph import Graph
from ..machine.session import Session
from .evidence import Evidence
from .input_trail import last_access


def lost_tie(
    session: Session, evidence: Evidence, place: int, result: Result, expected: Result
) -> Iterator[Hazard]:
    """The tie that explains the wrong value at this place of the answer, if there is one."""
    plan, values = session.plan, session.inputs[0].reshape(-1)
    got, wanted = np.ravel(np.array(result)), np.ravel(np.array(expected))
    if len(got) != len(wanted) or not 0 <= got[place] < values.size:
        return
    chosen, first = (int(plan.framing.position(place, each[place])) for each in (got, wanted))
    beyond_its_row = plan.framing.per in ("row", "run") and got[place] >= plan.framing.width
    if beyond_its_row or chosen >= values.size or values[chosen] != values[first]:
        return
    region = session.buffers[plan.inputs[0].name]
    met = _meeting(session.graph, evidence, region.first_leaf + first, region.first_leaf + chosen)
    yield LostTie(
        at=met or last_access(session),
        array=region.name,
        cell=first,
        chosen=chosen,
        value=values[first].item(),
        compared=met is not None,
    )


def _meeting(graph: Graph, evidence: Evidence, first: int, chosen: int) -> Access | None:
    """Where one leaf ties with the other; or else its last tie, which is the one that it lost."""
    of_first, of_chosen, last = graph.descendants(first), graph.descendants(chosen), None
    for instruction, left, right in evidence.ties:
        takes_part = of_first[left] != of_first[right]
        decides = takes_part & (of_chosen[left] != of_chosen[right])
        if takes_part.any():
            which = int((decides if decides.any() else takes_part).argmax())
            # A comparison is no node, so its thread and its step are those of the operand that came last.
            fetched = graph.access(int(max(left[which], right[which])))
            last = replace(fetched, line=instruction.line, called_from=instruction.called_from)
            if decides.any():
                break
    return last
