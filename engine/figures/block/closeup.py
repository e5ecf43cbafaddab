"""The close-up: a map of all the block's memory, above a few of the step's moves magnified."""

import math
from dataclasses import dataclass
from functools import partial

from ...analysis.story import BANKS, Strip
from ..canvas.drawing import NARROW, Box, Label, first_fitting, line, rectangle, text_width
from ..canvas.scene import PADDING, SMALLEST_TYPE, Flight, Parts, Patch, Scene
from .cells import Cells, Overlay, strip_titles
from .magnifier import magnify

TITLE = 19
BETWEEN = 14
MOST_FLIGHTS = 64
LEAST_PANEL = 40
EXPONENT_FORM = text_width("-1.2e18", 1)
"""Enough for any whole number, once it is rounded."""


@dataclass(frozen=True)
class Panel:
    strip: Strip
    box: Box
    patch: Patch
    size: float
    """Of its numbers; 0 where they do not fit."""


class CloseUp:
    def __init__(self, cells: Cells, area: Box, buttons: float = 0) -> None:
        """`buttons` is the width to keep free at the right of the magnifier."""
        self.cells = cells
        self.parts: Parts = {}
        lens_height = min(150, max(104, area.height * 0.43))
        self.frame = Box(area.x, area.bottom - lens_height, area.width, lens_height)
        self.lens = self.frame._replace(width=area.width - buttons)
        self.panels = _arrange(cells, area._replace(height=area.height - lens_height - 8))

    @property
    def shaded(self) -> bool:
        return not all(panel.size for panel in self.panels)

    def draw(self, scene: Scene, step: int, overlay: Overlay) -> None:
        """It must be the first thing in the scene."""
        look, frame = self.cells.after(step, overlay, reads=True), self.frame
        scene.magnifier = Scene()
        magnified = magnify(scene.magnifier, self.cells, step, overlay, self.lens)
        for panel in self.panels:
            scene.magnifier.path("magnified", _outline(panel.patch, magnified))
        scene.add(scene.magnifier)
        scene.path("panel", rectangle(frame, 8))
        if barrier := self.cells.story.steps[step].barrier:
            ink = "barrier" if barrier == "block" else "warp-barrier"
            scene.path(ink, line(frame.x + 6, frame.bottom, frame.right - 6, frame.bottom))
        for panel in self.panels:
            self.cells.paint(scene, panel.patch, look, panel.size, self.cells.faults(step), is_map=True)
            scene.include(self.parts, panel.strip, partial(_write_headings, panel))
        scene.include(self.parts, step, lambda part: self._launch(part, step))

    def _launch(self, scene: Scene, step: int) -> None:
        for source, layer, target, ink in self.cells.links[step].sample(MOST_FLIGHTS)[0]:
            start, end = self._box(source), self._box(target)
            if start and end and source != target and ink != "lost":
                scene.flights.append(
                    Flight(start, end, self.cells.before(step, "values", layer).inks[source], "", 0)
                )

    def _box(self, slot: int) -> Box | None:
        return next((panel.patch.box(slot) for panel in self.panels if slot in panel.patch.slots), None)


def _arrange(cells: Cells, area: Box) -> list[Panel]:
    """In the order that data flows: inputs, the memory that the block works in, outputs."""
    inputs, work, outputs = (
        [strip for strip in cells.story.strips if strip.role in roles and len(strip.indices)]
        for roles in (("input",), ("work", "register"), ("output",))
    )
    longest = max((len(strip.indices) for strip in outputs), default=0)
    ends = [(inputs, 3.1), (outputs, 2.6 if longest > 4 else 1)]
    if area.width >= NARROW or not work or not inputs + outputs:
        return _columns(cells, [ends[0], (work, 6), ends[1]], area)
    # A phone gives the block's own memory its whole width, below the other two.
    above = _columns(cells, ends, area._replace(height=max(LEAST_PANEL, area.height * 0.36)))
    top = max(panel.patch.bounds.bottom for panel in above) + 4
    return above + _columns(cells, [(work, 1)], Box(area.x, top, area.width, area.bottom - top))


