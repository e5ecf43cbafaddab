"""Where a run left its answer, and what it left."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

Span = tuple[int, int, int]
"""Evenly spaced indices: the first, the last, and the step."""


@dataclass(frozen=True)
class Cells:
    """Evenly spaced cells of one array."""

    buffer: str
    count: int = 1
    start: int = 0
    step: int = 1

    @property
    def indices(self) -> np.ndarray:
        return self.start + self.step * np.arange(self.count)

    @property
    def end(self) -> int:
        return self.start + self.step * (self.count - 1) + 1


@dataclass(frozen=True, eq=False)
class Output:
    name: str
    values: np.ndarray
    """Flat. A 16-bit float is kept as float32."""


@dataclass(frozen=True)
class WrongValue:
    """One wrong value of an answer that has several."""

    index: int
    line: int
    """Where it was stored; 0 if it never was."""
    made_of: tuple[Span, ...] | None = None
    """The first few spans of the inputs that went into it, where those are not the right ones."""
    inputs: int = 0
    """How many inputs went into it."""
    should_be: Span | None = None


def cell_at(places: tuple[Cells, ...], index: int) -> tuple[str, int] | None:
    """The array and the cell that hold the answer's value at this index."""
    for place in places:
        if index < place.count:
            return place.buffer, place.start + place.step * index
        index -= place.count
    return None


def cell_name(
    places: tuple[Cells, ...], index: int, named: Callable[[str, int], str] = "{}[{}]".format
) -> str:
    """The name of the cell that holds the answer's value at this index, such as `out[3]`."""
    cell = cell_at(places, index)
    return named(*cell) if cell else f"value {index}"


def spans_of(indices: np.ndarray, most: int) -> tuple[Span, ...]:
    """The first few runs of evenly spaced indices. Two indices with a gap between them are two runs."""
    spans: list[Span] = []
    while len(indices) and len(spans) < most:
        gaps = np.diff(indices)
        length = 1 + int(np.append(gaps != gaps[0], True).argmax()) if len(gaps) else 1
        length = 1 if length == 2 and gaps[0] > 1 else length
        spans.append((int(indices[0]), int(indices[length - 1]), int(gaps[0]) if length > 1 else 1))
        indices = indices[length:]
    return tuple(spans)
