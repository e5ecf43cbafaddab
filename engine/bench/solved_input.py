"""The benchmark's input for the problems beyond the sum, and NumPy's answer to every element of them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np

from ..core.problems import problems
from ..core.problems.framing import EPSILON
from .exact_input import PERIOD, Input

BINS = 256
_CHUNK = 1 << 22
_ROUNDING = 2e-5
"""The relative error allowed in an answer that is a fraction. All other answers must be exact."""
_ROUNDED = {"variance": 1e-30, "softmax": 1e-30, "layernorm": _ROUNDING}
"""The problems with such answers, and the absolute error allowed besides. A layer norm's can cancel to 0."""


@dataclass(frozen=True, eq=False)
class Solved(Input):
    columns: int = 0
    """The length of a row, if the input is a table."""
    problem: str = ""
    by_column: bool = False

    @cached_property
    def _answer(self) -> np.ndarray:
        values = np.resize(self.period, self.n)
        values[-1:] = self.last
        rows = values.reshape(-1, self.columns or self.n)
        rows = rows.T if self.by_column else rows
        chunks = np.array_split(rows, min(len(rows), -(-self.n // _CHUNK)))
        problem = problems()[self.problem]
        solve = partial(problem.solve, epsilon=EPSILON) if problem.takes_epsilon else problem.solve
        held = np.float32 if self.problem in _ROUNDED else np.float64  # half the bytes to compare
        return np.concatenate([solve(chunk).values.astype(held).reshape(-1) for chunk in chunks])

    @cached_property
    def _allowed(self) -> np.ndarray:
        return _ROUNDING * np.abs(self._answer) + _ROUNDED[self.problem]

    def expected(self, op: str) -> np.ndarray:
        return self._answer

    def accepts(self, result: object, op: str) -> bool:
        got, wanted = np.ravel(np.asarray(result)), self._answer
        if op == "histogram":  # a short input may leave the last bins empty
            got = np.trim_zeros(got, "b")
        if op in _ROUNDED:
            return got.shape == wanted.shape and bool((np.abs(got - wanted) <= self._allowed).all())
        return np.array_equal(got, wanted)


@lru_cache(maxsize=1)
def solved(n: int, dtype: str, op: str, columns: int, by_column: bool = False) -> Solved:
    """Contenders for one problem come one after another, and share its answer."""
    data = Input.of(n, dtype, "sum")
    period, last = data.period, data.last
    if op == "histogram":
        period = np.random.default_rng(0).integers(0, BINS, (min(n, PERIOD), 1)).astype(dtype)
        last = np.full(1, BINS - 1, dtype)
    return Solved(n, period, last, columns, op, by_column)
