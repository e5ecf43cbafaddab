"""Where a plan's answer ends up, and how it is read from there."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..problems import Problem, problems
from ..problems.reference import Result, vector
from ..trace.answer import Cells

Read = Callable[[Cells], np.ndarray]


@dataclass(frozen=True)
class Answer:
    places: tuple[Cells, ...]
    kind: Literal["value", "partials", "vector"] = "value"
    """The answer is one value, or partial results that the host combines, or a vector of values."""
    width: int = 1
    """How many cells one partial result takes."""

    @classmethod
    def at(
        cls, buffer: str, kind: Literal["value", "partials", "vector"] = "value", count: int = 1
    ) -> "Answer":
        """An answer in the first cells of one buffer."""
        return cls((Cells(buffer, count),), kind)

    @property
    def buffer(self) -> str:
        return self.places[0].buffer

    @property
    def count(self) -> int:
        return sum(place.count for place in self.places)

    def values(self, read: Read, problem: Problem | None, data: Callable[[], np.ndarray]) -> np.ndarray:
        """The answer, flat. `data` gives the input, for partial results that are positions in it."""
        parts = [read(place) for place in self.places]
        if self.kind == "partials" and problem:
            join = problem.join or problems()["sum"].join
            assert join is not None
            with np.errstate(all="ignore"):
                parts = [join(parts[0].reshape(-1, self.width), data)]
        alike = len({part.dtype for part in parts}) == 1
        values = np.concatenate(parts if alike else [part.astype(object) for part in parts])
        if problem and problem.answer == "bins":  # the bins after the largest value are rightly empty
            return values[: max(np.flatnonzero(values), default=0) + 1]
        return values

    def result(self, read: Read, problem: Problem | None, data: Callable[[], np.ndarray]) -> Result:
        values = self.values(read, problem, data)
        several = self.kind == "vector" or len(values) > 1 or (problem and problem.answer == "bins")
        return vector(values) if several else values.tolist()[0]
