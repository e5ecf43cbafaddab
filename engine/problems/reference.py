"""The right answer: exact for integers, and far more precise than the kernel for floats."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

Number = int | float
Result = Number | tuple[Number, ...] | None

_CHUNK = 1 << 20


@dataclass(frozen=True)
class Reference:
    expected: Result
    magnitude: float
    """The sum of |term|, which scales the rounding error that a float sum is allowed."""
    non_finite: int = 0
    """How many inputs are NaN or infinite."""


def reference(op: str, inputs: Sequence[np.ndarray], columns: bool = False) -> Reference:
    """Reduce `inputs` (two for a dot product). With `columns`, reduce each column of a 2-D input."""
    if columns:
        each = [reference(op, [x[:, c] for x in inputs]) for c in range(inputs[0].shape[1])]
        expected = tuple(r.expected for r in each if isinstance(r.expected, int | float))
        return Reference(expected, max(r.magnitude for r in each), sum(r.non_finite for r in each))
    flat = [x.reshape(-1) for x in inputs]
    floats = flat[0].dtype.kind == "f"
    non_finite = sum(int(x.size - np.count_nonzero(np.isfinite(x))) for x in flat) if floats else 0
    if op in ("max", "min"):
        return Reference((np.fmax if op == "max" else np.fmin).reduce(flat[0]).item(), 0.0, non_finite)
    total, magnitude = _float_sum(flat, op == "dot") if floats else _exact_sum(flat, op == "dot")
    if op == "mean":
        return Reference(total / flat[0].size, magnitude / flat[0].size, non_finite)
    return Reference(total, magnitude, non_finite)


def _chunks(values: np.ndarray) -> Iterator[np.ndarray]:
    return (values[start : start + _CHUNK] for start in range(0, values.size, _CHUNK))


def _exact_sum(flat: list[np.ndarray], dot: bool) -> tuple[Number, float]:
    total, magnitude = 0, 0.0
    for part, other in zip(_chunks(flat[0]), _chunks(flat[-1]), strict=True):
        if dot:
            products = part.astype(object) * other.astype(object)
            total += products.sum()
            magnitude += float(np.abs(products).sum())
            continue
        if part.itemsize < 8:
            total += int(part.sum(dtype=np.int64))
        else:  # in halves, so that no partial sum can wrap
            total += (int((part >> 32).sum()) << 32) + int((part & 0xFFFFFFFF).sum())
        magnitude += float(np.abs(part, dtype=np.float64).sum())
    return total, magnitude


def _float_sum(flat: list[np.ndarray], dot: bool) -> tuple[Number, float]:
    wide = np.longdouble if flat[0].itemsize == 8 else np.float64
    sums, magnitude = [], 0.0
    with np.errstate(all="ignore"):
        for part, other in zip(_chunks(flat[0]), _chunks(flat[-1]), strict=True):
            terms = part.astype(wide) * other if dot else part
            sums.append(terms.sum(dtype=wide))
            magnitude += float(np.abs(terms).sum(dtype=np.float64))
        if not dot and flat[0].size <= 1 << 16 and math.isfinite(magnitude):
            return math.fsum(flat[0].tolist()), magnitude
        return float(np.sum(sums, dtype=wide)), magnitude
