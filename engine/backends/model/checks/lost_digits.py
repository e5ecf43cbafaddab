"""Rounding that can explain a wrong answer: a total that stalls, and a square that cancels."""

from collections.abc import Iterator

import numpy as np

from ....core.comparison import Comparison
from ....core.number_types import is_float, sized
from ....core.problems.reference import Result
from ....core.trace.hazards import Absorbed, Cancellation, Hazard
from ..machine.graph import Graph
from ..machine.session import Session
from .comparisons import origins
from .evidence import Check, Evidence, Suspect
from .suspects import answer_tags

_CANCELLED = 2.0**-6
"""A difference that is less than this share of its operands has lost about two digits."""


class DigitsCheck(Check):
    def combined(
        self, opcode: str, nodes: np.ndarray, a: np.ndarray, b: np.ndarray, result: np.ndarray
    ) -> None:
        if opcode == "mul" or not is_float(result.dtype):
            return
        evidence = self.evidence
        lossy = np.abs(result) < a * _CANCELLED if opcode == "sub" else (result == a) | (result == b)
        if lossy.any() and (lossy := lossy & (a != 0) & (b != 0) & np.isfinite(result)).any():
            variety, kept = (
                (Cancellation, evidence.cancelled) if opcode == "sub" else (Absorbed, evidence.absorbed)
            )
            facts = {"left": a[lossy], "right": b[lossy], "result": result[lossy], "bits": 8 * a.itemsize}
            kept.append(evidence.doubt(variety, nodes[lossy], **facts))


def lost_digits(
    session: Session, evidence: Evidence, comparison: Comparison, expected: Result, depth: int
) -> Iterator[Hazard]:
    """Sound kernels round in these ways too, so each counts only where it accounts for the error."""
    stalls, values = evidence.absorbed if comparison.precision_lost else [], session.inputs[0]
    if not (stalls or evidence.cancelled):
        return
    graph, tags = session.graph, answer_tags(session)
    by_element = isinstance(expected, tuple) and len(expected) == len(tags)
    blamed = graph.weights([tags[comparison.wrong] if by_element else tags], signed=False) != 0
    yield from _among(stalls, blamed)
    if evidence.cancelled and values.min() != values.max():  # equal values rightly leave nothing
        share = comparison.error / (np.abs(np.array(expected, float)).max() or 1)
        for hazard in _among(evidence.cancelled, blamed & _less_a_square(graph)):
            assert isinstance(hazard, Cancellation)
            noise = sized("float", hazard.bits // 8).eps * depth * hazard.left
            if hazard.result <= 0 or share * hazard.result <= noise:
                yield hazard


def _among(suspects: list[Suspect], chosen: np.ndarray) -> Iterator[Hazard]:
    for suspect in suspects:
        if len(matter := np.flatnonzero(chosen[suspect.nodes])):
            yield suspect.hazard(int(matter[0]), len(matter), True)


def _less_a_square(graph: Graph) -> np.ndarray:
    """Which nodes subtract a value times itself. A distance from a mean is small too, and rightly so."""
    origin, (square, found) = origins(graph), np.zeros((2, graph.size), bool)
    for tick in graph.ticks:
        if tick.right is not None and tick.instruction.opcode == "mul":
            square[tick.nodes] = origin[tick.left] == origin[tick.right]
        elif tick.right is not None and tick.instruction.opcode == "sub":
            found[tick.nodes] = square[origin[tick.right]]
    return found
