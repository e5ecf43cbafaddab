"""The margins of a tree: what each row's step does, where it leaves its values, and what the columns are."""

import math
from functools import lru_cache

import numpy as np

from ...analysis.story import Strip
from ..canvas.drawing import NARROW, Box, Label, first_fitting, shortened, text_width, wrapped
from ..canvas.scene import Patch
from .cells import BlockCells, row_of, row_word, stride_name, strip_titles
from .rows import Row

RULER = 15
_ROOMY = 700
_LEADING = 12.5
_MEMBER_TYPE = 10


def between_margins(cells: BlockCells, area: Box) -> Box:
    """Rows are named on the left. Values that travel together are told apart on the right."""
    least, most, size = (
        (60, 70, 10) if area.width < NARROW else (62, 84, 10) if area.width < _ROOMY else (84, 100, 11)
    )
    names = {name for step in cells.story.steps for name in (step.name, step.phase)}
    longest = max((text_width(name, size, "bold") for name in names), default=0)
    left = min(max(least, longest + 9 + 6 * bool(cells.story.phases)), most)
    members = [strip for strip in cells.story.strips if len(cells.bundle(strip)) > 1]
    right = min(max((text_width(strip.name, _MEMBER_TYPE) + 5 for strip in members), default=0), 0.6 * least)
    return Box(area.x + left, area.y, area.width - left - right, area.height)


def row_name(cells: BlockCells, row: Row, step: int | None, room: Box, large: bool) -> list[Label]:
    """In the middle of `room`, and against its right. `step` is the one being shown."""
    names = strip_titles(row.strip)
    place = (
        names[-1] if len(cells.bundle(row.strip)) == 1 else row.strip.space.replace("register", "registers")
    )
    stride, stale = "", False
    if row.written:
        name, stride = cells.story.steps[row.time].name, stride_name(cells.story.steps[row.time])
    elif row.layer:
        kinds = {read.kind for read in cells.links[row.time + 1].layers[row.layer - 1].values()}
        stale = kinds == {"stale"}
        name, place = "stale read" if stale else "as read", ""
    elif place == names[-1] and row.strip.space != "register":
        name, place = (
            place,
            first_fitting(
                room.width, 10.5, row_of(row.strip) or f"{row.strip.space} memory", row.strip.space
            ),
        )
    else:
        name, place = place, ""
    now = row.written and step in (None, row.time)
    colour = "text" if now else "on-spent" if step is not None and row.time > step else "muted"
    return _set(name, stride, place, "fault" if stale else colour, now, room, large)


@lru_cache(maxsize=512)
def _set(name: str, stride: str, place: str, colour: str, now: bool, room: Box, large: bool) -> list[Label]:
    """A row's name above its details, in as many lines as there is room for."""
    most = int((room.height + 1) // _LEADING)
    size = next((s for s in (12.5, 11) if large and text_width(name, s, "bold") <= room.width), 10)
    lines = wrapped(name, room.width / 1.1, size)
    if len(lines) + bool(stride) > most:
        brief = f"{name} · {stride.split()[-1]}" if stride and most == 1 else name
        lines = [first_fitting(room.width, size, brief, name, face="bold")]
    head = Label(room.right, 0, "", size, colour, "end")
    labels = [head._replace(text=text, face="bold" if now else "plain") for text in lines]
    if place == name or (stride and room.height < 44):
        place = ""
    details = (stride, colour), (place, "on-spent")
    labels += [Label(room.right, 0, shortened(t, room.width, 10.5), 10.5, c, "end") for t, c in details if t]
    labels = labels[:most]
    return [
        label._replace(y=room.middle + (line - (len(labels) - 1) / 2) * _LEADING)
        for line, label in enumerate(labels)
    ]


def member_name(strip: Strip, cells: Box, right: float) -> Label:
    text = (
        shortened(strip.name, right - cells.right - 4, _MEMBER_TYPE) if cells.height >= _MEMBER_TYPE else ""
    )
    return Label(cells.right + 4, cells.middle, text, _MEMBER_TYPE, "muted", "start")


def ruler(strip: Strip, patch: Patch, y: float, right: float) -> list[Label]:
    """The indices of a patch's first line. Where it has several rows of a 2-D array, those are named."""
    indices = strip.indices[: len(patch.lefts)]
    if not strip.row_length or len(set((indices // strip.row_length).tolist())) in (1, len(indices)):
        return ticks(patch, tuple(indices.tolist()), y, right)
    rows, starts = np.unique(indices // strip.row_length, return_index=True)
    lefts = np.array(patch.lefts)[starts]
    spans = Patch(range(len(rows)), tuple(lefts), tuple(np.diff(lefts, append=patch.bounds.right)), y, 0)
    return ticks(spans, tuple(f"{row_word(strip)} {row}" for row in rows), y, right)


@lru_cache(maxsize=64)
def ticks(patch: Patch, names: tuple[int | str, ...], y: float, right: float) -> list[Label]:
    """A name for each column, or for every second or fourth where they would touch."""
    widest = max(text_width(str(name), 10) for name in (names[0], names[-1]))
    every = 2 ** max(0, math.ceil(math.log2((widest + 5) / min(patch.widths))))
    labels = (
        Label(patch.at(i).centre, y, str(names[i]), 10, "on-spent") for i in range(0, len(names), every)
    )
    return [label for label in labels if patch.lefts[0] - 8 <= label.box.x and label.box.right <= right]
