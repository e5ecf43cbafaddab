"""What the colours mean. It depends on the run and the overlay, not on the step, so that it keeps still."""

from ..canvas.drawing import INKS, SHADES, Box, Drawing, Label, line, rectangle, text_width
from ..canvas.scene import corners
from .cells import Cells, Overlay

LINE = 17
_SIZE = 11
_SWATCH = 13

Entry = tuple[tuple[str, ...], str]
"""The inks of some swatches, and their meaning."""

_CELLS: dict[Overlay, list[Entry]] = {
    "values": [
        (("read", "partner"), "read"),
        (("written",), "written"),
        (("needed",), "still needed"),
        (("spent",), "used up"),
    ],
    "warps": [(("even-warp", "odd-warp"), "warp number (even, odd)")],
    "banks": [(("served",), "bank number, no wait"), (("conflict",), "conflict: takes turns")],
}
_BAND: dict[Overlay, list[Entry]] = {
    "values": [(("working",), "thread works"), (("idle",), "idles")],
    "warps": [
        (("working",), "thread works"),
        (("stalled",), "waits: divergent warp"),
        (("idle",), "warp idles"),
    ],
    "banks": [((), "×2: two cells wanted from one bank")],
}


def entries(cells: Cells, overlay: Overlay, band: bool = True, shaded: bool = False) -> list[Entry]:
    """`band` is whether the picture has the band of threads or banks, and `shaded` a shaded map."""
    story = cells.story
    barriers = {step.barrier for step in story.steps}
    numbers = [value.number for value in story.values]
    unset_read = any(
        (cells.held(i - 1)[k.source[k.source >= 0]] < 0).any() for i, k in enumerate(cells.links)
    )
    odd, values = (
        {read.kind for step in story.steps for read in step.odd_reads if read.raced},
        overlay == "values",
    )
    occasional: list[tuple[object, Entry]] = [
        (values and odd, (("stale",), "stale read" if odd == {"stale"} else "read out of turn")),
        (values and any("lost" in links.ink for links in cells.links), (("lost",), "its write is lost")),
        (values and any(value.padding for value in story.values), (("padding",), "padding or constant")),
        (values and shaded, (SHADES, "low to high")),
        (any(len(step.partial) for step in story.steps), (("undrawn-arrow",), "more, not drawn")),
        ("block" in barriers, (("barrier",), "barrier")),
        ("warp" in barriers, (("warp-barrier",), "warp barrier")),
        (overlay == "values" and (cells.held(0) < 0).any(), (("unwritten",), "unwritten")),
        (unset_read or None in numbers, (("garbage",), "? unknown value")),
        (cells.outside.any(), (("outside",), "out of bounds")),
        (any(f.slot is not None for f in cells.report.findings), (("finding",), "fault")),
        (
            overlay == "values" and any(isinstance(n, float) and n % 1 > 0 for n in numbers),
            ((), "numbers are rounded"),
        ),
    ]
    return _CELLS[overlay] + _BAND[overlay] * band + [entry for present, entry in occasional if present]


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
                drawing.path("slash", corners(swatch) * (ink == "padding"))
                if not ink:
                    continue
                dashes = INKS[ink].fill is None and INKS[ink].dash != "solid"
                drawing.path(ink, line(x - 2, y, swatch.right + 2, y) if dashes else rectangle(swatch, 2))
            drawing.write(Label(x + len(inks) * _SWATCH + 3, y, meaning, _SIZE, "muted", "start"))
            x += _width(entry)


def _width(entry: Entry) -> float:
    return len(entry[0]) * _SWATCH + 3 + text_width(entry[1], _SIZE) + 11