def _columns(cells: Cells, groups: list[tuple[list[Strip], float]], area: Box) -> list[Panel]:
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
                _panel(cells, strip, Box(x, y, share * unit, height - 3 * (strip is not group[-1])))
            )
            y = panels[-1].patch.bounds.bottom + 4
        x += share * unit + BETWEEN
    return panels


def _panel(cells: Cells, strip: Strip, box: Box) -> Panel:
    count = len(strip.indices)
    gutter = max(text_width(str(index), 10) for index in strip.indices[[0, -1]]) + 5
    gutter = gutter if gutter < box.width / 2.5 else 0
    room = Box(box.x + gutter, box.y + TITLE, box.width - gutter, box.height - TITLE)
    need = _need(cells, strip) if count * 10 * 12 <= room.width * room.height else math.inf
    if EXPONENT_FORM < need < math.inf and not _numbered(count, need, room):
        need = EXPONENT_FORM
    columns, size = _numbered(count, need, room) or (_mapped(count, room, strip.space != "global"), 0)
    lines = math.ceil(count / columns)
    width = min(room.width / columns, max(64, size and need * size + 14))
    height = min(room.height / lines, 34, max(width * 1.6, 14))
    return Panel(
        strip,
        box,
        Patch.even(strip.slots, Box(room.x, room.y, width * columns, height * lines), columns),
        size,
    )


def _numbered(count: int, need: float, room: Box) -> tuple[int, float] | None:
    """The columns and type size in which every number of every step fits, if there are any."""
    best = None
    for columns in sorted({min(count, c) for c in (32, 16, 8, 4, 2, 1)}, reverse=True):
        tall = room.height / math.ceil(count / columns)
        size = math.floor(min(13, tall - 3, (room.width / columns - PADDING - 1) / need))
        if size >= SMALLEST_TYPE and (best is None or size > best[1] + 1):
            best = columns, size
    return best


def _need(cells: Cells, strip: Strip) -> float:
    times = [-1, *(i for i, links in enumerate(cells.links) if strip in cells.strips_at(links.target))]
    return max(1.2, *(cells.needs(time, strip.slots).max() for time in times))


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
    while room.height / math.ceil(count / columns) < 2.5 and columns < count:
        columns *= 2
    return min(columns, count)


def _write_headings(panel: Panel, scene: Scene) -> None:
    box, patch = panel.box, panel.patch
    left = patch.lefts[0] if panel.box.width > 150 else box.x
    title = first_fitting(box.right - left, 12, *strip_titles(panel.strip), face="bold")
    labels = [Label(left, box.y + 8, title, 12, "text", "start", "bold")]
    if patch.lefts[0] > box.x:
        every = 2 ** max(0, math.ceil(math.log2((12 if patch.height >= 12 else 17) / patch.height)))
        for first in range(0, len(patch.slots), every * len(patch.lefts)):
            index = str(panel.strip.indices[first])
            labels.append(
                Label(
                    patch.lefts[0] - 4,
                    max(patch.at(first).middle, patch.top + 3),
                    index,
                    10,
                    "on-spent",
                    "end",
                )
            )
    scene.write(*labels)


def _outline(patch: Patch, slots: set[int]) -> str:
    """A frame round each run of neighbouring magnified cells."""
    frames: list[Box] = []
    for box in (patch.box(slot) for slot in sorted(slots) if slot in patch.slots):
        if frames and frames[-1].y == box.y and abs(frames[-1].right - box.x) < 0.1:
            frames[-1] = frames[-1]._replace(width=box.right - frames[-1].x)
        else:
            frames.append(box)
    return "".join(rectangle(frame, 3 if frame.height >= 11 else 0) for frame in frames)
