"""Predictions that a reader can make. Each is a test on a run, so no lesson stores its own answer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..analysis.report import Report


@dataclass(frozen=True)
class Guess:
    text: str
    holds: Callable[[Report], bool]

    @property
    def phrase(self) -> str:
        """The text, for the middle of a sentence."""
        return self.text[0].lower() + self.text[1:]


def _excess(report: Report) -> float:
    """How far a wrong answer lies above the right one; 0 for a right answer, or for none."""
    result, expected = report.result, report.expected
    if report.correct or not isinstance(result, int | float) or not isinstance(expected, int | float):
        return 0
    return result - expected


def _found(report: Report, *kinds: str) -> bool:
    return any(finding.kind in kinds for finding in report.findings)


def exactly(number: int) -> Guess:
    return Guess(f"Exactly {number}", lambda report: report.result == number and not report.correct)


RIGHT = Guess("The right answer, every time", lambda report: bool(report.correct) and not report.findings)
LUCKY = Guess("The right answer, but only by luck", lambda report: bool(report.correct and report.findings))
TOO_SMALL = Guess("A number that is too small", lambda report: _excess(report) < 0)
TOO_LARGE = Guess("A number that is too large", lambda report: _excess(report) > 0)
NEGATIVE = Guess("A negative number", lambda report: isinstance(report.result, int) and report.result < 0)
OUT_OF_BOUNDS = Guess(
    "It reaches for memory that it does not have", lambda report: _found(report, "oob-shared", "oob-global")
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
OTHER = Guess("Something else", lambda report: True)


def offered(guesses: Sequence[Guess]) -> tuple[Guess, ...]:
    """With the catch-all, so that one holds at any settings."""
    return (*guesses, OTHER)


def came_true(guess: Guess, guesses: Sequence[Guess], report: Report) -> bool:
    """Several can: an answer of 0 is also too small."""
    return outcome(guesses, report) is OTHER if guess is OTHER else guess.holds(report)


def outcome(guesses: Sequence[Guess], report: Report) -> Guess:
    """What came true. A named fault says more than the number that it happened to produce, so it wins."""
    causes_first = sorted(offered(guesses), key=lambda g: g not in (OUT_OF_BOUNDS, LEFTOVERS, UNDEFINED))
    return next(guess for guess in causes_first if guess.holds(report))
