"""An answer, and the right one."""

from dataclasses import dataclass, field

import numpy as np

Number = int | float
Result = Number | tuple[Number, ...] | None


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
