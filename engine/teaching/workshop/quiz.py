"""A question's choices, with the right one taken from a run."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...analysis.report import Report
from ...core.problems.reference import Result
from ...core.text import counted
from ...figures.canvas.numbers import result_text
from ..lessons.guesses import OTHER, Guess, outcome


@dataclass(frozen=True)
class Quiz:
    choices: tuple[str, ...]
    answer: str
    """One of the choices."""
    because: str


def among(measured: Result, tempting: Sequence[int], because: str, unit: str = "") -> Quiz:
    """A number from the run, sorted in among the wrong answers that people give."""

    def text(number: Result) -> str:
        return counted(number, unit) if unit and isinstance(number, int) else result_text(number)

    numbers = sorted({*tempting, measured}, key=lambda n: n if isinstance(n, int | float) else 0)
    return Quiz(tuple(map(text, numbers)), text(measured), because)


def guessed(report: Report, guesses: Sequence[Guess], because: str) -> Quiz:
    """Whichever guess came true. Should none, the catch-all joins them."""
    true = outcome(guesses, report)
    choices = (*guesses, OTHER) if true is OTHER else guesses
    return Quiz(tuple(guess.text for guess in choices), true.text, because)


def scaled(ratio: float, bands: dict[float, str], because: str) -> Quiz:
    """The band that a measured ratio falls in. Each is given by its upper end, and the last by infinity."""
    return Quiz(tuple(bands.values()), next(text for end, text in bands.items() if ratio < end), because)
