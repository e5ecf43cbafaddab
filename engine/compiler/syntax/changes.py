"""Replacements in a text, and where its positions go."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Change:
    start: int
    end: int
    text: str


def ordered(changes: Iterable[Change]) -> list[Change]:
    return sorted(dict.fromkeys(changes), key=lambda change: (change.start, change.end))


def applied(text: str, changes: Iterable[Change]) -> str:
    """Of two changes that overlap, the later is left out."""
    parts, done = [], 0
    for change in ordered(changes):
        if change.start >= done:
            parts += [text[done : change.start], change.text]
            done = change.end
    return "".join([*parts, text[done:]])


def before(changes: Sequence[Change], position: int) -> tuple[int, bool]:
    """Where a position of the changed text was in the old one, and whether it lies within new text."""
    growth = 0
    for change in ordered(changes):
        if position <= change.start + growth:
            break
        if position < change.start + growth + len(change.text):
            return change.start, True
        growth += len(change.text) - (change.end - change.start)
    return position - growth, False
