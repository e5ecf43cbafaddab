"""Text in rows and columns: find where the numbers start, and take the column that is meant."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from ...core.errors import InputError
from ...core.text import counted, quoted
from .cells import ALL, Cells, DecimalMark, pick_column
from .separator import GAP, SPACE, find_separator
from .spelling import is_missing, is_number, is_value, is_word

SAMPLE = 400
"""The layout is read from this many lines and columns. All others must keep to it."""

_COMMENT = re.compile(r"\s*+(?:#(?![A-Z/0]++[!?]|N/A|#|[,;\t])|//|```|[-=+|: ]{4,}+$)")
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|somme|suma|mean|average):?", re.I)

Row = tuple[int, list[str]]
"""A line's number, and its cells up to the last that is not empty."""


@dataclass(frozen=True)
class _Layout:
    start: int
    """How many rows stand above the numbers."""
    names: list[str]
    numeric: list[int]


def read_table(text: str, column: str | None, decimal: DecimalMark | None) -> Cells:
    lines = text.split("\n")
    declared = re.fullmatch(r'"?sep=([,;|\t])"?', lines[0].strip(" "))
    if declared:
        lines[0] = ""
    sample = list(islice(_filled(lines), SAMPLE))
    if not sample:
        return Cells([], [])
    separator = declared[1] if declared else find_separator(sample, column, decimal)
    rows = _rows(_filled(lines), separator)
    head = list(islice(rows, SAMPLE))
    if not head:
        return Cells([], [])
    remark = lines[head[0][0] - 2].strip() if head[0][0] > 1 else ""
    comment = next(_rows([(0, remark[1:])], separator), (0, []))[1] if remark.startswith("#") else []
    layout = _layout(head, comment, column, separator)
    body = head[layout.start :]
    above = f", below the heading {quoted(lines[head[layout.start - 1][0] - 1])}" if layout.start else ""
    nearby = [cell for _, row in body for cell in row[:50]]
    every = chain(body, rows)

    ends = [text.rstrip().endswith(",") for number, text in sample if number >= body[0][0]]
    wrapped = len(ends) > 1 and all(ends[:-1]) and not ends[-1] and not any(layout.names)
    if len(body) == 1 and sum(map(bool, layout.names)) < 2 and column in (None, ALL, "1"):
        number, row = body[0]
        row = row[next(i for i, cell in enumerate(row) if cell) :]
        labelled = len(row) > 1 and is_word(row[0]) and (separator != SPACE or row[0][-1] in ":=")
        label = f", after the label {quoted(row[0])}" if labelled else ""
        _refuse_groups(number, row, separator)
        return Cells(row[labelled:], [number] * len(row), f"{label}{above}", (), separator == ";")
    index = None if wrapped and column is None else pick_column(column, layout.names, layout.numeric)
    texts, numbers = _all(every, layout) if index is None else _column(every, index, layout, separator)
    name = layout.names[index] if index is not None else ""
    where = f" from column {quoted(name) if name else index + 1}" if index is not None else ", row by row"
    note = where if name and len(layout.names) > 1 else where * (len(layout.names) > 1) + above
    widths = frozenset(Counter(numbers).values() if index is None else [1])
    return Cells(texts, numbers, note, nearby, separator == ";", widths)


def _filled(lines: list[str]) -> Iterator[tuple[int, str]]:
    return ((n, text) for n, text in enumerate(lines, 1) if text.strip() and not _COMMENT.match(text))


def _rows(lines: Iterable[tuple[int, str]], separator: str) -> Iterator[Row]:
    lines = iter(lines)
    for number, text in lines:
        if not text.strip("0123456789.+-e"):  # the usual line of a long file
            yield number, [text]
            continue
        if separator == SPACE and not is_value(text.split()[0]) and is_value(text.strip()):
            yield number, [text.strip()]  # "about 5" is one bad value, not a heading
            continue
        if separator == SPACE:
            text = GAP.sub(" ", text.strip()) if "," in text or "\t" in text else text.strip()
        if '"' in text:
            # A quoted cell may go on over the next lines, which the reader then takes.
            source = chain([text.rstrip(" ") + "\n"], (more + "\n" for _, more in lines))
            try:
                cells = next(csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True))
            except csv.Error:
                raise InputError(
                    f"Line {number:,}: the quotation marks do not enclose whole cells."
                ) from None
        else:
            cells = text.split(separator)
        row = [cell.strip() for cell in cells if cell or separator != SPACE]
        while row and not row[-1]:
            row.pop()
        if row:
            yield number, row


