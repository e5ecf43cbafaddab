"""With no reference, a fix must leave alone every output that the fault did not touch."""

import numpy as np

from ...analysis.report import Report
from ...backends.execute import execute
from ...backends.model.schedule import OTHER_SCHEDULES, Schedule
from ...core.plan import Plan

_ROUNDING = 1e-4


class Untouched:
    """Those outputs of the faulty kernel that are the same in every order of the threads."""

    def __init__(self, plan: Plan, seconds: float) -> None:
        first, *others = (
            Report(execute(plan, backend="model", schedule=schedule, seconds=seconds)).outputs
            for schedule in (Schedule(), *OTHER_SCHEDULES, Schedule("one-at-a-time"))
        )
        self.values = first
        self.steady = {
            name: np.logical_and.reduce([_close(values, each.get(name, values)) for each in others])
            for name, values in first.items()
        }

    def are_kept_by(self, fixed: Report) -> bool:
        for name, values in self.values.items():
            if name not in fixed.outputs:
                return False
            common = min(len(values), len(fixed.outputs[name]))
            if not _close(values[:common], fixed.outputs[name][:common])[self.steady[name][:common]].all():
                return False
        return True


def _close(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    return np.isclose(ours, theirs, rtol=_ROUNDING, atol=0, equal_nan=True)
