"""One run's inputs and outputs, and how near they come to a claim."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.comparison import CAP, judge
from ...core.geometry import Geometry
from ...core.number_types import number_type
from ...core.trace.answer import Cells
from .claim import Claim

_LEAST_DEPTH = 64
_NEAR = 0.05
"""The relative error within which a wrong value counts as near the right one."""


@dataclass(frozen=True, eq=False)
class Attempt:
    """A claim, held against one run."""

    claim: Claim
    correct: bool
    got: np.ndarray
    wanted: np.ndarray

    @cached_property
    def errors(self) -> np.ndarray:
        """For each value, from 0 for a match to 1 for nothing alike."""
        if self.got.shape != self.wanted.shape:
            return np.ones(1)
        with np.errstate(all="ignore"):
            apart = np.abs(self.got - self.wanted) / np.maximum(np.abs(self.got), np.abs(self.wanted))
        return np.where(self.got == self.wanted, 0, np.minimum(np.nan_to_num(apart, nan=1), 1))

    @property
    def is_shuffled(self) -> bool:
        """Whether it has the right values in the wrong places. Any copy would be a shuffled transpose."""
        moves_only = self.claim.problem and self.claim.problem.name == "transpose"
        if moves_only or self.got.shape != self.wanted.shape or len(np.unique(self.wanted)) < 3:
            return False
        return bool(np.allclose(np.sort(self.got), np.sort(self.wanted), 1e-4))

    @property
    def is_near(self) -> bool:
        """One number is near another by chance, an index is near nothing, and zeros prove nothing."""
        telling = self.errors[self.wanted != 0] if len(self.errors) == len(self.wanted) else self.errors
        if len(telling) < 3 or (self.claim.problem and self.claim.problem.gives_index):
            return False
        return self.is_shuffled or float(np.median(telling)) < _NEAR


@dataclass(frozen=True, eq=False)
class Observed:
    geometry: Geometry
    inputs: Mapping[str, np.ndarray]
    """As they were before the run, each in its shape. The data comes first."""
    arrays: Mapping[str, np.ndarray]
    """The arrays that the kernel writes, flat, as it left them."""
    written: Mapping[str, np.ndarray]
    """For each of those, which cells it wrote."""
    results: tuple[str, ...]
    """Those that are handed over, and are not only working space."""
    loaded: frozenset[str] = frozenset()
    """Those that it also loads from."""
    fixed: frozenset[str] = frozenset()
    """The inputs whose shapes are certain. Any other may be laid out as a problem needs."""

    @property
    def data(self) -> np.ndarray:
        return next(iter(self.inputs.values()))

    def cells(self, name: str) -> Cells:
        """The written cells, if they are evenly spaced from the first on; else all up to the last."""
        at = np.flatnonzero(self.written[name])
        steps = np.diff(at)
        if len(steps) and at[0] == 0 and (steps == steps[0]).all():
            return Cells(name, len(at), 0, int(steps[0]))
        return Cells(name, int(at[-1]) + 1 if len(at) else 1)

    def read(self, cells: Cells) -> np.ndarray:
        values = self.arrays[cells.buffer]
        return np.pad(values, (0, max(cells.end - len(values), 0)))[cells.start : cells.end : cells.step]

    def attempt(self, claim: Claim) -> Attempt | None:
        """None if the problem has no answer for these inputs. It allows for serial rounding."""
        problem, framing = claim.problem, claim.framing
        shapes = [claim.shapes.get(name, self.inputs[name].shape) for name in claim.inputs]
        if any(self.inputs[n].size != math.prod(s) for n, s in zip(claim.inputs, shapes, strict=True)):
            return None
        inputs = [self.inputs[name].reshape(shape) for name, shape in zip(claim.inputs, shapes, strict=True)]
        if problem is None or problem.refusal(inputs[0]):
            return None
        output = number_type(self.arrays[claim.answer.buffer].dtype)
        with np.errstate(all="ignore"):
            got = claim.answer.values(self.read, problem, lambda: inputs[0])
            wanted, magnitudes, slack = framing.solved(problem, inputs)
            found = Attempt(claim, False, got.astype(np.float64), wanted.astype(np.float64))
            if got.shape != wanted.shape:
                return found
            if not output.is_float and isinstance(wanted[:1].tolist()[0], int):
                # A total that wraps around is still that total.
                apart = (got.astype(object) - wanted.astype(object)) % 256**output.size
                return replace(found, correct=not apart.any())
            loosely = (CAP + output.eps) * np.maximum(magnitudes, np.abs(found.wanted)) + slack + output.eps
            if (np.abs(found.got - found.wanted) > loosely).any():  # nearly every claim ends here, cheaply
                return found
        reference = framing.reference(problem, inputs, output.name)
        result = claim.answer.result(self.read, problem, lambda: inputs[0])
        depth = max(framing.width or inputs[0].size, _LEAST_DEPTH)
        return replace(found, correct=bool(judge(result, reference, inputs[0].dtype.name, depth).correct))
