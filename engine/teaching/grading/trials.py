"""The inputs that a task is marked on, chosen so that no wrong kernel passes by luck."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.data.patterns import Pattern
from ...core.problems import Problem
from .data import FRESH, KINDS, Fresh
from .task import Shape, Trial

MOST_TRIALS = 400
TELLING = 8
"""Fewer values than this make a poor picture, and tell one operation from another only by chance."""

_ONLY = {0: "zeros", -math.inf: "minus infinity", math.inf: "infinity"}


def trials_of(
    problem: Problem | None,
    seed: int,
    n: Sequence[Shape] = (),
    block: Sequence[Shape] = (),
    data: Sequence[str] = (),
    trial: Sequence[Mapping[str, Any]] = (),
    bins: int = 0,
) -> tuple[Trial, ...]:
    """Those that are spelt out, and then every size with every block and every kind of data."""
    kinds, start = data or _kinds(problem), problem.start if problem else 0
    sizes = sorted(dict.fromkeys(n), key=lambda shape: (math.prod(shape) < TELLING, math.prod(shape)))
    rows = [
        *trial,
        *({"n": each, "block": b, "data": kind} for each in sizes for b in block for kind in kinds),
    ]
    seeds = np.random.SeedSequence(seed).generate_state(len(rows)).tolist()

    def made(row: Mapping[str, Any], seed: int) -> Trial:
        kind = row.get("data", kinds[0])
        words = f"nothing but {_ONLY[start]}" if kind == "identity" else KINDS[kind]
        pattern = Fresh(kind, seed, bins or Fresh.bins, start) if kind in FRESH else Pattern(kind, seed)
        title, optional = row.get("title", words.capitalize()), not (data or row in trial or kind == kinds[0])
        return Trial(title, row["n"], row.get("block") or block[0], pattern, optional, bins)

    return tuple(map(made, rows, seeds))


def _kinds(problem: Problem | None) -> tuple[str, ...]:
    if problem is None:
        return "whole", "mixed", "below-zero"
    if problem.answer == "bins":
        return "bins", *problem.exposing
    # The distinct values are the same whatever the seed, so mixed ones take their place.
    return "whole", "mixed", *(kind for kind in problem.exposing if kind != "distinct")
