"""Rows that sum up the others. Counted as data, a total doubles the answer."""

import re
from collections import deque
from typing import NoReturn

from ...errors import InputError
from ...text import quoted

_TOTAL = (
    r"(grand |sub[- ]?)?total[se]?|totaal|(ins)?gesamt|(gesamt|zwischen)?summe|somme|suma|итого|合计|合計"
)
_SURE = re.compile(rf"\W*({_TOTAL})\W*(\(.*\)\W*)?", re.I)
_NAMED = re.compile(rf"({_TOTAL}|sum of)\W.*|.*\W(sub)?total\W*", re.I)
"""As in "Total food", which may also be somebody's name."""
_STATISTIC = re.compile(r"\W*(sum|mean|average|avg|median|mittelwert|moyenne|overall|all)\W*", re.I)
_FOOT = 4
"""How many of the last rows may be statistics."""


class TotalRows:
    """Looks for rows of totals. Call `see` for each row that gives a number, and then `finish`."""

    def __init__(self, labels: list[int]) -> None:
        self._labels = labels
        self._foot: deque[tuple[int, str]] = deque(maxlen=_FOOT)
        self._statistics: list[str] = []
        self._named: tuple[int, str] | None = None
        self._unlabelled = 0

    def see(self, number: int, row: list[str]) -> None:
        label = ""
        for index in self._labels:
            if index < len(row) and (label := row[index][:200]):
                break
        self._foot.append((number, label))
        self._unlabelled += not label
        if label[:1].isdigit():
            return
        if _SURE.fullmatch(label):
            _refuse(number, label)
        if _NAMED.fullmatch(label):
            if self._named:
                _refuse(*self._named)
            self._named = number, label
        elif _STATISTIC.fullmatch(label):
            self._statistics.append(label)

    def finish(self, last: list[str]) -> list[str]:
        """Returns a sentence about a row that may be a total. `last` is the last row that was seen."""
        if not self._foot:
            return []
        end, last_label = self._foot[-1]
        for cell in filter(_SURE.fullmatch, last):
            _refuse(end, cell)
        for number, label in self._foot:
            if self._statistics.count(label) == 1 or (number == end and (number, label) == self._named):
                _refuse(number, label)
        if not last_label and self._unlabelled == 1 and len(self._foot) > 2:
            raise InputError(
                f"Line {end:,} alone has no label, as a total would. Take it out, or give it one."
            )
        if self._named:
            return [f"Line {self._named[0]:,}, marked {quoted(self._named[1])}, was counted like the others."]
        return []


def _refuse(number: int, label: str) -> NoReturn:
    raise InputError(
        f"Line {number:,} is marked {quoted(label)}: it seems to sum up the others, and would be counted "
        "as one more value. Take it out."
    )
