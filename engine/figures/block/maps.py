"""The maps of a close-up: where each strip goes, in how many columns, and what is written round it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...analysis.story import BANKS, Strip
from ..canvas.drawing import NARROW, Box, Label, first_fitting, text_width
from ..canvas.scene import PADDING, SMALLEST_TYPE, Patch, Scene
from .cells import BlockCells, line_name, strip_titles
from .queues import headroom
from .row_names import ticks

TITLE = 19
COLUMN_NUMBERS = 11
BETWEEN = 14
LEAST_PANEL = 36
THINNEST = 2.5
EXPONENT_FORM = text_width("-1.2e18", 1)
"""Enough for any whole number, once it is rounded."""


@dataclass(frozen=True, eq=False)
class Panel:
    strip: Strip
    box: Box
    patch: Patch
    size: float
    """The type size of its numbers; 0 where they do not fit."""
    is_grid: bool
    """Whether its lines are the rows of a 2-D array."""
    headroom: float
    """The room above a line of bins, for their queues."""


@lru_cache(maxsize=32)
def grid_columns(strip: Strip) -> int:
    """How many cells it has in each of its rows; 0 unless it is the same columns of several rows."""
    rows, columns = np.divmod(strip.indices, strip.row_length or 1)
    count = np.count_nonzero(rows == rows[0])
    places = np.arange(len(rows))
    regular = np.array_equal(columns, columns[places % count]) and np.array_equal(
        rows, rows[places // count * count]
    )
    return int(count) if 1 < count < len(rows) and regular else 0


def works_in_rows(cells: BlockCells) -> bool:
    """Whether the block works in a grid of cells, or takes a tile of one matrix to another with no tree."""
    roles = ("work",) if cells.story.reduces else ("input", "work", "output")
    return any(grid_columns(strip) for strip in cells.story.strips if strip.role in roles)


def has_tiles(cells: BlockCells) -> bool:
    """Whether it has so many grids that they are drawn side by side, and only those that a step touches."""
    grids = [strip for strip in cells.story.strips if grid_columns(strip)]
    return len(grids) > (3 if cells.story.reduces else 2) and works_in_rows(cells)


def side_by_side(cells: BlockCells, strips: Sequence[Strip], area: Box) -> list[Panel]:
    """Each strip in a column of its own; on a phone, two abreast."""
    across = 2 if area.width < NARROW else 4
    lines = [strips[first : first + across] for first in range(0, len(strips), across)]
    height = area.height / len(lines)
    return [
        panel
        for place, line in enumerate(lines)
        for panel in _columns(
            cells,
            [([strip], max(grid_columns(strip), 8) ** 0.6) for strip in line],
            area._replace(y=area.y + place * height, height=height - (4 if line is not lines[-1] else 0)),
        )
    ]


def arrange(cells: BlockCells, strips: Sequence[Strip], area: Box) -> list[Panel]:
    """In the order that data flows: inputs, the memory that the block works in, outputs."""
    inputs, work, outputs = (
        [strip for strip in strips if strip.role in roles and len(strip.indices)]
        for roles in (("input",), ("work", "register"), ("output",))
    )
    longest = max((len(strip.indices) for strip in outputs), default=0)
    like_work = any(grid_columns(strip) for strip in inputs)
    title = max((text_width(strip.name, 12, "bold") for strip in outputs), default=0)
    least = min(max(1, 13 * title / area.width), 2.6)  # about the share that the outputs' names need
    ends = [(inputs, 5 if like_work else 3.1), (outputs, 2.6 if longest > 4 else least)]
    if area.width >= NARROW or not work or not inputs + outputs:
        return _columns(cells, [ends[0], (work, 6), ends[1]], area)
    # A phone gives the block's own memory its whole width, below the other two.
    above = _columns(cells, ends, area._replace(height=max(LEAST_PANEL, area.height * 0.36)))
    top = max(panel.patch.bounds.bottom for panel in above) + 4
    return above + _columns(cells, [(work, 1)], Box(area.x, top, area.width, area.bottom - top))


def _columns(cells: BlockCells, groups: list[tuple[list[Strip], float]], area: Box) -> list[Panel]:
    """Side by side, each group of strips with its share of the width."""
    most, groups = max(1, int(area.height // LEAST_PANEL)), [each for each in groups if each[0]]
    unit = (area.width - BETWEEN * (len(groups) - 1)) / max(sum(share for _, share in groups), 1)
    panels, x = [], area.x
    for strips, share in groups:
        group = sorted(sorted(strips, key=lambda s: -len(s.indices))[:most], key=lambda s: s.first)
        weights = [math.sqrt(len(strip.indices)) for strip in group]
        spare, y = area.height - LEAST_PANEL * len(group), area.y
        for strip, weight in zip(group, weights, strict=True):
            height = LEAST_PANEL + spare * weight / sum(weights)
            panels.append(
                fitted_panel(cells, strip, Box(x, y, share * unit, height - 3 * (strip is not group[-1])))
            )
            y = panels[-1].patch.bounds.bottom + 4 + COLUMN_NUMBERS * bool(panels[-1].headroom)
        x += share * unit + BETWEEN
    return panels


def fitted_panel(cells: BlockCells, strip: Strip, box: Box) -> Panel:
    count, grid = len(strip.indices), grid_columns(strip)
    if grid and min((box.height - TITLE - COLUMN_NUMBERS) * grid / count, box.width / grid) < THINNEST:
        grid = 0
    gutter = max(text_width(_line_name(strip, place, grid), 10) for place in (0, -1)) + 5
    gutter, head = gutter if gutter < box.width / 2.5 else 0, TITLE + COLUMN_NUMBERS * bool(grid)
    room = Box(box.x + gutter, box.y + head, box.width - gutter, box.height - head)
    above = 0.0
    if strip in cells.bins and box.width / count >= 5 and room.height > 60:
        above = max(headroom(cells.queues(step), room.height - 36) for step in range(len(cells.links)))
        room, grid = (
            Box(box.x, room.y + above, box.width, min(room.height - above - COLUMN_NUMBERS, 28)),
            count,
        )
    choices = [grid] if grid else sorted({min(count, c) for c in (32, 16, 8, 4, 2, 1)}, reverse=True)
    need = max(1.2, cells.most_needed(strip)) if count * 10 * 12 <= room.width * room.height else math.inf
    if EXPONENT_FORM < need < math.inf and not _numbered(count, need, room, choices):
        need = EXPONENT_FORM
    columns, size = _numbered(count, need, room, choices) or (
        grid or _mapped(count, room, strip.space != "global"),
        0,
    )
    lines = math.ceil(count / columns)
    width = min(room.width / columns, max(64, size and need * size + 14))
    height = min(room.height / lines, 34, max(width * 1.6, 14))
    patch = Patch.even(strip.slots, Box(room.x, room.y, width * columns, height * lines), columns)
    return Panel(strip, box, patch, size, bool(grid and not above), above)


def _line_name(strip: Strip, place: int, grid: int) -> str:
    """For the line that begins at this place: its row, or else its first index."""
    index = int(strip.indices[place])
    return line_name(strip, index) if grid else str(index)


def _numbered(count: int, need: float, room: Box, choices: list[int]) -> tuple[int, float] | None:
    """The columns and type size in which every number of every step fits, if there are any."""
    best = None
    for columns in choices:
        tall = room.height / math.ceil(count / columns)
        size = math.floor(
            min(
                13, max(tall - 3, min(tall - 1.5, SMALLEST_TYPE)), (room.width / columns - PADDING - 1) / need
            )
        )
        if size >= SMALLEST_TYPE and (best is None or size > best[1] + 1):
            best = columns, size
    return best


def _mapped(count: int, room: Box, shared: bool) -> int:
    """32 columns, so that a line is a warp and a column a bank, unless the lines would be too thin.

    Global memory has no banks, and takes fewer columns if that gives it larger cells.
    """
    columns = min(count, BANKS)
    while (
        not shared
        and columns > 8
        and room.width / (columns // 2) * math.ceil(count / (columns // 2)) < room.height
    ):
        columns //= 2
    while room.height / math.ceil(count / columns) < THINNEST and columns < count:
        columns *= 2
    return min(columns, count)


def write_headings(panel: Panel, scene: Scene, titles: Sequence[str] = ()) -> None:
    """`titles` stand in for the strip's own."""
    box, patch, strip = panel.box, panel.patch, panel.strip
    left = patch.lefts[0] if panel.box.width > 150 else box.x
    title = first_fitting(box.right - left, 12, *titles or strip_titles(strip), face="bold")
    labels = [Label(left, box.y + 8, title, 12, "text", "start", "bold")]
    if patch.lefts[0] > box.x:
        every = 2 ** max(0, math.ceil(math.log2((12 if patch.height >= 12 else 17) / patch.height)))
        for first in range(0, len(patch.slots), every * len(patch.lefts)):
            y, name = max(patch.at(first).middle, patch.top + 3), _line_name(strip, first, panel.is_grid)
            labels.append(Label(patch.lefts[0] - 4, y, name, 10, "on-spent", "end"))
    if panel.is_grid or panel.headroom:
        numbers = strip.indices[: len(patch.lefts)] % (strip.row_length or strip.indices.max() + 1)
        y = patch.top - 6 if panel.is_grid else patch.bounds.bottom + 6
        labels += ticks(patch, tuple(numbers.tolist()), y, box.right)
    scene.write(*labels)
