"""Every step of a run in one picture, above its answer and its legend."""

import math

from ...analysis.report import Report
from ..block import legend, rows
from ..block.cells import BlockCells, Overlay, strip_titles
from ..block.row_names import RULER, between_margins
from ..block.step_scenes import StepScenes
from ..block.tree import TreePage
from ..canvas.drawing import Box, Label, first_fitting, line, text_width
from ..canvas.key import LINE, draw_legend, lines_of
from ..canvas.numbers import spellings
from ..canvas.scene import Scene
from ..summary import vector
from .grids import Grids

GAP = 14


class AllSteps:
    """A tree, or grids. Where a tree's cells are too small for numbers, each row has a sample."""

    def __init__(self, report: Report, overlay: Overlay) -> None:
        self.cells, self.overlay = BlockCells(report), overlay
        blank = not report.story.steps or not len(self.cells.indices)
        self.rows = [] if blank else rows.pages(self.cells, math.inf)[0]
        self.grids = None if blank or not (grids := Grids(self.cells)).suits else grids
        self.key = [] if blank else legend.entries(self.cells, overlay, band=False, shaded=bool(self.grids))
        if self.grids:
            self.key = [entry for entry in self.key if entry[0] not in (("barrier",), ("warp-barrier",))]
        self.answer = (vector.HEIGHT + GAP) * vector.is_vector(report)
        """The room under the tree for an answer of several values."""

    def least_height(self, wide: bool) -> float:
        count = rows.least_height(self.cells, self.rows) / rows.LEAST_PITCH
        pitch = (30 if wide else 52) if count <= 14 else 24 if wide else 32
        return RULER + 2 * LINE + GAP + max(pitch * count, 160) + self.answer

    def shows_numbers(self, area: Box) -> bool:
        return (
            not self.rows
            or bool(self.grids)
            or bool(TreePage(self.cells, self.rows, self._divide(area)[0]).size)
        )

    def draw(self, scene: Scene, area: Box) -> None:
        if not self.rows:
            scene.pieces += StepScenes(self.cells.report, area).scene(0).pieces
            return
        body, key = self._divide(area)
        if self.grids:
            self.grids.draw(scene, body, self.overlay)
        else:
            self._draw_tree(scene, area, body)
        if self.answer:
            strip = body._replace(y=body.bottom + GAP)
            scene.path("rule", line(strip.x, strip.y - 4, strip.right, strip.y - 4))
            vector.draw_vector(
                scene, self.cells.report, strip, between_margins(self.cells, strip).x - strip.x
            )
        draw_legend(scene, self.key, key)

    def _draw_tree(self, scene: Scene, area: Box, body: Box) -> None:
        samples = {} if self.shows_numbers(area) else self._samples(0.3 * area.width)
        margin = max((text_width(text, 12) + GAP for text in samples.values()), default=0)
        page = TreePage(self.cells, self.rows, body._replace(width=body.width - margin))
        page.draw(scene, None, self.overlay)
        scene.write(
            *(
                Label(body.right - margin + GAP, page.patches[row].bounds.middle, text, 12, "text", "start")
                for row, text in samples.items()
            )
        )

    def _samples(self, room: float) -> dict[int, str]:
        """For each row that a step wrote, the first cell written and its value."""
        samples = {}
        for index, row in enumerate(self.rows):
            targets = self.cells.links[row.time].target.tolist() if row.written else []
            if written := [slot for slot in targets if slot in row.strip.slots]:
                slot = min(written)
                value = f"{self.cells.brackets(slot)} = {spellings(self.cells.number(row.time, slot))[0][0]}"
                samples[index] = first_fitting(room, 12, strip_titles(row.strip)[-1] + value, value)
        return samples

    def _divide(self, area: Box) -> tuple[Box, Box]:
        height = LINE * len(lines_of(self.key, area.width))
        return area._replace(height=area.height - height - GAP - self.answer), area._replace(
            y=area.bottom - height
        )
