"""What a run left in some cells, beside what a problem would put there."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...core.comparison import Comparison, judge
from ...core.number_types import number_type
from ...core.problems.reference import Result
from ...core.trace.answer import Cells
from ..planning.make_plan import make_plan
from ..planning.setup import Claim, Setup

_LEAST_DEPTH = 64


@dataclass(frozen=True, eq=False)
class Outcome:
    """What one run was given, and what it left."""

    inputs: Mapping[str, np.ndarray]
    arrays: Mapping[str, np.ndarray]

    @classmethod
    def of(cls, setup: Setup, arrays: Mapping[str, np.ndarray]) -> "Outcome":
        plan = make_plan(replace(setup, passes=None, reference=None))
        return cls({buffer.name: buffer.values() for buffer in plan.inputs}, arrays)

    def read(self, cells: Cells) -> np.ndarray:
        values = self.arrays[cells.buffer]
        return np.pad(values, (0, max(cells.end - len(values), 0)))[cells.start : cells.end : cells.step]

    def attempt(self, claim: Claim, output: str) -> "Attempt | None":
        """None if the problem has no answer for this data. It allows for serial rounding."""
        problem, inputs = claim.problem, [self.inputs[name] for name in claim.inputs]
        if (
            problem is None
            or problem.refusal(inputs[0])
            or inputs[0].size % max(claim.framing.width * (claim.framing.per == "column"), 1)
        ):
            return None
        reference = claim.framing.reference(problem, inputs, output)
        result = claim.answer.result(self.read, problem, lambda: inputs[0])
        if not number_type(output).is_float:  # a total that wraps is still that total
            reference = replace(reference, expected=_wrapped(reference.expected, result, output))
        depth = max(claim.framing.width or inputs[0].size, _LEAST_DEPTH)
        return Attempt(
            claim, result, reference.expected, judge(result, reference, inputs[0].dtype.name, depth)
        )


@dataclass(frozen=True, eq=False)
class Attempt:
    claim: Claim
    result: Result
    expected: Result
    comparison: Comparison

    @property
    def is_near(self) -> bool:
        """One number is near another by chance, and an index is near nothing."""
        several = isinstance(self.expected, tuple) and len(self.expected) > 1
        return not (self.claim.problem and self.claim.problem.gives_index) and self.distance < (
            0.9 if several else 0.5
        )

    @property
    def is_shuffled(self) -> bool:
        """Whether it has the right values, in the wrong places."""
        got, wanted = self.result, self.expected
        several = isinstance(got, tuple) and isinstance(wanted, tuple) and len(got) == len(wanted) > 1
        return several and bool(
            np.allclose(np.sort(np.array(got, float)), np.sort(np.array(wanted, float)), 1e-4)
        )

    @property
    def distance(self) -> float:
        """From 0 for a match, to 1 for nothing alike."""
        got, wanted = (np.atleast_1d(np.array(x, np.float64)) for x in (self.result, self.expected))
        if got.shape != wanted.shape:
            return 1.0
        if self.is_shuffled:
            return 0.0
        with np.errstate(all="ignore"):
            apart = np.nan_to_num(np.abs(got - wanted) / np.maximum(np.abs(got), np.abs(wanted)), nan=1)
        return float(np.where(got == wanted, 0, np.minimum(apart, 1)).mean())


def _wrapped(expected: Result, result: Result, output: str) -> Result:
    def wrap(wanted: int | float, got: int | float) -> int | float:
        whole = isinstance(wanted, int) and isinstance(got, int)
        return got if whole and (wanted - got) % 256 ** number_type(output).size == 0 else wanted

    if isinstance(expected, tuple):
        return (
            tuple(map(wrap, expected, result))
            if isinstance(result, tuple) and len(result) == len(expected)
            else expected
        )
    return wrap(expected, result) if isinstance(expected, int) and isinstance(result, int) else expected