def _layout(head: list[Row], comment: list[str], column: str | None, separator: str) -> _Layout:
    valued = [row for _, row in head if any(map(is_value, row[:SAMPLE]))]
    if not valued:
        raise InputError(
            f"There are no numbers here: line {head[0][0]:,} starts with {quoted(head[0][1][0])}."
        )
    tail = valued[len(valued) // 2 :]
    values = Counter(i for row in tail for i, cell in enumerate(row[:SAMPLE]) if is_value(cell))
    words = Counter(i for row in tail for i, cell in enumerate(row[:SAMPLE]) if is_word(cell))
    numeric = sorted(i for i in values if values[i] >= words[i]) or sorted(values)
    width = max(map(len, tail))

    def kinds(row: list[str]) -> tuple[int, int]:
        cells = [row[i] for i in numeric if i < len(row)]
        return sum(map(is_word, cells)), sum(is_value(c) or is_missing(c) for c in cells)

    start = next((i for i, (_, row) in enumerate(head) if kinds(row)[1] and not kinds(row)[0]), 0)
    first = head[start][1]
    # pandas heads a frame that has no names with an empty cell and 0, 1, 2...
    unnamed = (
        first == ["", *map(str, range(width - 1))] and start + 1 < len(head) and head[start + 1][1][0] == "0"
    )
    dated = column in first and not (is_number(column) and column in map(str, range(1, width + 1)))
    start += unnamed or bool(dated and column and is_value(column) and start + 1 < len(head))
    headings = [(number, row) for number, row in head[:start] if kinds(row)[0] or unnamed or column in row]
    number, names = headings[-1] if headings else (0, comment)
    if headings and column not in names and not unnamed:
        word_count, value_count = kinds(names)
        if value_count > word_count or (value_count and len(names) == width):
            raise InputError(
                f"Line {number:,} mixes numbers with words such as {quoted(next(filter(is_word, names)))}, "
                "so it may be a heading or data. Mend it, or take it out."
            )
        # Of a header over two rows, names and then units, the row that the user names counts.
        names = next((row for _, row in headings if column in row and len(row) == width), names)
    if 1 < len(names) < width and headings and separator != SPACE and len(head) > start + 1:
        wide = next(number for number, row in head[start:] if len(row) > len(names))
        raise _too_wide(wide, width, len(names), separator)
    if separator != SPACE:
        width = max(width, len(names)) if len(names) > 1 else max(len(row) for _, row in head[start:])
    names = names if len(names) == width else [""] * width
    counting = [row[0] for _, row in head[start:]]
    if any(names) and not names[0] and counting[0] in "01" and len(numeric) > 1:
        numeric = [i for i in numeric if i]  # the index that pandas and R write
    return _Layout(start, names, [*numeric, *range(SAMPLE, width)])


def _column(rows: Iterable[Row], index: int, layout: _Layout, separator: str) -> tuple[list[str], array]:
    """Empty cells at the end do not count: a spreadsheet's columns need not be of one length."""
    texts, numbers, width, gap = [], array("I"), len(layout.names), 0
    number, row = 0, [""]
    for number, row in rows:
        if len(row) != width and (len(row) > width or separator == SPACE):
            if width > 1 or not is_word(row[0]):
                raise _too_wide(number, len(row), width, separator)
            row = [" ".join(row)]
        if index >= len(row) or not row[index]:
            gap = gap or number
            continue
        texts.append("" if gap else row[index])
        numbers.append(gap or number)
    _refuse_summary(number, row)
    return texts, numbers


def _all(rows: Iterable[Row], layout: _Layout) -> tuple[list[str], array]:
    labels = set(range(max(layout.numeric))) - set(layout.numeric) if any(layout.names) else set()
    texts, numbers = [], array("I")
    number, row = 0, [""]
    for number, row in rows:
        cells = [cell for i, cell in enumerate(row) if i not in labels]
        texts += cells
        numbers.extend([number] * len(cells))
    _refuse_summary(number, row)
    return texts, numbers


def _refuse_summary(number: int, row: list[str]) -> None:
    if word := next(filter(_SUMMARY.fullmatch, row), None):
        raise InputError(
            f"Line {number:,} is marked {quoted(word)}: it seems to sum up the others, and would be counted "
            "as one more value. Take it out."
        )


def _refuse_groups(number: int, row: list[str], separator: str) -> None:
    for before, cell in zip(row, row[1:], strict=False) if separator in (SPACE, ",") else ():
        if cell[:1] == "0" and re.match(r"0\d\d\b", cell) and re.fullmatch(r"[+-]?[1-9]\d{0,2}", before):
            raise InputError(
                f"Line {number:,}: {quoted(before + separator + cell)} may be one number or two. "
                "Write numbers without thousands separators and without leading zeros."
            )


def _too_wide(number: int, found: int, usual: int, separator: str) -> InputError:
    hint = " A decimal comma splits its number in two, unless the cell is in quotes." * (separator == ",")
    return InputError(f"Line {number:,} has {counted(found, 'cell')}, where the others have {usual}.{hint}")
