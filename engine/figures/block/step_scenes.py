"""One run laid out at one size: the scene of any step, in either view and under any overlay."""

from functools import cache, cached_property, partial
from typing import Literal

from ...analysis.report import Report
from ..canvas.drawing import Box, Label, line
from ..canvas.key import LINE, Entry, draw_legend, lines_of
from ..canvas.scene import Parts, Scene
from ..summary import vector
from . import legend, threads
from .cells import BlockCells, Overlay
from .closeup import CloseUp
from .maps import works_in_rows
from .row_names import between_margins
from .tree import Tree

View = Literal["tree", "close-up"]
VIEWS: tuple[View, ...] = ("tree", "close-up")
OVERLAYS: tuple[Overlay, ...] = ("values", "warps", "banks", "memory")


def _short_legend(cells: BlockCells, overlay: Overlay, band: bool, shaded: bool) -> list[Entry]:
    return legend.parted(cells, overlay, band, shaded)[0]


class StepScenes:
    def __init__(
        self,
        report: Report,
        area: Box,
        legend_lines: int = 0,
        band: bool = True,
        buttons: float = 0,
        short_legend: bool = False,
    ) -> None:
        """`legend_lines` is the least room to keep for the legend, so that two runs can stay level.

        Without the `band` of threads, the cells get its room. `buttons` is the room for a magnifier's.
        A `short_legend` leaves out the entries that `rest_of_legend` gives.
        """
        self.cells, self.area, self.buttons = BlockCells(report), area, buttons
        self.parts: Parts = {}
        self.blank = not report.story.steps or not len(self.cells.indices)
        self._entries = cache(partial(_short_legend if short_legend else legend.entries, self.cells))
        self._divide(legend_lines, band, shaded=False)
        if not self.blank and CloseUp(self.cells, self.body).shaded:
            self._divide(legend_lines, band, shaded=True)

    def _divide(self, least_lines: int, band: bool, shaded: bool) -> None:
        area, keys = (
            self.area,
            [] if self.blank else [self._entries(overlay, band, shaded) for overlay in OVERLAYS],
        )
        self.legend_lines = lines = max([least_lines, *(len(lines_of(key, area.width)) for key in keys)])
        self.key = Box(area.x, area.bottom - lines * LINE, area.width, lines * LINE)
        self.band = Box(area.x, self.key.y - threads.HEIGHT - 2, area.width, threads.HEIGHT) if band else None
        self.body = area._replace(height=(self.band.y - 14 if self.band else self.key.y - 10) - area.y)

    def rest_of_legend(self, overlay: Overlay) -> list[Entry]:
        return [] if self.blank else legend.parted(self.cells, overlay, bool(self.band), False)[1]

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.cells, self.body)

    @cached_property
    def close_up(self) -> CloseUp:
        return CloseUp(self.cells, self.body, self.buttons)

    @property
    def best_view(self) -> View:
        """The tree, if its numbers can be read. Rows and columns need the close-up."""
        return (
            "tree"
            if self.blank or (not works_in_rows(self.cells) and self.tree.shows_numbers)
            else "close-up"
        )

    def scene(
        self, step: int, view: View | None = None, overlay: Overlay = "values", closing: bool = False
    ) -> Scene:
        """A `closing` scene is the last of an export. Its band shows an answer of several values."""
        scene = Scene()
        if self.blank:
            message = "This block moved no values, so there is nothing to draw."
            scene.write(Label(self.area.centre, self.area.middle, message, 15, "muted"))
            return scene
        is_tree = (view or self.best_view) == "tree"
        (self.tree if is_tree else self.close_up).draw(scene, step, overlay)
        report = self.cells.report
        answered = closing and overlay == "values" and vector.is_vector(report)
        if (band := self.band) and answered:
            scene.path("rule", line(band.x, band.y - 7, band.right, band.y - 7))
            vector.draw_vector(
                scene, report, band._replace(y=band.y - 6), between_margins(self.cells, band).x - band.x
            )
        elif band:
            scene.include(
                self.parts,
                (step, overlay),
                lambda part: threads.draw_band(part, self.cells, step, overlay, band),
            )
        key = self._entries(overlay, bool(band) and not answered, not is_tree and self.close_up.shaded)
        scene.include(self.parts, tuple(key), lambda part: draw_legend(part, key, self.key))
        return scene
