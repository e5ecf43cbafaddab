"""Turns bytes or text into an array. It recognises the format, and says how the numbers were read."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...errors import InputError, LimitError
from ...files import read_bytes, require_size
from ...number_types import INPUT_TYPES
from ...text import counted, quoted, text_of
from ..npy import MAGIC, read_npy
from .cells import DecimalMark, pick_column
from .census import SLACK, Census
from .convert import Describe, from_texts, narrow
from .printed import read_printed
from .spelling import as_python
from .table import read_table

MOST_BYTES = 2**28 + 2**12
MOST_TEXT_BYTES = 2**27
MOST_TEXT_CELLS = 2**23
_SHORT = 2**20
"""A text with fewer characters is past no limit on cells."""
RoomCheck = Callable[[int], None]
"""Is told that there are at least so many numbers, before they are read. It raises if those are too many."""

_OTHER_FORMS = {
    b"PK\x03\x04": "a zip archive, such as an Excel workbook or an .npz file",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "compressed with gzip",
    b"%PDF": "a PDF document",
    b"{\\rtf": "rich text",
}
_BINARY = re.compile("[\x00-\x08\x0e-\x1f]")
_TYPOGRAPHY = {
    "\r\n": "\n", "\r": "\n", "\u2028": "\n", "\f": "\n", "−": "-", "–": "-", "“": '"', "”": '"',
    "\ufeff": "", "\u200b": "", "\u200e": "", "，": ", ",
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Numbers:
    values: np.ndarray
    note: str
    """A sentence on how they were read, so that the user can see a wrong reading."""
    widths: frozenset[int]
    """How many numbers the rows gave, where several were read whole."""

    def vectors(self) -> np.ndarray:
        """The numbers as a table, with one vector per row."""
        if len(self.widths) > 1:
            raise InputError(
                f"The rows have from {min(self.widths)} to {max(self.widths)} numbers. Give each the same."
            )
        return self.values.reshape(-1, *self.widths)


def read_file(
    path: str | Path,
    dtype: str | None,
    column: str | None = None,
    decimal: DecimalMark | None = None,
    require_room: RoomCheck | None = None,
) -> Numbers:
    return read_numbers(
        read_bytes(path, MOST_BYTES, "a file of numbers"), dtype, column, decimal, require_room
    )


def read_numbers(
    content: bytes | str,
    dtype: str | None,
    column: str | None = None,
    decimal: DecimalMark | None = None,
    require_room: RoomCheck | None = None,
) -> Numbers:
    """With no `dtype`, a .npy file keeps its own if the kernels have it; all else becomes float32."""
    require_size(len(content), MOST_BYTES, "a file of numbers")
    if isinstance(content, bytes) and content.startswith(MAGIC):
        return _from_npy(content, dtype, column)
    return _from_text(_plain_text(content, column, require_room), dtype or "float32", column, decimal)


def _from_npy(content: bytes, dtype: str | None, column: str | None) -> Numbers:
    table = read_npy(content).squeeze()
    _require_some(table.size)
    table = table.reshape(-1, table.shape[-1] if table.ndim > 1 else 1)
    index = pick_column(column, [""] * table.shape[1], range(table.shape[1]))
    wide = table.reshape(-1) if index is None else table[:, index]
    dtype = dtype or (wide.dtype.name if wide.dtype.name in INPUT_TYPES else "float32")
    found = Numbers(wide, "", frozenset([table.shape[1] if index is None else 1]))
    return _typed(found, dtype, lambda i: f"The value {wide[i]} at index {i:,}")


def _from_text(text: str, dtype: str, column: str | None, decimal: DecimalMark | None) -> Numbers:
    _require_few_cells(text)
    cells = read_printed(text, column) or read_table(text, column, decimal)
    _require_some(len(cells.texts))

    def describe(index: int) -> str:
        return f"Line {cells.lines[index]:,}: {quoted(cells.texts[index])}"

    texts, mark = as_python(cells, decimal)
    how = (" with decimal commas" if mark == "comma" else "") + cells.note
    numbers = _typed(Numbers(from_texts(texts, dtype, describe), how, cells.widths), dtype, describe)
    return replace(numbers, note=" ".join([numbers.note, *cells.remarks]))


def _require_few_cells(text: str, column: str | None = None, require_room: RoomCheck | None = None) -> None:
    if len(text) < _SHORT:
        return
    if (census := Census.of(text)).cells > MOST_TEXT_CELLS + SLACK:
        raise LimitError(
            f"This is too long: the limit for text is {MOST_TEXT_CELLS:,} cells. Save it as .npy."
        )
    if require_room:
        require_room(census.fewest_numbers(column))


def _require_some(count: int) -> None:
    if not count:
        raise InputError("There are no numbers here. Give at least one.")


def _typed(found: Numbers, dtype: str, describe: Describe) -> Numbers:
    wide, values = found.values, narrow(found.values, dtype, describe)
    note = f"Read {counted(values.size, 'number')}{found.note}."
    if values.dtype.kind == "f" and values.dtype != wide.dtype:
        # Everyone expects 0.1 to be rounded, and few expect it of a whole number.
        with np.errstate(all="ignore"):
            rounded = (values.astype(wide.dtype) != wide) & (abs(values) < 2.0**63) & (wide % 1 == 0)
        if rounded.any():
            note += f" {describe(int(rounded.argmax()))} has more digits than {dtype} keeps, and was rounded."
    return Numbers(values, note, found.widths)


def _plain_text(content: bytes | str, column: str | None, require_room: RoomCheck | None) -> str:
    require_size(len(content), MOST_TEXT_BYTES, "numbers as text")
    if isinstance(content, bytes):
        for magic, form in _OTHER_FORMS.items():
            if content.startswith(magic):
                raise InputError(f"This file is {form}. Save the numbers as CSV, plain text or .npy.")
        content = text_of(content)
    _require_few_cells(content, column, require_room)  # the cleaning takes seconds on a long text
    text = content.rstrip("\x1a")
    if _BINARY.search(text):
        raise InputError(
            "This is not text, and not a .npy file. Save the numbers as CSV, plain text or .npy."
        )
    for odd, plain in _TYPOGRAPHY.items():
        text = text.replace(odd, plain)
    # Between digits, a no-break space groups thousands, unless a web page made every space of a line one.
    gap = r"\u00a0" if "\n" not in text.strip() and not re.search("[ ;\t]", text) else r"\u00a0(?!\d{3}\b)"
    return re.sub("  +", " ", re.sub(gap, " ", text) if "\u00a0" in text else text)
