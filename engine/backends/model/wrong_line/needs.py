"""Asks the reference which inputs one value of the answer depends on, by changing them."""

from collections.abc import Sequence

import numpy as np

from ....core.errors import LabError
from ....core.number_types import number_type
from ....core.plan import Plan


class Needs:
    def __init__(self, plan: Plan, index: int) -> None:
        self.plan, self.index = plan, index
        random = np.random.default_rng(0)
        # The run's own data may hide an input behind a weight of zero.
        self.inputs = [
            random.uniform(1, 2, b.shape).astype(b.dtype)
            if number_type(b.dtype).is_float
            else np.maximum(b.values(), 1).astype(b.dtype)
            for b in plan.inputs
        ]
        self.usual = self._value(self.inputs)

    def _value(self, inputs: Sequence[np.ndarray]) -> float | None:
        problem = self.plan.problem
        assert problem is not None
        try:
            values = (
                problem.recompute(inputs)
                if problem.recompute
                else np.array(self.plan.reference(list(inputs)).expected, ndmin=1)
            )
        except LabError:
            return None
        is_known = values is not None and self.index < len(values) and np.isfinite(float(values[self.index]))
        return float(values[self.index]) if values is not None and is_known else None

    def any_of(self, which: int, cells: np.ndarray) -> bool | None:
        """Whether the value changes with these cells of one input. None if the reference cannot say."""
        known, held = False, number_type(self.inputs[which].dtype)
        for sign in (1, -1) if self.usual is not None else ():
            changed = self.inputs[which].copy()
            moved = changed.reshape(-1)[cells].astype(np.float64) + sign * (17 + cells % 7)
            changed.reshape(-1)[cells] = np.clip(moved, held.lowest, held.highest)
            value = self._value([*self.inputs[:which], changed, *self.inputs[which + 1 :]])
            if (
                value is not None
                and self.usual is not None
                and abs(value - self.usual) > 1e-9 * abs(self.usual)
            ):
                return True
            known |= value is not None
        return False if known else None

    def one_of(self, which: int, cells: np.ndarray) -> int | None:
        """The first of these cells that the value depends on, found by halving."""
        if not len(cells) or not self.any_of(which, cells):
            return None
        while len(cells) > 1:
            first, second = np.array_split(cells, 2)
            cells = first if self.any_of(which, first) else second
        return int(cells[0]) if self.any_of(which, cells) else None
