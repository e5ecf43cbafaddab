"""What every problem is made of."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..errors import InputError
from ..number_types import number_type
from .reference import Number


@dataclass(frozen=True, eq=False)
class Solution:
    """The right answer for each row of the input."""

    values: np.ndarray
    magnitude: np.ndarray | float = 0.0
    """For each value, the sum of |term|: every addition may be off by a rounding of that."""
    slack: np.ndarray | float = 0.0
    """For each value, what any sound kernel may be off by besides, however it adds."""


Join = Callable[[np.ndarray, Callable[[], np.ndarray]], np.ndarray]
"""Combines partial results, one per row, into the answer. It can ask for the input."""
Shape = tuple[int, ...]
Layouts = Callable[[Sequence[Shape], int], Iterator[tuple[Shape, ...]]]
"""From the inputs' supposed shapes and the number of results, the shapes of the inputs and then of the
answer with which a problem could be meant. The likeliest comes first."""


@dataclass(frozen=True)
class Problem:
    name: str
    """As `--op` spells it."""
    title: str
    solve: Callable[..., Solution]
    """Takes each input as a 2-D array, and answers for each row. For a `table` it takes the inputs whole."""
    inputs: int = 1
    optional: tuple[str, ...] = ()
    """Further arrays that a kernel may take, with a value a column. `solve` gets them by these names."""
    takes_epsilon: bool = False
    answer: Literal["one", "each", "bins", "table"] = "one"
    """A row gives one value, one for each of its own values, or a count for each whole number up to the
    largest. A `table` is one array made from the whole inputs, such as a matrix product."""
    layouts: Layouts | None = None
    """For a `table`."""
    per_row: bool = False
    """Whether the rows of a 2-D input are separate, unless the user says otherwise."""
    gives_index: bool = False
    operator: Literal["add", "max", "min"] | None = None
    """What alone combines the inputs. With one, each must reach the answer exactly once."""
    plain: bool = False
    """Whether it is that operator alone, over one input, so that any tree computes it."""
    join: Join | None = None
    """None where partial results cannot be combined afterwards."""
    start: float = 0
    """What a running result starts from."""
    made_of: Callable[[int, int], range] | None = None
    """The inputs that go into a row's value at some place, given the row's length."""
    counted: Callable[[np.ndarray], np.ndarray] = np.asarray
    """What goes into bins, given the input."""
    exposing: tuple[str, ...] = ("distinct",)
    """The patterns of data that show its usual faults."""
    called: str = ""
    """The words with which a kernel's name claims to compute it."""
    may_be_called: str = ""
    """Other problems' words that fit it too."""
    recompute: Callable[[Sequence[np.ndarray]], np.ndarray | None] | None = None
    """For a problem whose `solve` knows only one answer: the flat answer for other inputs, if it can say."""
    variants: tuple["Problem", ...] = ()
    """Other things that people rightly compute under its name, such as a sample variance."""
    rank: int = 100
    """Its place in a menu. Of two that a kernel computes, the later pins down more."""

    @property
    def picks(self) -> Literal["larger", "smaller"] | None:
        """Which of two values it keeps, if that is all it does."""
        return "larger" if self.operator == "max" else "smaller" if self.operator == "min" else None

    def identity(self, dtype: str = "float64") -> Number:
        """The value that changes no result."""
        number = number_type(dtype)
        if number.is_float or math.isfinite(self.start):
            return self.start
        return number.highest if self.start > 0 else number.lowest

    def refusal(self, values: np.ndarray) -> str:
        """Why it has no answer for these values; empty if it has one."""
        if self.answer != "bins":
            return ""
        wide = self.counted(values).astype(np.float64)
        with np.errstate(invalid="ignore"):
            odd = ~((wide >= 0) & (wide < MOST_BINS) & (wide % 1 == 0))
        if not odd.any():
            return ""
        return (
            f"A {self.title} has a bin for each whole number from 0 to {MOST_BINS - 1:,}, and none for the "
            f"{wide[odd][0]:g} in this data."
        )

    def require_answer(self, values: np.ndarray) -> None:
        if refusal := self.refusal(values):
            raise InputError(f"{refusal} Choose other data.")


MOST_BINS = 1 << 20


def whole_row(place: int, length: int) -> range:
    return range(length)


def rounding(values: np.ndarray) -> float:
    """Of the arithmetic that a kernel would use on them: float32, unless they are wider floats."""
    return number_type("float64" if values.dtype == np.float64 else "float32").eps
