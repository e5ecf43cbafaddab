"""The whole run of a kernel whose blocks each make a piece of a matrix: its arrays and its grid."""

import math

import numpy as np

from ...analysis.report import Report
from ...analysis.story import Strip
from ...core.geometry import trimmed
from ...core.text import counted
from ...core.trace.data import Shown
from ..canvas.drawing import NARROW, Box, Label, first_fitting, rectangle, text_width
from ..canvas.key import Entry
from ..canvas.scene import Patch, Scene, text_on
from .arrays import window

_HEADING = 34
_TALLEST = 150
_BETWEEN = 30
_MOST_INPUTS = 3
_MOST_DRAWN = 96
"""Cells along a side. Beyond that, one that is drawn stands for several."""


def makes_matrix(report: Report) -> bool:
    """Whether one launch writes a 2-D or 3-D array, and its threads combine no results."""
    story = report.story
    return (
        len(report.trace.passes) == 1
        and not story.reduces
        and any(each.row_length for each in _written(report))
    )


def _written(report: Report) -> list[Strip]:
    return [strip for strip in report.story.strips if strip.space == "global" and strip.role != "input"]


def draw_matrices(
    scene: Scene, report: Report, area: Box
) -> tuple[float, list[tuple[Box, Shown]], list[Entry]]:
    """Returns where the drawing ends, the blocks in it, and its legend."""
    inputs = [strip for strip in report.story.strips if strip.role == "input"][:_MOST_INPUTS]
    output = next(strip for strip in _written(report) if strip.row_length)
    parts: list[Strip | None] = [*inputs, None, output]
    across = 2 if area.width < NARROW else len(parts)
    width = min((area.width - _BETWEEN * (across - 1)) / across, 260)
    blocks: list[tuple[Box, Shown]] = []
    left, bottom = area.centre - (width * across + _BETWEEN * (across - 1)) / 2, area.y - 12
    for place, strip in enumerate(parts):
        if place % across == 0:
            top = bottom + 12
        room = Box(left + place % across * (width + _BETWEEN), top + _HEADING, width, _TALLEST)
        if strip is None:
            box, blocks = _draw_grid(scene, report, room)
        else:
            box = _draw_array(scene, report, strip, room)
        if place >= len(inputs) and place % across and place:
            x, y = room.x - _BETWEEN / 2, room.y + 20
            scene.write(Label(x, y, "→", 18, "muted"))
        bottom = max(bottom, box.bottom)
    legend: list[Entry] = [
        (("written",), "the block shown, and what it writes"),
        (("read",), "what it reads"),
        (("live",), "the rest"),
    ]
    if len(_wrong(report, output)):
        legend.append((("conflict",), "wrong values"))
    return bottom, blocks, legend


def _write_heading(scene: Scene, room: Box, name: str, *details: str) -> None:
    scene.write(
        Label(
            room.x, room.y - 25, first_fitting(room.width, 13, name, face="bold"), 13, "text", "start", "bold"
        ),
        Label(room.x, room.y - 10, first_fitting(room.width, 11, *details), 11, "muted", "start"),
    )


def _wrong(report: Report, strip: Strip) -> np.ndarray:
    """The indices of the wrong values in a strip's array."""
    places, wrong = report.trace.answer, np.asarray(report.comparison.wrong, int)
    if len(places) != 1 or places[0].buffer != strip.array:
        return wrong[:0]
    return places[0].start + places[0].step * wrong


def _draw_array(scene: Scene, report: Report, strip: Strip, room: Box) -> Box:
    """A 3-D array is drawn as the plane of it that holds the middle one of the block's cells."""
    shape = strip.indexing.shape or (
        (math.ceil(strip.length / strip.row_length), strip.row_length) if strip.row_length else ()
    )
    rows, columns = shape[-2:] if shape else (1, max(strip.length, 1))
    used = report.story.start[strip.first : strip.slots.stop] >= 0
    own = strip.indices[used] if strip.role == "input" else strip.indices
    plane = int(own[len(own) // 2]) // (rows * columns) if len(shape) > 2 and len(own) else 0
    size = " × ".join(f"{side:,}" for side in shape) if shape else counted(strip.length, "value")
    notes = [f"plane {plane} is drawn"] if len(shape) > 2 else ["not all are marked"] if strip.omitted else []
    role = "input" if strip.role == "input" else "output"
    _write_heading(scene, room, f"{strip.name} ({role})", ", ".join([size, *notes]), size)

    down, across = min(rows, _MOST_DRAWN), min(columns, _MOST_DRAWN)
    inks = np.full(down * across, "live", object)
    for ink, cells in (
        ("read" if strip.role == "input" else "written", own),
        ("conflict", _wrong(report, strip)),
    ):
        cells = cells[cells // (rows * columns) == plane] % (rows * columns)
        inks[cells // columns * down // rows * across + cells % columns * across // columns] = ink
    cell = min(room.width / columns, room.height / rows, 18)
    box = room._replace(width=max(cell * columns, 10), height=max(cell * rows, 10))
    scene.paint(Patch.even(range(len(inks)), box, across), inks.tolist())
    return box


def _draw_grid(scene: Scene, report: Report, room: Box) -> tuple[Box, list[tuple[Box, Shown]]]:
    """The blocks, x across and y down, in the shown block's plane. A long side loses its middle."""
    launch, shown = report.trace.passes[0], report.trace.shown.block
    columns, rows, planes = launch.grid
    plane, y, x = shown // (columns * rows), shown // columns % rows, shown % columns
    grid, block = (" × ".join(map(str, trimmed(size))) for size in (launch.grid, launch.block))
    name = f"{grid} blocks" if launch.blocks > 1 else "1 block"
    threads = f"of {block} threads"
    _write_heading(scene, room, name, f"{threads}, z = {plane} is drawn" if planes > 1 else threads, threads)
    least = text_width(f"{launch.blocks - 1:,}", 11) + 12
    xs, ys = window(columns, x, max(3, int((room.width - 20) // least))), window(rows, y, 6)
    x_skips, y_skips = (10 * np.cumsum([0, *(np.diff(each) > 1)]) for each in (xs, ys))
    width = min((room.width - x_skips[-1]) / len(xs), max(least, 50))
    height = min((room.height - y_skips[-1]) / len(ys), 50)
    blocks = []
    for down, row in enumerate(ys):
        for across, column in enumerate(xs):
            number = (plane * rows + row) * columns + column
            box = Box(
                room.x + across * width + x_skips[across],
                room.y + down * height + y_skips[down],
                width,
                height,
            )
            ink = "written" if number == shown else "live"
            scene.path(ink, rectangle(box.grown(-1.5), 4))
            scene.write(Label(box.centre, box.middle, f"{number:,}", 11, text_on(ink)))
            blocks.append((box, Shown(0, number)))
    return room._replace(height=blocks[-1][0].bottom - room.y), blocks
