"""The cells that the reader of each format returns, and the error for a file that can be read two ways."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...errors import InputError
from ...text import quoted

ALL = "all"
"""As a column: every number, row by row."""

SAMPLE = 400
"""A table's layout is read from this many lines and columns. All others must keep to it."""

DecimalMark = Literal["point", "comma"]
Row = tuple[int, list[str]]
"""A line's number, and its cells up to the last that is not empty."""


class Unclear(InputError):
    """The user must choose. `option` is `column` or `decimal`, and `choices` are its values."""

    option = ""
    choices: tuple[str, ...] = ()

    @classmethod
    def about(cls, option: str, choices: Sequence[str], message: str) -> "Unclear":
        error = cls(message)
        error.option, error.choices = option, tuple(choices)
        return error


@dataclass(frozen=True)
class TextCells:
    """The texts that should be numbers."""

    texts: list[str]
    lines: Sequence[int]
    note: str = ""
    """Where they were found, to follow "Read 12 numbers"."""
    neighbours: Sequence[str] = ()
    """Other cells of the file, which may show what its decimal mark is."""
    semicolons: bool = False
    widths: frozenset[int] = frozenset({1})
    """How many texts the rows gave, where several were read whole."""
    remarks: Sequence[str] = ()
    """A sentence on each line that the user may have meant otherwise."""


def unclear_mark(message: str) -> Unclear:
    return Unclear.about("decimal", ("point", "comma"), message)


def pick_column(column: str | None, names: Sequence[str], candidates: Sequence[int]) -> int | None:
    """The index of the column meant, or None for all. `names` has one for each column, empty if unknown."""
    if column is None and len(candidates) == 1:
        return candidates[0]
    choices = [names[i] if names[i] and names.count(names[i]) == 1 else str(i + 1) for i in candidates[:200]]
    listing = ", ".join(quoted(c, 20) for c in choices[:12]) + (", ..." if len(choices) > 12 else "")
    if column is None:
        problem = f"There are {len(candidates):,} columns of numbers ({listing}), and a reduction takes one."
    else:
        wanted = column.strip()
        exact = [i for i, name in enumerate(names) if name and name == wanted]
        named = exact or [i for i, name in enumerate(names) if name and name.casefold() == wanted.casefold()]
        if len(named) == 1:
            return named[0]
        if wanted == ALL:
            return None
        if wanted.isascii() and wanted.isdigit() and len(wanted) < 10 and 1 <= int(wanted) <= len(names):
            return int(wanted) - 1
        cause = f"{len(named)} columns are called" if named else "There is no column"
        problem = f"{cause} {quoted(wanted)}. Columns count from 1, and those with numbers are {listing}."
    raise Unclear.about("column", [*choices, ALL], problem)
