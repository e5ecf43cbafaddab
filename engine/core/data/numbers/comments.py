"""Which lines hold cells. `#` starts a comment, but also a colour, a rank or a tag at the start of a row."""

import re
from collections.abc import Iterator
from itertools import islice

from ...errors import InputError
from ...text import quoted
from .cells import SAMPLE
from .separator import bare_line
from .spelling import is_date, is_number, is_value

_DECORATION = re.compile(r"\s*+(?:```|[-=+|: ]{4,}+$)")
_MARK = re.compile(r"\s*+(?:#(?![A-Z/0]++[!?]|N/A|#|[,;\t])|//)")

Shape = tuple[str, int]
"""What parts a line's cells, and how many there are."""


class Lines:
    """Gives the lines that are neither blank nor comments, each with its number."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._remarks: dict[bool, str] = {}
        unmarked = ((number, text) for number, text in self._filled() if not _MARK.match(text))
        plain = list(islice(unmarked, SAMPLE))
        self._top = plain[0][0] if plain else 0
        self._shapes = {shape for _, text in plain for shape in _shapes(text)}
        numbered = sum(is_value(bare_line(text)) for _, text in plain)
        self._labelled = 2 * numbered < len(plain) or not plain
        # Above a heading, even a line with the table's shape is a comment.
        self._headed = bool(plain) and not _shapes(plain[0][1], with_number=True)

    @property
    def remarks(self) -> list[str]:
        """What became of the marked lines that may be meant otherwise, once all have been read."""
        return list(self._remarks.values())

    def __iter__(self) -> Iterator[tuple[int, str]]:
        for number, text in self._filled():
            mark = _MARK.match(text)
            if not mark or self._is_row(number, text, text[mark.end() :]):
                yield number, text

    def _filled(self) -> Iterator[tuple[int, str]]:
        return (
            (n, text) for n, text in enumerate(self._lines, 1) if text.strip() and not _DECORATION.match(text)
        )

    def _is_row(self, number: int, text: str, rest: str) -> bool:
        above, glued = number < self._top, not rest[:1].isspace()
        shapes = _shapes(text, with_number=True)
        fits = bool(shapes & self._shapes if self._shapes else shapes and glued and not self._top)
        labelled = self._labelled or (glued and not is_value(rest))
        row = fits and labelled and not is_date(rest.strip()) and not (above and (self._headed or not glued))
        start = f"Line {number:,}, {quoted(text.strip())},"
        if row and not glued:
            raise InputError(
                f"{start} may be a comment or a row. Take it out, or put its first cell in quotes."
            )
        if row or (not above and re.search(r"\d", rest)):
            self._remarks.setdefault(
                row, f"{start} and any like it were read as {'rows' if row else 'comments'}."
            )
        return row


def _shapes(text: str, with_number: bool = False) -> set[Shape]:
    """The ways to cut the line; `with_number`, those that leave a number after the first cell."""
    text = bare_line(text)
    separators = [each for each in (", " if ", " in text else ",", ";", "\t", "|") if each in text]
    cuts = {each: text.split(each) for each in separators} or {" ": text.split()}
    return {
        (separator, len(cells))
        for separator, cells in cuts.items()
        if len(cells) > 1 and (not with_number or any(is_number(cell.strip()) for cell in cells[1:]))
    }
