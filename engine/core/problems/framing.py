"""A problem put to some data: over all of it or piece by piece, and with which further arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..number_types import number_type
from .problem import Problem, Solution
from .reference import Reference, vector

EPSILON = 1e-5
Per = Literal["row", "column", "run"]


@dataclass(frozen=True)
class Framing:
    per: Per | None = None
    """A `run` is so many neighbouring values of a flat input; the last may be shorter."""
    width: int = 0
    """The length of a row or a run."""
    optional: tuple[str, ...] = ()
    """What the inputs after the problem's own stand for."""
    epsilon: float = EPSILON
    adds_in: str = ""
    """The type in which the kernel is known to add, if that is not the data's."""

    def count(self, problem: Problem, n: int) -> int | None:
        """How many values the answer has; None if the data or the shapes decide."""
        if problem.answer != "one":
            return n if problem.answer == "each" else None
        return 1 if not self.per else self.width if self.per == "column" else -(-n // self.width)

    def describe(self, problem: Problem) -> str:
        piece = f"run of {self.width:,}" if self.per == "run" else self.per
        return f"{problem.title} of each {piece}" if piece else problem.title

    def reference(self, problem: Problem, inputs: Sequence[np.ndarray], output: str = "") -> Reference:
        """`output` is the type in which the kernel leaves its answer."""
        problem.require_answer(inputs[0])
        with np.errstate(all="ignore"):
            values, magnitudes, slack = self.solved(problem, inputs)
            data = number_type(inputs[0].dtype)
            out = number_type(output or data.name)
            if out.is_float and out.size == 2:
                slack = slack + out.eps * np.abs(values.astype(np.float64)) + _SMALLEST_HALF
        several = self.per or len(values) > 1 or problem.answer != "one"
        return Reference(
            vector(values) if several else values.tolist()[0],
            float(magnitudes.max()),
            sum(int(x.size - np.count_nonzero(np.isfinite(x))) for x in inputs),
            number_type(self.adds_in).eps if self.adds_in else out.eps if out.eps > data.eps else 0.0,
            magnitudes if len(values) > 1 else None,
            slack if slack.any() else None,
        )

    def position(self, place: Any, index: Any) -> Any:
        """In the flat input, where an index points that stands at this place of the answer."""
        if self.per == "column":
            return index * self.width + place
        return place * self.width + index if self.per else index

    def made_of(self, problem: Problem, index: int, n: int) -> range | None:
        """The inputs that should go into one value of the answer."""
        if problem.made_of is None:
            return None
        width, each = self.width if self.per else n, problem.answer == "each"
        if self.per == "column":
            line = range(index % width, n, width)
            part = problem.made_of(index // width, len(line))
        else:
            first = (index // width if each else index) * width
            line = range(first, min(first + width, n))
            part = problem.made_of(index % width if each else 0, len(line))
        return line[part.start : part.stop]

    def solved(self, problem: Problem, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        """The right values, with their magnitudes and slack (see `Solution`), each flat and row by row."""
        if problem.answer == "table":
            return self._flat(problem.solve(*inputs))
        solved = []
        for rows in zip(*map(self._pieces, inputs[: problem.inputs]), strict=True):
            further = zip(self.optional, inputs[problem.inputs :], strict=False)
            named: dict[str, Any] = {name: np.resize(x, rows[0].shape[1]) for name, x in further}
            named |= {"epsilon": self.epsilon} if problem.takes_epsilon else {}
            solved.append(self._flat(problem.solve(*rows, **named)))
        return [np.concatenate(column) for column in zip(*solved, strict=True)]

    def _pieces(self, values: np.ndarray) -> list[np.ndarray]:
        flat, width = values.reshape(-1), self.width if self.per else values.size
        if self.per == "column":
            return [flat.reshape(-1, width).T]
        whole = flat.size // width * width
        return [rows for rows in (flat[:whole].reshape(-1, width), flat[None, whole:]) if rows.size]

    def _flat(self, solution: Solution) -> list[np.ndarray]:
        bounds = (np.broadcast_to(x, solution.values.shape) for x in (solution.magnitude, solution.slack))
        columns = solution.values, *(x.astype(np.float64) for x in bounds)
        return [(x.T if self.per == "column" else x).reshape(-1) for x in columns]


_SMALLEST_HALF = 2.0**-24
