"""Finds the pattern in a list of indices: a straight line, nested even steps, or a region of an array."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from .expressions import Affine

Points = Mapping[str, np.ndarray]
"""For each index variable, its value in each of some cases."""
_FITTED = 48
_ATTEMPTS = 12


class NoPattern(Exception):
    """These values follow no pattern that can be written down shortly."""


def some_of(points: Points, chosen: np.ndarray) -> Points:
    return {name: values[chosen] for name, values in points.items()}


def sample(count: int, most: int) -> np.ndarray:
    """Up to about `most` of so many positions, in order, with the first and the last."""
    if count <= most:
        return np.arange(count)
    return np.unique([0, count - 1, *np.random.default_rng(count).integers(count, size=most)])


def value_at(affine: Affine, points: Points, count: int) -> np.ndarray:
    return sum((step * points[name] for name, step in affine.steps), np.full(count, affine.offset))


def fit(values: np.ndarray, points: Points, length: int | None = None, whole: bool = True) -> Affine | None:
    """The affine function of the points that gives these values.

    With the `length` of an axis, it need not hold where it leads outside that axis: a border may be clamped
    or wrapped.
    """
    if (values == values[0]).all():
        return Affine(values[0].item())
    if not points or not np.isfinite(values).all():
        return None
    columns, random = np.stack(list(points.values()), axis=1), np.random.default_rng(0)
    chosen = sample(len(values), _FITTED)
    for _ in range(1 if length is None else _ATTEMPTS):
        own, wanted = columns[chosen], values[chosen].astype(np.float64)
        steps = np.linalg.lstsq(own - own[0], wanted - wanted[0], rcond=None)[0]
        steps = np.rint(steps) if whole else np.where(np.abs(steps) < 1e-6 * np.abs(steps).max(), 0, steps)
        offset = float(wanted[0] - own[0] @ steps)
        predicted = columns @ steps + offset
        holds = np.abs(predicted - values) <= (0 if whole else 1e-6 * np.abs(values).max())
        excused = False if length is None else (predicted < 0) | (predicted >= length)
        if (holds | excused).all() and holds.mean() > 0.5:
            return Affine(
                offset, tuple((name, step) for name, step in zip(points, steps.tolist(), strict=True) if step)
            )
        chosen = random.integers(len(values), size=len(points) + 3)
    return None


def lattice(sequence: np.ndarray, most: int = 3) -> tuple[int, ...] | None:
    """The lengths of the nested loops in which a sequence takes even steps: (2, 3) for 0, 1, 2, 10, 11, 12.

    The last turn of the outermost loop may be cut short.
    """
    steps = np.diff(sequence)
    if not len(steps) or (steps == steps[0]).all():
        return (len(sequence),)
    run = int(np.argmax(steps != steps[0])) + 1
    if most == 1 or (steps[np.arange(1, len(sequence)) % run != 0] != steps[0]).any():
        return None
    outer = lattice(sequence[::run], most - 1)
    return outer and (*outer, run)


@dataclass(frozen=True)
class Condition:
    """`low <= value <= high`; or, with a modulus, `value % modulus == low`."""

    value: Affine
    low: int | None
    high: int | None = None
    modulus: int = 0

    def holds(self, points: Points, count: int) -> np.ndarray:
        values = value_at(self.value, points, count)
        if self.modulus:
            return values % self.modulus == self.low
        return (values >= (-np.inf if self.low is None else self.low)) & (
            values <= (np.inf if self.high is None else self.high)
        )


Region = tuple[Condition, ...]


def region(wanted: np.ndarray, among: np.ndarray, points: Points) -> Region | None:
    """Few conditions that pick the `wanted` cells from those `among`: a box, a triangle or every so many."""
    values = [Affine(0, ((name, 1),)) for name in points]
    values += [Affine(0, ((a, 1), (b, -1))) for a, b in combinations(points, 2)]
    conditions = []
    for value in values:
        taken = np.unique(value_at(value, points, len(wanted))[wanted]).astype(np.int64)
        if len(taken) == 1:
            conditions.append(Condition(value, int(taken[0]), int(taken[0])))
            continue
        conditions += [Condition(value, int(taken[0])), Condition(value, None, int(taken[-1]))]
        if (step := int(np.gcd.reduce(np.diff(taken), initial=0))) > 1:
            conditions.append(Condition(value, int(taken[0]) % step, modulus=step))
    excluded = {condition: ~condition.holds(points, len(wanted))[among & ~wanted] for condition in conditions}
    if not np.any(list(excluded.values()), axis=0).all():
        return None
    for condition in reversed(conditions):
        own = excluded.pop(condition)
        if own.any() and not (excluded and np.any(list(excluded.values()), axis=0).all()):
            excluded[condition] = own
    joined: dict[tuple[Affine, int], Condition] = {}
    for each in (condition for condition in conditions if condition in excluded):
        lower = joined.get((each.value, each.modulus))
        joined[each.value, each.modulus] = Condition(each.value, lower.low, each.high) if lower else each
    return tuple(joined.values())
