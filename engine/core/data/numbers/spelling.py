"""How one number is written: with a decimal point or a decimal comma, and its digits grouped or not."""

import re

from ...errors import InputError
from ...text import quoted
from .cells import DecimalMark, TextCells, unclear_mark

_SPACERS = "'’_ \u00a0\u2009\u202f"


def _number(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}([{group}{_SPACERS}])\d{{3}}(?:\1\d{{3}})*"
    digits = rf"(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+"
    return re.compile(rf"[+-]?(?:(?:{digits})(?:e[+-]?\d{{1,5}})?|nan|inf|infinity)", re.ASCII | re.I)


SPELLINGS: dict[DecimalMark, re.Pattern[str]] = {"point": _number(".", ","), "comma": _number(",", ".")}
_TO_PYTHON = {
    "point": str.maketrans("", "", f",{_SPACERS}"),
    "comma": str.maketrans(",", ".", f".{_SPACERS}"),
}
_HEDGE = r"about|approx\w*|around|circa|ca?|over|under|nearly|up to|at least|at most|USD|EUR"
_NEARLY = re.compile(rf"(?:(?:{_HEDGE})\.? )?[-+±~<>=≈$€£¥('\s]*[.,]?\d|[+-]?∞", re.I)
_DATE = re.compile(
    r"\d{4}([-/.])\d\d?\1\d|\d\d?([-/.])(\d\d?|[A-Za-z]{3})\2(\d{4}|\d\d)\b|\d\d?:\d\d"
    r"|\d\d?\.? [^\W\d]{3,9}\.? \d{4}\b"
)
_MISSING = re.compile(r"<?n\.?/?a\.?>?|null|none|nil|missing|true|false|[-?.…]{1,3}|#[A-Z/0]+[!?]|#N/A", re.I)
YEAR = re.compile(r"19[5-9]\d|20[0-3]\d")
_UNIT_NAME = (
    r"[nµμumcdkMGT]?(?:[mgslLAVWJNKB]|Hz|Pa|Wh|mol|bar|eV|iB|FLOPS?)|h|min|sec|ft|in|lbs?|oz|mph|rpm|ppm|dB|deg|rad"
    r"|°[CF]?|[%‰$€£¥]|EUR|USD|GBP|pcs|[Uu]nits?|(?:second|minute|hour|day|year|gram|met(?:er|re)|byte|point)s"
)
_UNIT = re.compile(rf"\(.*\)|\[.*\]|(?:(?:{_UNIT_NAME})(?:\^?-?[123²³])?[/*·]?){{1,3}}")
_TITLE = re.compile(
    rf"(?:{YEAR.pattern})[ _-](?!nan|inf|(?:{_UNIT_NAME})\b)(?:[QH]\d|[^\W\d]{{3}})"
    r"|\d+(?:st|nd|rd|th)\b|\d+-[a-z]{3}"
)
"""Names that start with a digit: 2024 sales, 1st try, 7-day mean."""


def is_number(text: str, mark: DecimalMark | None = None) -> bool:
    return any(spelling.fullmatch(text) for name, spelling in SPELLINGS.items() if mark in (None, name))


def is_value(text: str) -> bool:
    """Whether the text is meant as a number, even if mistyped or with a unit. If so, it is no heading."""
    return is_number(text) or bool(_NEARLY.match(text) and not is_date(text) and not is_title(text))


def is_date(text: str) -> bool:
    return bool(_DATE.match(text))


def is_title(text: str) -> bool:
    return bool(_TITLE.match(text))


def is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(text))


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text))


def is_word(text: str) -> bool:
    return bool(text) and not is_value(text) and not is_missing(text)


def as_python(cells: TextCells, decimal: DecimalMark | None) -> tuple[list[str], DecimalMark]:
    """The texts as `float` reads them, and the one decimal mark that fits them all."""
    marks = [decimal] if decimal else list(SPELLINGS)
    fitting = [mark for mark in marks if all(map(SPELLINGS[mark].fullmatch, cells.texts))]
    if not fitting:
        raise _misfit(cells, marks)
    mark = fitting[0] if len(fitting) == 1 else _break_tie(cells)
    return "\n".join(cells.texts).translate(_TO_PYTHON[mark]).split("\n"), mark


def _break_tie(cells: TextCells) -> DecimalMark:
    """Chooses the decimal mark when every text fits both, as 12, 1,234 and 1.234 do."""
    at = next((i for i, text in enumerate(cells.texts) if "," in text), None)
    if at is None and cells.semicolons:
        at = next((i for i, text in enumerate(cells.texts) if "." in text), None)
    if at is None:
        return "point"
    fits = ([mark for mark in SPELLINGS if is_number(text, mark)] for text in cells.neighbours)
    if len(evidence := {marks[0] for marks in fits if len(marks) == 1}) == 1:
        return evidence.pop()
    text = cells.texts[at]
    point, comma = (text.translate(_TO_PYTHON[mark]) for mark in SPELLINGS)
    raise unclear_mark(
        f"Line {cells.lines[at]:,}: {quoted(text)} is {point} if the decimal mark is a point, "
        f"and {comma} if it is a comma."
    )


def _misfit(cells: TextCells, marks: list[DecimalMark]) -> InputError:
    first = [next(i for i, text in enumerate(cells.texts) if not is_number(text, mark)) for mark in marks]
    text, line = cells.texts[max(first)], cells.lines[max(first)]
    start = f"Line {line:,}: {quoted(text)}"
    if is_number(text) and len(marks) == 1:
        return InputError(f"{start} is not a number with a decimal {marks[0]}.")
    if is_number(text):
        other = f"{quoted(cells.texts[min(first)])} on line {cells.lines[min(first)]:,}"
        return InputError(f"{start} and {other} have different decimal marks. Use one throughout.")
    if "..." in text or "…" in text:
        return InputError(
            f"{start} stands for values that were left out when this was printed. "
            "Save the array with numpy.save or numpy.savetxt, or print array.tolist()."
        )
    if not text or is_missing(text):
        return InputError(
            f"{start if text else f'Line {line:,}: a cell is empty. That'} is a missing value, not a number. "
            "Fill it in or take it out."
        )
    return InputError(f"{start} is not a number. Write numbers like 3, -2.5 or 1e-3, with no unit or symbol.")
