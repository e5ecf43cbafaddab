"""Is the answer right, and if it is not exact, why?"""

import math
from dataclasses import dataclass

import numpy as np

from ..core.number_types import number_type
from ..problems.reference import Reference, Result

CAP = 0.01
"""Rounding never excuses more than this share of the sum of |x|."""


@dataclass(frozen=True)
class Verdict:
    correct: bool | None
    """None where there is no reference to compare with."""
    error: float = 0.0
    """|result - expected|; the largest, for a vector."""
    tolerance: float = 0.0
    precision_lost: bool = False
    """Wrong, although rounding alone can explain it."""
    note: str = ""
    """A sentence on rounding, NaN or infinity, where one is due."""


def judge(result: Result, reference: Reference, dtype: str, depth: int) -> Verdict:
    """Integers must be exact. Floats may be off by eps x depth x the sum of |x|, up to `CAP` of that sum."""
    if reference.expected is None:
        return Verdict(None)
    got = result if isinstance(result, tuple) else (result,)
    wanted = reference.expected if isinstance(reference.expected, tuple) else (reference.expected,)
    if result is None or len(got) != len(wanted):
        return Verdict(False)
    pairs = [(a, b) for a, b in zip(got, wanted, strict=True) if a is not None]
    errors = [0.0 if a == b or (a != a and b != b) else float(abs(a - b)) for a, b in pairs]
    error = math.inf if any(map(math.isnan, errors)) else max(errors)
    exact = not number_type(dtype).is_float
    if exact and all(isinstance(b, int) for b in wanted):
        return Verdict(error == 0, error)

    eps = number_type("float64" if exact else dtype).eps
    magnitude = float(np.nan_to_num(reference.magnitude))
    bound = eps * max(depth, 1) * magnitude
    tolerance = min(bound, CAP * magnitude)
    correct, lost = error <= tolerance, tolerance < error <= bound
    return Verdict(correct, error, tolerance, lost, _note(reference, dtype, error, correct, lost))


def _note(reference: Reference, dtype: str, error: float, correct: bool, lost: bool) -> str:
    if reference.non_finite:
        return (
            f"{reference.non_finite:,} of the inputs are NaN or infinite. One NaN makes a sum NaN, and so "
            "does infinity minus infinity; max and min skip NaN, as fmax and fmin do."
        )
    if lost:
        return (
            f"Precision was lost: the running total grew so large that {dtype} rounded away much of each "
            "value added to it. Add in a tree, or use a wider type."
        )
    if correct and error:
        return f"The difference is rounding: {dtype} rounds after every addition, so their order matters."
    return ""
