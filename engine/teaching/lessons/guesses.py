"""Predictions that a reader can make. Each is a test on a run, so no lesson stores its own answer."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...analysis.costs.requests import most_wasteful_request
from ...analysis.limits.card import h100
from ...core.problems.reference import Number
from ...core.text import counted
from ...core.trace.data import Kind

if TYPE_CHECKING:
    from ...analysis.report import Report


@dataclass(frozen=True)
class Guess:
    text: str
    holds: Callable[[Report], bool]

    @property
    def phrase(self) -> str:
        """The text, for the middle of a sentence."""
        return self.text[0].lower() + self.text[1:]


def _wrong(text: str, test: Callable[[Number, Number], bool]) -> Guess:
    """The guess that some value of the answer is wrong, and passes `test` with the right value."""
    return Guess(text, lambda report: any(test(*pair) for pair in _wrong_values(report)))


def _wrong_values(report: Report) -> list[tuple[Number, Number]]:
    result, expected = report.result, report.expected
    if result is None or expected is None:
        return []
    got, wanted = (each if isinstance(each, tuple) else (each,) for each in (result, expected))
    return [(got[index], wanted[index]) for index in report.comparison.wrong]


def _points_at_peak(report: Report) -> bool:
    """Whether an index that is the answer names a value as good as the right one's."""
    values, result, expected = report.trace.inputs, report.result, report.expected
    return isinstance(result, int) and isinstance(expected, int) and values[result] == values[expected]


def _found(report: Report, *kinds: str) -> bool:
    return any(finding.kind in kinds for finding in report.findings)


def _atomics(report: Report) -> int:
    """How many the shown block does."""
    return int((report.trace.events.kind == Kind.ATOMIC).sum())


def sectors_per_load(count: int) -> Guess:
    def holds(report: Report) -> bool:
        request = most_wasteful_request(report.trace, report.story.steps[0])
        return request is not None and len(request.sectors) == count

    return Guess(counted(count, "sector"), holds)


def multiprocessors_at_work(count: int) -> Guess:
    return Guess(f"{count} of them", lambda report: report.trace.passes[0].blocks == count)


def exactly(number: int) -> Guess:
    return Guess(f"Exactly {number}", lambda report: report.result == number and not report.correct)


RIGHT = Guess("The right answer, every time", lambda report: bool(report.correct) and not report.findings)
LUCKY = Guess("The right answer, but only by luck", lambda report: bool(report.correct and report.findings))
TOO_SMALL = _wrong("A number that is too small", operator.lt)
TOO_LARGE = _wrong("A number that is too large", operator.gt)
SOME_TOO_SMALL = _wrong("Some of the totals are too small", operator.lt)
SOME_TOO_LARGE = _wrong("Some of the totals are too large", operator.gt)
CLOSE = _wrong("Wrong, but by less than 10%", lambda got, wanted: abs(got - wanted) < abs(wanted) / 10)
FAR_OFF = _wrong("Wrong by 10% or more", lambda got, wanted: abs(wanted) / 10 <= abs(got - wanted) < math.inf)
INFINITE = _wrong("Infinity", lambda got, _: math.isinf(got))
NOT_A_NUMBER = _wrong("Not a number at all: NaN", lambda got, _: math.isnan(got))
ALL_ZERO = Guess(
    "Nothing but zeros", lambda report: isinstance(report.result, tuple) and not any(report.result)
)
ANOTHER_PEAK = Guess(
    "Another index that holds the largest value",
    lambda report: not report.correct and _points_at_peak(report),
)
NO_PEAK = Guess("The index of a smaller value", lambda report: not _points_at_peak(report))
NEGATIVE = Guess("A negative number", lambda report: isinstance(report.result, int) and report.result < 0)
OUT_OF_BOUNDS = Guess(
    "It reads or writes outside an array", lambda report: _found(report, "oob-shared", "oob-global")
)
LEFTOVERS = Guess("Whatever was left in memory gets added in", lambda report: _found(report, "uninit-read"))
UNDEFINED = Guess(
    "Anything, even a hang: CUDA forbids it", lambda report: _found(report, "barrier-divergence")
)
EXACT = Guess("The exact sum, to the last digit", lambda report: report.result == report.expected)
ROUNDED = Guess(
    "Nearly the sum: the last digits differ",
    lambda report: bool(report.correct) and report.result != report.expected,
)
ONE_TURN_PER_BLOCK = Guess("One: the GPU combines a block's additions", lambda report: _atomics(report) == 1)
ONE_TURN_PER_THREAD = Guess(
    "One for each of its threads",
    lambda report: _atomics(report) == min(report.trace.n, report.story.threads),
)
EVERY_MULTIPROCESSOR = Guess(
    "All of them: the GPU shares the loop out",
    lambda report: report.trace.passes[0].blocks >= h100().multiprocessors,
)
OTHER = Guess("Something else", lambda report: True)


def offered(guesses: Sequence[Guess]) -> tuple[Guess, ...]:
    """The guesses and "Something else", so that one of them is true at any settings."""
    return (*guesses, OTHER)


def came_true(guess: Guess, guesses: Sequence[Guess], report: Report) -> bool:
    """Several guesses can come true at once: an answer of 0 is also too small."""
    return outcome(guesses, report) is OTHER if guess is OTHER else guess.holds(report)


def outcome(guesses: Sequence[Guess], report: Report) -> Guess:
    """What came true. A named fault says more than the number that it happened to produce, so it wins."""
    causes_first = sorted(offered(guesses), key=lambda g: g not in (OUT_OF_BOUNDS, LEFTOVERS, UNDEFINED))
    return next(guess for guess in causes_first if guess.holds(report))
