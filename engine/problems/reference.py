"""An answer, and the right one."""

from dataclasses import dataclass

Number = int | float
Result = Number | tuple[Number, ...] | None


@dataclass(frozen=True)
class Reference:
    expected: Result
    magnitude: float
    """The sum of |term|, which scales the rounding error that a float sum is allowed."""
    non_finite: int = 0
    """How many inputs are NaN or infinite."""
