"""What a step's memory accesses cost, counted on events that may be more than the step shows."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from ...core.trace.data import Trace
from ..costs.memory import Cost, Meter
from ..rounds import Round
from ..story import BANKS
from .step_writes import Draft


class Clash(NamedTuple):
    """Two threads of one warp that want different words of one bank at once."""

    threads: tuple[int, int]
    bank: int


class StepCost(NamedTuple):
    cost: Cost
    conflicted: np.ndarray
    """The slots that had to wait for their bank."""
    clash: Clash | None
    """The first one in the step's worst conflict."""
    events: np.ndarray
    """The step's rows in the whole trace."""


class StepCosts:
    def __init__(self, trace: Trace, slot: np.ndarray, rows: np.ndarray) -> None:
        """For each of this trace's events, `slot` is its cell and `rows` its row in the whole trace."""
        self.events, self.meter, self.slot, self.rows = trace.events, Meter(trace), slot, rows

    def of(self, draft: Draft) -> StepCost:
        cost, clash, rounds = Cost(), None, [each.whole or each for each in draft.rounds]
        for round_ in rounds:
            ways, waiting = cost.ways, len(cost.conflicted)
            self.meter.add(cost, round_)
            if cost.ways > ways:
                clash = self._clash(np.array(cost.conflicted[waiting:]))
        conflicted = sorted(set(self.slot[cost.conflicted].tolist()) - {-1})
        return StepCost(cost, np.array(conflicted, int), clash, self.rows[_rows_of(rounds)])

    def _clash(self, waiting: np.ndarray) -> Clash:
        waiting = waiting[np.argsort(self.events.thread[waiting], kind="stable")]
        threads, words = self.events.thread[waiting], self.events.offset[waiting] // 4
        rival = np.argmax((words % BANKS == words[0] % BANKS) & (words != words[0]))
        return Clash((int(threads[0]), int(threads[rival])), int(words[0] % BANKS))


def _rows_of(rounds: list[Round]) -> np.ndarray:
    return np.sort(np.fromiter(chain.from_iterable(round_.rows for round_ in rounds), int))
