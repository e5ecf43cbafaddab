"""Finds what separates a line's cells. The hard case is the comma, which may also be part of a number.

`csv.Sniffer` would not do: it guesses where a file is ambiguous, and takes decimal commas for separators.
"""

import re

from ...text import quoted
from .cells import DecimalMark, unclear_mark
from .spelling import is_number, is_value

NONE = "\x1f"
"""A separator that no text holds: each line is one cell."""
SPACE = " "
"""Any run of blanks, with or without a comma before it."""
GAP = re.compile(r",?[ \t]+|,$")

_QUOTED = re.compile(r'"[^"]*"')
_NAME = re.compile(r"[^\s,]+( ?[(\[][^,]*[)\]])?")


def find_separator(lines: list[tuple[int, str]], column: str | None, decimal: DecimalMark | None) -> str:
    """Finds the separator in the first non-blank lines. Their second half decides, as titles come first."""
    bare = [bare_line(text) for _, text in lines]
    tail = bare[len(bare) // 2 :]
    for separator, pattern in (("\t", r"[^,;\s] *\t"), (";", ";"), ("|", r"\|")):
        if 2 * sum(bool(re.search(pattern, text)) for text in tail) >= len(tail):
            return separator

    first = next((i for i, text in enumerate(bare) if is_value(text)), len(bare) // 2)
    above, data = bare[first - 1] if first else "", bare[first:]
    commas = [(number, text) for (number, _), text in zip(lines[first:], data, strict=True) if "," in text]
    # A stray word must not change the reading of the other lines: it is reported when its turn comes.
    values = [text for text in data if is_value(text) and not re.search("[a-df-z]", text, re.I)]
    each_a_number = bool(values) and all(is_number(text, decimal) for text in values)
    several_columns = column is not None and column.isdigit() and column != "1"
    if each_a_number and len(data) > 1 and _NAME.fullmatch(above) and not several_columns:
        return NONE
    if not commas:
        return SPACE
    if len(values) * 2 < len(data) or ("," in above and decimal != "comma"):
        return ","

    words = [word for text in values for word in GAP.split(text) if word]
    inside = any("," in word for word in words) and all(is_number(word, decimal) for word in words)
    if not inside:
        return ","
    if decimal == "comma":
        return NONE if each_a_number else SPACE
    number, text = commas[0]
    if each_a_number and len(data) == 1:
        grouped = re.search(r",0\d\d", text)
        if not grouped and (decimal or text.count(",") > 1 or column):
            return ","
    elif each_a_number and column is not None:
        return ","
    if decimal:
        return NONE if each_a_number else SPACE
    if not each_a_number and all("," in word for word in words) and not any(", " in text for text in values):
        return SPACE
    raise unclear_mark(
        f"Line {number:,}: in {quoted(text)}, a comma may part two numbers, or belong to one "
        "(as in 2,5 for two and a half, or 1,000 for a thousand)."
    )


def bare_line(text: str) -> str:
    """A line's start, up to a whole digit, with a stand-in for each quoted cell."""
    start = text if len(text) <= 4096 else text[:4096].rstrip('+-.,eE" ')
    return _QUOTED.sub(lambda cell: "0" if is_value(cell[0][1:-1]) else "x", start).strip()
