"""An answer, and the right one."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

Number = int | float
Result = Number | tuple[Number, ...] | None


class Vector(tuple[Number, ...]):
    """An answer of several values, which keeps the array that it was made from.

    A million Python numbers take most of a second to compare or to pickle. Their array takes milliseconds.
    """

    array: np.ndarray

    def __reduce__(self) -> tuple[Any, ...]:
        return vector, (self.array,)


def vector(values: np.ndarray) -> tuple[Number, ...]:
    """A flat array's values as a result. The array must not change afterwards."""
    if values.dtype == object:
        return tuple(values)
    result = Vector(values.tolist())
    result.array = values
    return result


@dataclass(frozen=True)
class Reference:
    expected: Result
    magnitude: float
    """The sum of |term|, which scales the rounding error that a float sum is allowed; the largest of them."""
    non_finite: int = 0
    """How many inputs are NaN or infinite."""
    eps: float = 0.0
    """Of the arithmetic, where that is known to be finer than the data, or the output is coarser."""
    magnitudes: np.ndarray | None = field(default=None, compare=False)
    slack: np.ndarray | None = field(default=None, compare=False)
    """Both have an entry for each expected value; see `Solution`."""
