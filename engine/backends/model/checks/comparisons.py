"""Values that a kernel may leave out, having looked at them: a zero in a sum, or the loser in a max or a min.

A loser is excused only if what beat it reaches the answer, or is excused in its turn.
"""

from collections import defaultdict

import numpy as np

from ....core.ptx.program import Instruction
from ..machine.graph import NOTHING, Graph
from .evidence import Check, Evidence

_SWEEPS = 4


class Comparisons(Check):
    def compared(
        self, instruction: Instruction, left: np.ndarray, right: np.ndarray, a: np.ndarray, b: np.ndarray
    ) -> None:
        evidence, problem = self.evidence, self.evidence.plan.problem
        if not (problem and (problem.operator or problem.gives_index)):
            return
        picks = problem.picks or problem.gives_index
        identity = problem.identity(evidence.plan.dtype)
        a, b = (np.broadcast_to(value, left.shape) for value in (a, b))
        if problem.gives_index and (tied := a == b).any():
            evidence.ties.append((instruction, left[tied], right[tied]))
        for tags, rivals, own, other in ((left, right, a, b), (right, left, b, a)):
            harmless = (own != own) | (own == identity) if picks else own == 0
            if harmless.any():
                evidence.excused.append(tags[harmless])
            if picks:
                lost = (own <= other if problem.start < 0 else own >= other) & (rivals != NOTHING)
                if (lost := lost & ~harmless).any():
                    evidence.beaten.append((self.now, tags[lost], rivals[lost]))
                if (stuck := (other != other) & ~harmless).any():
                    evidence.lost_to_nan.append(tags[stuck])

    def swapped_in_vain(self, tags: np.ndarray, held: np.ndarray) -> None:
        problem = self.evidence.plan.problem
        if problem and (problem.picks or problem.gives_index):
            self.evidence.beaten.append((self.now, tags, held))
        else:
            self.evidence.excused.append(tags)


def origins(graph: Graph) -> np.ndarray:
    """For each node, the input, constant or result of which it is a copy."""
    origin = np.arange(graph.size, dtype=np.int32)
    for tick in graph.ticks:
        if tick.right is None:
            origin[tick.nodes] = origin[tick.left]
        elif not tick.chain:
            origin[tick.nodes] = np.where(tick.right == NOTHING, origin[tick.left], origin[tick.nodes])
    return origin


def contenders(evidence: Evidence, answer: np.ndarray, origin: np.ndarray) -> np.ndarray:
    """Which origins the answer is known to be as good as: it is made of them, or of what beat them."""
    graph, beaten = evidence.graph, defaultdict(list)
    for time, losers, winners in evidence.beaten:
        beaten[time].append((origin[losers], origin[winners]))
    covered = np.zeros(graph.size, bool)
    covered[origin[answer]] = True
    # Going backwards nearly always decides it, as a winner is chosen after it has won.
    for _ in range(_SWEEPS):
        before = np.count_nonzero(covered)
        for time, tick in reversed(list(enumerate(graph.ticks, 1))):
            for losers, winners in reversed(beaten[time]):
                covered[losers[covered[winners]]] = True
            if tick.right is not None:
                own = covered[tick.nodes]
                if chain := tick.chain:
                    turns = np.arange(len(own))
                    last = np.maximum.reduceat(np.where(own[chain.order], turns, -1), chain.starts)
                    own[chain.order] = turns <= np.repeat(last, chain.lengths)
                covered[origin[np.append(tick.left[own], tick.right[own])]] = True
        if np.count_nonzero(covered) == before:
            break
    return covered
