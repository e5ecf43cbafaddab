"""A run's source as part of a drawing."""

import math
import textwrap
from itertools import groupby
from typing import NamedTuple

from ...analysis.report import Report
from ...core.text import visible
from .drawing import Box, Drawing, Label, rectangle, text_width
from .source import Tokens, highlighted, text_of

PADDING = 6
LEADING = 1.3
LOOSEST = 1.65
"""The leading where there is room to spare."""
COLUMN = text_width("0", 1, "mono")


class ColouredText(str):
    """A label's text that knows the colour of each of its tokens."""

    tokens: Tokens


class _Row(NamedTuple):
    line: int
    starts: bool
    """False where a long line goes on."""
    indent: int
    code: ColouredText


class Listing:
    """All of the source if it fits its panel, or else the part round the lines that are lit."""

    def __init__(self, report: Report, width: float, least_type: float = 11, most_type: float = 13) -> None:
        lines = highlighted(visible(report.trace.source), report.trace.language)
        self.used = {step.line for step in report.story.steps}
        lit = (text_of(tokens) for number, tokens in enumerate(lines, 1) if number in self.used)
        widest = max((text_width(text, 1, "mono") for text in lit), default=1)
        gutter = COLUMN * len(str(len(lines))) + 0.9
        self.size = max(least_type, min(most_type, (width - 16) / (widest + gutter)))
        self.left = 8 + gutter * self.size
        columns = int((width - 6 - self.left) / (COLUMN * self.size) + 0.1)
        self.rows = [row for number, tokens in enumerate(lines, 1) for row in _rows(number, tokens, columns)]

    def height(self, most_rows: int) -> float:
        return min(len(self.rows), most_rows) * self.size * LEADING + 2 * PADDING

    def draw(self, drawing: Drawing, lit: set[int], area: Box) -> None:
        size, left, room = self.size, area.x + self.left, area.height - 2 * PADDING
        most = max(int((room + 0.01) // (size * LEADING)), 1)
        rows = self.rows[self._first_row(lit, most) :][:most]
        pitch = min(room / max(len(rows), 1), size * LOOSEST)
        drawing.path("panel", rectangle(area, 8))
        for place, row in enumerate(rows):
            y = area.y + PADDING + (place + 0.5) * pitch
            if row.line in lit:
                drawing.path("lit", rectangle(Box(area.x, y - pitch / 2, area.width, pitch)))
            drawing.write(
                Label(
                    left - size * 0.9, y, str(row.line) if row.starts else "", size, "on-spent", "end", "mono"
                ),
                # Leading spaces are lost in some viewers, so the indentation is a position.
                Label(left + row.indent * COLUMN * size, y, row.code, size, "text", "start", "mono"),
            )

    def _first_row(self, lit: set[int], most: int) -> int:
        """The same for every step if all their lines fit at once, so that the text keeps still."""
        for wanted in (self.used, lit):
            marked = [place for place, row in enumerate(self.rows) if row.line in wanted] or [0]
            if marked[-1] - marked[0] < most:
                break
        first = min(math.ceil((marked[0] + marked[-1] + 1 - most) / 2), marked[0])
        return max(0, min(first, len(self.rows) - most))


def _rows(number: int, tokens: Tokens, columns: int) -> list[_Row]:
    """A line, wrapped under its own indentation."""
    text = text_of(tokens).rstrip()
    colours = [colour for colour, part in tokens for _ in part]
    indent = len(text) - len(text.lstrip())
    if not text.isascii() and max(text) >= "\u2e80":  # such characters take up to two columns
        columns //= 2
    parts = [text.strip()]
    if len(text) > columns:
        indent = min(indent, columns // 3)
        parts = textwrap.wrap(
            parts[0], max(columns - indent, 6), subsequent_indent="  ", break_on_hyphens=False
        )
    rows, end = [], 0
    for place, part in enumerate(parts):
        code = ColouredText(part.strip())
        start = max(text.find(code, end), 0)
        end = start + len(code)
        runs = groupby(zip(colours[start:end], code, strict=False), key=lambda pair: pair[0])
        code.tokens = tuple((colour, "".join(character for _, character in run)) for colour, run in runs)
        rows.append(_Row(number, not place, indent + 2 * bool(place), code))
    return rows


def tokens_of(label: Label) -> Tokens:
    """A label's text in pieces of one colour."""
    return label.text.tokens if isinstance(label.text, ColouredText) else ((label.colour, label.text),)
