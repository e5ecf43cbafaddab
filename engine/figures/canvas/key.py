"""A legend: swatches and their meanings, in as many lines as they need."""

from .drawing import INKS, SHADES, Box, Drawing, Label, line, rectangle, text_width
from .scene import corners

LINE = 17
_SIZE = 11
_SWATCH = 13

Entry = tuple[tuple[str, ...], str]
"""The inks of some swatches, and their meaning."""


def lines_of(legend: list[Entry], width: float) -> list[list[Entry]]:
    lines: list[list[Entry]] = [[]]
    for entry in legend:
        if lines[-1] and sum(map(_width, [*lines[-1], entry])) - 11 > width:
            lines.append([])
        lines[-1].append(entry)
    return lines


def draw_legend(drawing: Drawing, legend: list[Entry], area: Box) -> None:
    for row, items in enumerate(lines_of(legend, area.width)):
        x, y = area.x, area.y + (row + 0.5) * LINE
        for entry in items:
            inks, meaning = entry
            for place, ink in enumerate(inks):
                swatch = Box(x + place * _SWATCH + 1, y - 5.5, _SWATCH - 2, 11)
                if ink in SHADES:
                    drawing.path("needed", rectangle(swatch, 2))
                if ink == "padding":
                    drawing.path("slash", corners(swatch))
                if not ink:
                    continue
                dashes = INKS[ink].fill is None and INKS[ink].dash != "solid"
                drawing.path(ink, line(x - 2, y, swatch.right + 2, y) if dashes else rectangle(swatch, 2))
            drawing.write(Label(x + len(inks) * _SWATCH + 3, y, meaning, _SIZE, "muted", "start"))
            x += _width(entry)


def _width(entry: Entry) -> float:
    return len(entry[0]) * _SWATCH + 3 + text_width(entry[1], _SIZE) + 11
