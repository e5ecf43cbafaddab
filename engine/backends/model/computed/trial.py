"""The data on which a kernel is read, and the fresh data on which a formula is then tested."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ....core.errors import InputError
from ....core.expression import Value, evaluate
from ....core.number_types import number_type
from ....core.plan import Buffer, Plan

Data = Literal["positive", "signed", "shuffled"]


def holds_data(buffer: Buffer) -> bool:
    """Whether the values that an array starts with are data, and not a constant that it was filled with."""
    return buffer.role == "input" or not isinstance(buffer.contents, int | float | None)


def with_data(plan: Plan, floats: Data, integers: Data | None, seed: int) -> Plan:
    """The plan with other inputs. With None, integers stay as they are, since they may be indices."""
    random = np.random.default_rng(seed)

    def refilled(buffer: Buffer) -> Buffer:
        held = number_type(buffer.dtype)
        kind = floats if held.is_float else integers
        if buffer.role != "input" or kind is None:
            return buffer
        if kind == "shuffled" or held.kind == "bool":
            values = random.permutation(buffer.values().reshape(-1))
        elif held.is_float:
            values = random.uniform(0.1 if kind == "positive" else -1.5, 2.5, buffer.size)
        else:
            values = random.integers(1, 100, buffer.size)
            values *= (
                random.choice([-1, 1, 1], buffer.size) if (kind, held.kind) == ("signed", "signed") else 1
            )
        return replace(buffer, contents=values.astype(buffer.dtype))

    return replace(plan, buffers=tuple(map(refilled, plan.buffers)))


def parameters(plan: Plan, scalars: Mapping[str, float]) -> dict[str, Value]:
    """What a formula can use."""
    return {**scalars, **{buffer.name: buffer.values() for buffer in plan.buffers if holds_data(buffer)}}


@dataclass(frozen=True)
class Trial:
    """What one run left in one output array."""

    parameters: Mapping[str, Value]
    left: np.ndarray
    rounding: float
    """By how much of its size a float may differ from the formula's value."""

    def differences(self, formula: str) -> np.ndarray | None:
        """For each cell that the formula gives, how far off it is: 0 within rounding. None if it fails."""
        try:
            expected = np.ravel(evaluate(formula, self.parameters)).astype(np.float64)
        except InputError:
            return None
        left = self.left[: len(expected)].astype(np.float64)
        expected = expected[: len(left)]
        sizes = np.abs(np.nan_to_num(expected, posinf=0, neginf=0))
        allowed = self.rounding * (sizes + sizes.mean()) if number_type(self.left.dtype).is_float else 0
        off = np.nan_to_num(np.abs(left - expected), nan=np.inf)
        return np.where((off <= allowed) | (left == expected) | (np.isnan(left) & np.isnan(expected)), 0, off)

    def is_exact(self, formula: str | None) -> bool:
        off = self.differences(formula) if formula else None
        return off is not None and not off.any()

    def agrees(self, formula: str) -> np.ndarray | None:
        """Which cells have the formula's value. A few that are cut to whole numbers may land one off."""
        if (off := self.differences(formula)) is None:
            return None
        near = (off == 1) & ("np.trunc" in formula or "np.floor" in formula or "np.rint" in formula)
        return (off == 0) | (near & (near.mean() < 0.03))
