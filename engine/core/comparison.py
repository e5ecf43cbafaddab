"""Is the answer right, and if it is not exact, why?"""

import math
from dataclasses import dataclass, field

import numpy as np

from .number_types import TYPES, number_type
from .problems.reference import Reference, Result, Vector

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
    got, wanted = _as_arrays(result, reference.expected)
    if len(got) != len(wanted):
        common = min(len(got), len(wanted))
        rest = np.append(got[common:], wanted[common:]) != 0  # a histogram leaves out its last, empty bins
        differ = np.append(got[:common] != wanted[:common], rest | ~rest[-1])
        return Comparison(False, wrong=np.flatnonzero(differ))
    data = number_type(dtype)
    with np.errstate(all="ignore"):
        same = (got == wanted) | ((got != got) & (wanted != wanted))
        errors = np.abs(np.where(same, 0, got - wanted)).astype(float, copy=False)
        errors[np.isnan(errors)] = math.inf
        if not data.is_float and _are_whole(wanted):
            return Comparison(bool(same.all()), float(errors.max()), wrong=np.flatnonzero(~same))
        magnitude = _finite(reference.magnitude if reference.magnitudes is None else reference.magnitudes)
        slack = 0 if reference.slack is None else _finite(reference.slack)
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


def _as_arrays(*results: Result) -> list[np.ndarray]:
    """The results in one type in which their differences are exact: Python's numbers, if need be."""
    arrays = [each.array for each in results if isinstance(each, Vector) and len(each)]
    if len(arrays) == len(results):
        if all(number_type(array.dtype).is_float for array in arrays):
            return [array.astype(np.float64, copy=False) for array in arrays]
        if all(
            array.dtype.kind in "iu" and -(2**62) < array.min() <= array.max() < 2**62 for array in arrays
        ):
            return [array.astype(np.int64, copy=False) for array in arrays]
    return [np.array(each if isinstance(each, tuple) else (each,), object) for each in results]


def _finite(bounds: np.ndarray | float) -> np.ndarray | float:
    return bounds if np.isfinite(bounds).all() else np.nan_to_num(bounds)


def _are_whole(values: np.ndarray) -> bool:
    return values.dtype == np.int64 or all(isinstance(value, int) for value in values)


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
