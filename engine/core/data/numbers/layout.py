"""Finds where a table's heading ends and its data begins, and refuses a line that may be either."""

import re
from collections import Counter
from dataclasses import dataclass

from ...errors import InputError
from ...text import counted, quoted
from .cells import SAMPLE, Row, Unclear
from .separator import SPACE
from .spelling import YEAR, is_missing, is_number, is_unit, is_value, is_word

_NAMES_ROWS = re.compile(
    r"(\w+[ _])?(name|id)s?|item|label|key|category|country|region"
    r"|state|city|town|product|student|date|month",
    re.I,
)
"""Words that head a column of labels."""
_EXCUSE = re.compile(
    r"absent|unknown|pending|tb[acd]|error|fail(ed)?|invalid|sick|ill|dn[fs]|skipped|timeout"
    r"|n\.?d\.?|xx+|no\b.*|not .*",
    re.I,
)
"""Words that stand where a value is missing. In a table's top row they are names like any other."""


@dataclass(frozen=True)
class TableLayout:
    start: int
    """How many rows stand above the numbers."""
    names: list[str]
    numeric: list[int]
    remarks: tuple[str, ...] = ()

    @property
    def labels(self) -> list[int]:
        return [i for i in range(min(len(self.names), SAMPLE)) if i not in self.numeric]


def find_layout(head: list[Row], comment: list[str], column: str | None, separator: str) -> TableLayout:
    """`comment` has the cells of a comment just above the table, which may be its heading."""
    table = _Table(head, column, separator)
    start, heading = table.top()
    number, names = head[heading] if heading is not None else (0, comment)
    numeric, width = table.numeric, table.width
    if 1 < len(names) < width and number and separator != SPACE and len(head) > start + 1:
        wide = next(number for number, row in head[start:] if len(row) > len(names))
        raise too_wide(wide, width, len(names), separator)
    if separator != SPACE:
        width = max(width, len(names)) if len(names) > 1 else max(len(row) for _, row in head[start:])
    names = names if len(names) == width else [""] * width
    if any(names) and not names[0] and head[start][1][0] in "01" and len(numeric) > 1:
        numeric = [i for i in numeric if i]  # the index that pandas and R write
    return TableLayout(start, names, [*numeric, *range(SAMPLE, width)], tuple(table.remarks))


def too_wide(number: int, found: int, usual: int, separator: str) -> InputError:
    hint = (
        " A decimal comma splits its number in two, unless the cell is in quotes." if separator == "," else ""
    )
    return InputError(f"Line {number:,} has {counted(found, 'cell')}, where the others have {usual}.{hint}")


