"""Arrays as programs print them: [1. 2.], array([1, 2], dtype=int32), tensor([...]), {1.0f, 2.0f}, (1, 2)."""

import re

from ...errors import InputError
from .cells import TextCells, pick_column
from .spelling import is_value

_LABEL = re.compile(r"\s*+(?:Out\s?\[\d+\]:|[^=\n(]{1,80}=(?=\s*+[\w.]*+[\[({]))?")
_OPENING = re.compile(r"(?:[^\W\d]\w*|[ \t\n.:(]){0,60}+[\[{]|\s*+\((?=[^(),]*+,[^()]*+\)\s*+$)")
_ENDING = re.compile(r"\s*+(?:,[^\[\]{}]{0,200}+)?\)?\s*+;?\s*+")
_SCALAR = re.compile(r"\b(?:np|numpy)\.\w{1,20}\(([^()]*+)\)")
_TOKEN = re.compile(r"[\[\]{}();\n]|[^\s,\[\]{}();]+|,\s*,")
_SUFFIX = re.compile(r"(?<=[\d.])[fF]$")


def read_printed(text: str, column: str | None) -> TextCells | None:
    """The cells of a printed array. Returns None if the text is not in brackets."""
    label = _LABEL.match(text)
    opening = _OPENING.match(text, label.end() if label else 0)
    if not opening:
        return None
    start, end = opening.end() - 1, text.rfind({"[": "]", "{": "}", "(": ")"}[opening[0][-1]]) + 1
    if end <= start:
        if is_value(text[start + 1 : start + 40].lstrip("[{ \n")):
            raise InputError(f"The {text[start]} is never closed: the end of the array seems to be cut off.")
        return None
    if not _ENDING.fullmatch(text, end):
        return None
    body = _SCALAR.sub(r"\1", text[start:end])
    if ";" in body and re.search(r"\d,\d", body):
        raise InputError(
            "Inside these brackets, a comma may be a decimal mark or may part two numbers. "
            "Take the brackets away for decimal commas, or put a space after each comma."
        )
    rows = _rows(body, text.count("\n", 0, start) + 1)
    width = max(map(len, rows), default=0)
    if column is not None or (len(rows) > 1 and width > 1):
        index = pick_column(column, [""] * width, range(width))
        if index is not None:
            if any(len(row) != width for row in rows):
                raise InputError("The rows of this array differ in length, so it has no columns.")
            rows = rows if len(rows) == 1 and index == 0 else [[row[index]] for row in rows]
    texts, lines = [word for row in rows for word, _ in row], [line for row in rows for _, line in row]
    return TextCells(texts, lines, widths=frozenset(map(len, rows) if len(rows) > 1 else [1]))


def _rows(body: str, line: int) -> list[list[tuple[str, int]]]:
    """The words of each innermost pair of brackets, with their lines."""
    rows: list[list[tuple[str, int]]] = [[]]
    depth = 0
    for token in _TOKEN.findall(body):
        if token in "[]{}();":
            depth += (token in "[{(") - (token in "]})")
            if rows[-1]:
                rows.append([])
        elif token != "\n":
            word = "" if token[0] == "," else _SUFFIX.sub("", token.strip("'\""))
            if re.match(r"0\d\d\b", word) and rows[-1]:
                raise InputError(
                    f"Line {line:,}: write the numbers in brackets without thousands separators."
                )
            rows[-1].append((word, line))
        line += token.count("\n")
    if depth:
        raise InputError("The brackets do not pair up: part of the array seems to be cut off.")
    return [row for row in rows if row]
