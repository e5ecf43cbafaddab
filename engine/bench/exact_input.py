"""The benchmark's input: a short run of rows, repeated on the GPU, with an answer that is known exactly."""

from dataclasses import dataclass

import numpy as np

from ..core.problems import problems

PERIOD = 65521
"""A prime, so that the repetition lines up with no block or grid."""
EXTREME = 1000


@dataclass(frozen=True, eq=False)
class Input:
    """`n` rows: `period` over and over, but for the last one, which is `last`.

    The values are whole, never zero and of both signs. So every one of them changes a sum, and partial sums
    stay small enough for float32 to be exact in any order. The maximum or minimum is in the last row alone.
    """

    n: int
    period: np.ndarray
    last: np.ndarray

    @classmethod
    def of(cls, n: int, dtype: str, op: str, width: int = 1) -> "Input":
        random = np.random.default_rng(0)
        half = random.integers(1, 10, (PERIOD // 2, width))
        period = random.permutation(np.concatenate([half, -half, np.ones((1, width), int)]))
        last = np.full(width, -EXTREME if op == "min" else EXTREME, dtype)
        return cls(n, period[:n].astype(dtype), last)

    @property
    def nbytes(self) -> int:
        return self.n * self.last.nbytes

    def expected(self, op: str) -> np.ndarray:
        """The right answer for each column."""
        if problems()[op].picks:
            return self.last
        repeats, rest = divmod(self.n - 1, len(self.period))
        whole = self.period.astype(np.int64)
        total = repeats * whole.sum(axis=0) + whole[:rest].sum(axis=0) + self.last.astype(np.int64)
        return total / self.n if op == "mean" else total

    def accepts(self, result: object, op: str) -> bool:
        """Whether `result` is right. Only a mean may be rounded."""
        answer, tolerance = np.asarray(result, np.float64), 1e-6 if op == "mean" else 0
        return bool(np.allclose(answer, self.expected(op), rtol=tolerance, atol=0))