class _Table:
    """A table's first rows. The second half of them shows which columns hold numbers."""

    def __init__(self, head: list[Row], column: str | None, separator: str) -> None:
        self.lines, self.rows = [number for number, _ in head], [row for _, row in head]
        self.column, self.separator = column, separator
        self.remarks: list[str] = []
        valued = [row for row in self.rows if any(map(is_value, row[:SAMPLE]))]
        if not valued:
            raise InputError(
                f"There are no numbers here: line {self.lines[0]:,} starts with {quoted(self.rows[0][0])}."
            )
        tail = valued[len(valued) // 2 :]
        values = Counter(i for row in tail for i, cell in enumerate(row[:SAMPLE]) if is_value(cell))
        words = Counter(i for row in tail for i, cell in enumerate(row[:SAMPLE]) if is_word(cell))
        self.numeric = sorted(i for i in values if values[i] >= words[i]) or sorted(values)
        self.width = max(map(len, tail))

    def top(self) -> tuple[int, int | None]:
        """The first row of data, and the row that names the columns, if one does."""
        start = next((i for i in range(len(self.rows)) if self._values(i) and not self._words(i)), 0)
        worded = [i for i in range(start) if self._words(i) or self._named(i)]
        if start + 1 < len(self.rows) and self._numbers_head(start, bool(worded) and self._spans(worded[-1])):
            return start + 1, start
        if not worded:
            return start, None
        heading = self._heading(worded)
        self._refuse_mixed(heading)
        if not self._spans(heading):
            return start, heading
        first = heading
        for index in range(heading + 1, start):
            if not self._continues(heading, index):
                self._refuse_doubt(heading, index)
                start = index
                break
            if not self._named(heading) and not self._units(index):
                heading = index
        if start > first + 1:
            self.remarks.append(
                f"Lines {self.lines[first]:,} to {self.lines[start - 1]:,} were read as headings."
            )
        return start, heading

    def _cells(self, index: int) -> list[str]:
        """The row's cells in the columns that hold numbers."""
        row = self.rows[index]
        return [row[i] for i in self.numeric if i < len(row) and row[i]]

    def _words(self, index: int) -> list[str]:
        return list(filter(is_word, self._cells(index)))

    def _values(self, index: int) -> list[str]:
        return [cell for cell in self._cells(index) if not is_word(cell)]

    def _named(self, index: int) -> bool:
        """Whether the user asks for a column by a name in this row."""
        wanted = (self.column or "").strip().casefold()
        by_place = is_number(wanted) and wanted in map(str, range(1, self.width + 1))
        return bool(wanted) and not by_place and wanted in map(str.casefold, self.rows[index])

    def _spans(self, index: int) -> bool:
        """Whether the row has a cell for each column, as a title or a row of merged cells has not."""
        row = self.rows[index]
        wide = len(row) == self.width or (len(row) > self.width and self.separator != SPACE)
        return self.width == 1 or (
            wide and all(row[1 : self.width]) and not any(cell.endswith(":") for cell in row)
        )

    def _names_rows(self, index: int) -> bool:
        return bool(_NAMES_ROWS.fullmatch(self.rows[index][0]))

    def _excused(self, index: int) -> bool:
        return any(map(_EXCUSE.fullmatch, [" ".join(self.rows[index]), *self._cells(index)]))

    def _heading(self, worded: list[int]) -> int:
        """The first of the rows of words that stand together above the numbers."""
        spanning = list(filter(self._spans, worded))
        if named := list(filter(self._named, spanning)):
            return named[-1]
        if not spanning or (spanning[-1] != worded[-1] and len(self.rows[worded[-1]]) < self.width - 1):
            return worded[-1]
        heading = spanning.pop()
        spacing = min(b - a for a, b in zip(self.lines[heading:], self.lines[heading + 1 :], strict=False))
        for above in reversed(spanning):
            apart = self.lines[above + 1] - self.lines[above] > spacing
            # Between blanks, a title can have as many words as the table has columns.
            phrase = self.separator == SPACE and self.width > 1 and not self._names_rows(above)
            if not self._excused(heading) and (apart or phrase or self._names_rows(heading)):
                break
            heading = above
        return heading

    def _units(self, index: int) -> bool:
        row = self.rows[index]
        return bool(self._words(index)) and all(is_unit(cell) or is_missing(cell) for cell in row if cell)

    def _continues(self, heading: int, index: int) -> bool:
        """Whether a row between the heading and the first number is more of the heading."""
        if self._units(index):
            return True
        if self._excused(index) or self._values(index) or not self._words(index):
            return False
        if self.width == 1:  # below a title, which is a phrase or has a capital
            return not self._named(heading) and not re.fullmatch(r"[a-z_]+", " ".join(self.rows[heading]))
        return all(i in self.numeric or not cell for i, cell in enumerate(self.rows[index]))

    def _numbers_head(self, index: int, headed: bool) -> bool:
        """Whether the first row that looks like data names the columns, as years do."""
        row, cells, below = self.rows[index], self._cells(index), range(index + 1, len(self.rows))
        # pandas heads a frame that has no names with an empty cell and 0, 1, 2...
        if row == ["", *map(str, range(self.width - 1))] and self.rows[index + 1][0] == "0":
            return True
        if self._named(index) and (is_value(self.column or "") or not headed):
            return True
        if (headed and self.width > 1) or len(row) != self.width or not all(map(is_value, cells)):
            return False
        labelled = 0 not in self.numeric
        if labelled and not row[0] and all(self.rows[i][0] for i in below):
            return True
        others = [cell for i in below for cell in self._cells(i)]
        years = all(map(YEAR.fullmatch, cells)) and not all(
            re.fullmatch(r"(1[89]|2[01])\d\d", c) for c in others
        )
        titled = labelled and self._names_rows(index) and not any(map(self._names_rows, below))
        if titled and (years or not any(map(is_number, cells))):
            return True
        if years and len(set(cells)) == len(cells) > 1 and cells in (sorted(cells), sorted(cells)[::-1]):
            return True
        doubt = f"Line {self.lines[index]:,}: {quoted(cells[0])} may be a heading or a value."
        if titled or (years and labelled):
            raise InputError(
                f"{doubt} If a heading, choose its column by that name; if not, add a heading above it."
            )
        if years and self.width == 1 and not headed and self.column is None:
            if all(re.fullmatch(r"[+-]?\d\d?([.,]\d*)?", cell) for cell in others) and cells != ["2000"]:
                raise Unclear.about(
                    "column", [cells[0], "1"], f"{doubt} Column {cells[0]} leaves it out; 1 counts it."
                )
            self.remarks.append(
                f"{quoted(cells[0])} on line {self.lines[index]:,} was counted, not read as a heading."
            )
        return False

    def _refuse_mixed(self, heading: int) -> None:
        words = self._words(heading)
        numbers = [cell for cell in self._values(heading) if not YEAR.fullmatch(cell)]
        if self._names_rows(heading):
            numbers = list(filter(is_number, numbers))
        full = len(self.rows[heading]) == self.width
        if not self._named(heading) and (len(numbers) > len(words) or (numbers and full)):
            raise InputError(
                f"Line {self.lines[heading]:,} mixes numbers with words such as {quoted(words[0])}, "
                "so it may be a heading or data. Correct it, or remove it."
            )

    def _refuse_doubt(self, heading: int, index: int) -> None:
        """A row of nothing but words may be the real heading, below a title."""
        if self._words(index) and not self._values(index) and not self._named(heading):
            raise InputError(
                f"Line {self.lines[index]:,}: {quoted(self._words(index)[0])} is not a number. Correct "
                "or remove it. If that line is the heading, remove the lines above it."
            )
