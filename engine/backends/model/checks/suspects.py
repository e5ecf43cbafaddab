"""Values that are a fault only if they are used: garbage, and whatever else a check has doubts about."""

from collections.abc import Iterator

import numpy as np

from ....core.ptx.flow import speculated_sites
from ....core.trace.answer import Cells
from ....core.trace.hazards import AbsentLane, Hazard, UnsetVariable, UnwrittenRead
from ..machine.memory import Region
from ..machine.session import Session
from .evidence import Check, Evidence


class GarbageCheck(Check):
    def read_unwritten(self, region: Region, nodes: np.ndarray, cells: np.ndarray, size: int) -> None:
        if region.garbage is None:
            self.evidence.suspect(UnwrittenRead, nodes, array=region.name, cell=cells, space=region.space)
        elif len(nodes) and (
            self.batch.graph.ticks or not self.evidence.inherited
        ):  # with no graph, one will do
            self.evidence.inherited.append((region, nodes, cells, size))

    def read_absent_lanes(self, nodes: np.ndarray, lanes: np.ndarray) -> None:
        self.evidence.suspect(AbsentLane, nodes, lane=lanes)

    def steered(self, tags: np.ndarray) -> None:
        # A speculated read may turn out to race only after it has steered.
        if self.evidence.suspects or self.evidence.inherited or speculated_sites(self.batch.program):
            self.evidence.note_steering(tags)


def _outputs(session: Session) -> list[np.ndarray]:
    """What the run leaves behind: the answer if it has one, else whatever it wrote to global memory."""
    if session.plan.answer and not session.replay:
        return [answer_tags(session), *(_tags(session, cells) for cells in session.plan.other_results)]
    return [region.tags[region.tags != 0] for region in session.global_regions() if region.tags is not None]


def answer_tags(session: Session) -> np.ndarray:
    assert session.plan.answer is not None
    return np.concatenate([_tags(session, cells) for cells in session.plan.answer.places])


def _tags(session: Session, cells: Cells) -> np.ndarray:
    region = session.buffers[cells.buffer]
    return region.tags_at(cells.indices, np.dtype(region.dtype).itemsize)


def used_suspects(session: Session, evidence: Evidence) -> Iterator[Hazard]:
    graph = session.graph
    unset = graph.uses_of_unset()
    if not (evidence.suspects or unset):
        return
    output = graph.weights(_outputs(session), signed=False) != 0
    used = output | (graph.weights(evidence.steering, signed=False) != 0) if evidence.steering else output
    if graph.lost_track(used):
        evidence.unchecked = (
            "The run makes too many doubtful values for the CPU model to follow, and one of them is used. "
            "Try a smaller n or grid."
        )
    for suspect in evidence.suspects:
        if len(matter := np.flatnonzero((used if suspect.garbage else output)[suspect.nodes])):
            yield suspect.hazard(int(matter[0]), len(matter), bool(output[suspect.nodes[matter[0]]]))
    for nodes in unset:
        if len(matter := nodes[used[nodes]]):
            first = int(matter[0])
            yield UnsetVariable(at=graph.access(first), count=len(matter), time=graph.locate(first)[0])
