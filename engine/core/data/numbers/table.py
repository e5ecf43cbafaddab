"""Text in rows and columns: find where the numbers start, and take the column that is meant."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ...errors import InputError
from ...text import quoted
from .cells import ALL, SAMPLE, DecimalMark, Row, TextCells, pick_column
from .comments import Lines
from .layout import TableLayout, find_layout, too_wide
from .separator import GAP, SPACE, find_separator
from .spelling import is_number, is_title, is_value, is_word
from .totals import TotalRows


def read_table(text: str, column: str | None, decimal: DecimalMark | None) -> TextCells:
    lines = text.split("\n")
    declared = re.fullmatch(r'"?sep=([,;|\t])"?', lines[0].strip(" "))
    if declared:
        lines[0] = ""
    filled = Lines(lines)
    sample = list(islice(filled, SAMPLE))
    if not sample:
        return TextCells([], [])
    separator = declared[1] if declared else find_separator(sample, column, decimal)
    rows = _rows(filled, separator)
    head = list(islice(rows, SAMPLE))
    if not head:
        return TextCells([], [])
    if (
        separator == ","
        and len(head) > 2
        and ", " in lines[head[0][0] - 1]
        and ", " not in lines[head[1][0] - 1]
    ):
        head[0] = _as_title(head[0], head[1])
    remark = lines[head[0][0] - 2].strip() if head[0][0] > 1 else ""
    comment = next(_rows([(0, remark[1:])], separator), (0, []))[1] if remark.startswith("#") else []
    layout = find_layout(head, comment, column, separator)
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
        remarks = [*layout.remarks, *filled.remarks]
        return TextCells(
            row[labelled:], [number] * len(row), label + above, (), separator == ";", remarks=remarks
        )
    index = None if wrapped and column is None else pick_column(column, layout.names, layout.numeric)
    texts, numbers, remarks = _take(every, index, layout, separator)
    name = layout.names[index] if index is not None else ""
    where = f" from column {quoted(name) if name else index + 1}" if index is not None else ", row by row"
    note = above
    if len(layout.names) > 1:
        note = where if name else where + above
    widths = frozenset(Counter(numbers).values() if index is None else [1])
    return TextCells(
        texts, numbers, note, nearby, separator == ";", widths, [*layout.remarks, *filled.remarks, *remarks]
    )


def _as_title(row: Row, below: Row) -> Row:
    """Takes a row for a title if its commas are spaced differently from those of the heading below."""
    number, cells = row
    return (number, [", ".join(cells)]) if not any(map(is_number, cells[:1] + below[1])) else row


def _rows(lines: Iterable[tuple[int, str]], separator: str) -> Iterator[Row]:
    lines = iter(lines)
    for number, text in lines:
        if not text.strip("0123456789.+-e"):  # the usual line of a long file
            yield number, [text]
            continue
        if separator == SPACE and not is_value(text.split()[0]) and is_value(text.strip()):
            yield number, [text.strip()]  # "about 5" is one bad value, not a heading
            continue
        if separator == SPACE and is_title(text) and not any(map(is_number, text.split()[1:])):
            yield number, [text.strip()]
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


def _take(
    rows: Iterable[Row], index: int | None, layout: TableLayout, separator: str
) -> tuple[list[str], array, list[str]]:
    """The texts of a column, or of all, with their lines and any remarks.

    Empty cells at the end do not count: a spreadsheet's columns need not be of one length.
    """
    texts: list[str] = []
    numbers, width, gap = array("I"), len(layout.names), 0
    labels = {i for i in layout.labels if i < max(layout.numeric)} if any(layout.names) else set()
    totals, last = TotalRows(layout.labels or [0]), [""]
    for number, row in rows:
        if index is None:
            cells = [cell for i, cell in enumerate(row) if i not in labels]
        else:
            if len(row) != width and (len(row) > width or separator == SPACE):
                if width > 1 or not is_word(row[0]):
                    raise too_wide(number, len(row), width, separator)
                row = [" ".join(row)]
            cells = row[index : index + 1]
        if not any(cells):
            gap = gap or number
            continue
        if width > 1:
            totals.see(number, last := row)
        texts += [""] if gap else cells
        numbers.extend([gap or number] * (1 if gap else len(cells)))
    ending = [f"From line {gap:,} on the cells are empty, and were left out."] if gap else []
    return texts, numbers, [*totals.finish(last), *ending]


def _refuse_groups(number: int, row: list[str], separator: str) -> None:
    for before, cell in zip(row, row[1:], strict=False) if separator in (SPACE, ",") else ():
        if cell[:1] == "0" and re.match(r"0\d\d\b", cell) and re.fullmatch(r"[+-]?[1-9]\d{0,2}", before):
            raise InputError(
                f"Line {number:,}: {quoted(before + separator + cell)} may be one number or two. "
                "Write numbers without thousands separators and without leading zeros."
            )
