"""Is the answer right, and if it is not exact, why?"""

import math
from dataclasses import dataclass, field

import numpy as np

from .number_types import TYPES, number_type
from .problems.reference import Reference, Result

CAP = 0.01
"""Rounding never excuses more than this share of the sum of |x|."""


@dataclass(frozen=True)
class Comparison:
    correct: bool | None
    """None where there is no reference to compare with."""
    error: float = 0.0
    """|result - expected|; the largest, for a vector."""
    tolerance: float = 0.0
    precision_lost: bool = False
    """Wrong, although rounding alone can explain it."""
    note: str = ""
    """A sentence on rounding, NaN or infinity, where one is due."""
    wrong: np.ndarray = field(default_factory=lambda: np.zeros(0, int), compare=False)
    """Which values of a vector are."""


def judge(result: Result, reference: Reference, dtype: str, depth: int) -> Comparison:
    """Integers must be exact. A float may be off by eps x depth x its sum of |x|, up to `CAP` of that sum."""
    if reference.expected is None:
        return Comparison(None)
    if result is None:
        return Comparison(False)
    got, wanted = (
        np.array(x if isinstance(x, tuple) else (x,), object) for x in (result, reference.expected)
    )
    if len(got) != len(wanted):
        common = min(len(got), len(wanted))
        differ = np.append(got[:common] != wanted[:common], np.ones(abs(len(got) - len(wanted)), bool))
        return Comparison(False, wrong=np.flatnonzero(differ))
    data = number_type(dtype)
    with np.errstate(all="ignore"):
        same = (got == wanted) | ((got != got) & (wanted != wanted))
        errors = np.nan_to_num(
            np.abs(np.where(same, 0, got - wanted)).astype(float), nan=math.inf, posinf=math.inf
        )
        if not data.is_float and all(isinstance(value, int) for value in wanted):
            return Comparison(bool(same.all()), float(errors.max()), wrong=np.flatnonzero(~same))
        magnitude = np.nan_to_num(
            reference.magnitude if reference.magnitudes is None else reference.magnitudes
        )
        slack = 0 if reference.slack is None else np.nan_to_num(reference.slack)
        eps = reference.eps or data.eps or number_type("float64").eps
        rounding = eps * max(depth, 1) * magnitude
        tolerance = np.broadcast_to(np.minimum(rounding, CAP * magnitude) + slack, errors.shape)
        wrong = np.flatnonzero(errors > tolerance)
        lost = bool(len(wrong) and (errors <= rounding + slack).all() and np.isfinite(errors).all())
    worst, correct = wrong[errors[wrong].argmax()] if len(wrong) else errors.argmax(), not len(wrong)
    error = float(errors[worst])
    rounds = next(each.name for each in TYPES if each.eps == eps)
    note = _note(reference, rounds, error, correct, lost)
    return Comparison(correct, error, float(tolerance[worst]), lost, note, wrong)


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
        each = "addition" if reference.slack is None else "operation"
        return f"The difference is rounding: {dtype} rounds after every {each}, so their order matters."
    return ""
