"""The close-up: a map of all the block's memory, above a few of the step's moves magnified."""

from functools import cache, partial

import numpy as np

from ...analysis.story import Strip
from ..canvas.drawing import Box, line, rectangle
from ..canvas.scene import Flight, Parts, Patch, Scene
from .cells import BlockCells, Overlay
from .magnifier import magnify
from .maps import Panel, arrange, has_tiles, side_by_side, works_in_rows, write_headings
from .phases import RIBBON, draw_ribbon, phase_at
from .products import magnify_products
from .queues import Queues

MOST_FLIGHTS = 64
MOST_MAPS = 4


class CloseUp:
    def __init__(self, cells: BlockCells, area: Box, buttons: float = 0) -> None:
        """`buttons` is the width to keep free at the right of the magnifier."""
        self.cells, self.area = cells, area
        self.parts: Parts = {}
        deepest = max(map(len, cells.story.bundles), default=1)
        tallest = 122 + 28 * deepest - 20 * works_in_rows(cells)
        lens_height = min(tallest, max(76 + 28 * deepest, area.height * (0.38 + 0.05 * deepest)))
        self.frame = Box(area.x, area.bottom - lens_height, area.width, lens_height)
        self.lens = self.frame._replace(width=area.width - buttons)
        top = area.y + RIBBON * bool(cells.story.phases)
        self._tiles, maps = has_tiles(cells), Box(area.x, top, area.width, self.frame.y - 8 - top)
        self._arranged = cache(partial(side_by_side if self._tiles else arrange, cells, area=maps))
        self._touched = cache(self._touched_in)

    def panels(self, step: int) -> list[Panel]:
        """A map of every strip. Where those are too many, of the ones that the phase touches, or the step."""
        strips = self.cells.story.strips
        if len(strips) > MOST_MAPS and self.cells.story.phases:
            strips = self._touched(phase_at(self.cells.story, step))
        if self._tiles or sum(strip.role in ("work", "register") for strip in strips) > MOST_MAPS:
            strips = self._touched(range(step, step + 1))
        return self._arranged(strips)

    def _touched_in(self, steps: range) -> tuple[Strip, ...]:
        cells, every = self.cells, self.cells.story.strips
        slots = np.concatenate(
            [c for step in steps for c in (cells.links[step].source, cells.links[step].target)]
        )
        touched = {member for strip in cells.strips_at(slots) for member in cells.bundle(strip)}
        return tuple(strip for strip in every if strip in touched) or every

    @property
    def shaded(self) -> bool:
        return not all(panel.size for step in range(len(self.cells.links)) for panel in self.panels(step))

    def draw(self, scene: Scene, step: int, overlay: Overlay) -> None:
        """It must be the first thing in the scene."""
        look, frame, panels = self.cells.after(step, overlay, reads=True), self.frame, self.panels(step)
        scene.magnifier = Scene()
        where = scene.magnifier, self.cells, step, overlay, self.lens
        of_products = self.cells.story.steps[step].factors and magnify_products(*where)
        magnified = of_products or magnify(*where)
        for panel in panels:
            scene.magnifier.path("magnified", _outline(panel.patch, magnified))
        scene.add(scene.magnifier)
        scene.path("panel", rectangle(frame, 8))
        if barrier := self.cells.story.steps[step].barrier:
            ink = "barrier" if barrier == "block" else "warp-barrier"
            scene.path(ink, line(frame.x + 6, frame.bottom, frame.right - 6, frame.bottom))
        for panel in panels:
            self.cells.paint(scene, panel.patch, look, panel.size, self.cells.faults(step), is_map=True)
            scene.include(self.parts, panel, partial(write_headings, panel))
            if panel.headroom:
                scene.include(self.parts, (panel, step), partial(self._draw_queues, panel, step))
        if self.cells.story.phases:
            draw_ribbon(scene, self.cells.story, step, self.area)
        scene.include(self.parts, step, lambda part: self._launch(part, step))

    def _draw_queues(self, panel: Panel, step: int, scene: Scene) -> None:
        Queues(self.cells.queues(step), panel.patch, panel.headroom).draw(scene, step)

    def _launch(self, scene: Scene, step: int) -> None:
        panels = self.panels(step)
        patches = {panel.strip: panel.patch for panel in panels}
        for source, layer, target, ink in self.cells.links[step].sample(MOST_FLIGHTS)[0]:
            start, end = patches.get(self.cells.strip(source)), patches.get(self.cells.strip(target))
            if start and end and source != target and ink != "lost" and self.cells.flies(source, target):
                look = self.cells.before(step, "values", layer)
                scene.flights.append(
                    Flight(start.box(source), end.box(target), look.in_flight(source, ink), "", 0)
                )


def _outline(patch: Patch, slots: set[int]) -> str:
    """A frame round each run of neighbouring magnified cells."""
    frames: list[Box] = []
    for box in (patch.box(slot) for slot in sorted(slots) if slot in patch.slots):
        if frames and frames[-1].y == box.y and abs(frames[-1].right - box.x) < 0.1:
            frames[-1] = frames[-1]._replace(width=box.right - frames[-1].x)
        else:
            frames.append(box)
    return "".join(rectangle(frame, 3 if frame.height >= 11 else 0) for frame in frames)
