"""All the steps of a block that works in rows and columns: its grid once for each step, as in a comic."""

import math

from ..block.cells import BlockCells, Overlay, step_title, strip_titles
from ..block.maps import BETWEEN, fitted_panel, grid_columns, works_in_rows, write_headings
from ..canvas.drawing import Box
from ..canvas.scene import Scene

MOST_FRAMES = 18


class Grids:
    def __init__(self, cells: BlockCells) -> None:
        self.cells = cells
        inputs = [strip for strip in cells.story.strips if strip.role == "input"]
        self.frames = [(-1, strip) for strip in inputs] + [
            (step, strip) for step, links in enumerate(cells.links) for strip in cells.strips_at(links.target)
        ]

    @property
    def suits(self) -> bool:
        has_grid = any(grid_columns(strip) for _, strip in self.frames)
        return has_grid and works_in_rows(self.cells) and len(self.frames) <= MOST_FRAMES

    def draw(self, scene: Scene, area: Box, overlay: Overlay) -> None:
        grids = [strip for _, strip in self.frames if grid_columns(strip)]
        tallest = max(grids, key=lambda strip: (strip.role != "input", grid_columns(strip)))
        columns = grid_columns(tallest)
        rows = len(tallest.indices) / columns

        def frame(across: int) -> Box:
            down = math.ceil(len(self.frames) / across)
            return area._replace(width=(area.width + BETWEEN) / across, height=area.height / down)

        def cell_size(across: int) -> float:
            return min((frame(across).width - 50) / columns / 1.4, (frame(across).height - 36) / rows)

        across = max(range(1, len(self.frames) + 1), key=cell_size)
        x, y, width, height = frame(across)
        for place, (step, strip) in enumerate(self.frames):
            box = Box(x + place % across * width, y + place // across * height, width - BETWEEN, height - 6)
            panel, titles = fitted_panel(self.cells, strip, box), strip_titles(strip)
            if step < 0:
                self.cells.paint(scene, panel.patch, self.cells.resting(-1), panel.size, is_map=True)
            else:
                look, title = self.cells.after(step, overlay, reads=True), step_title(self.cells.story, step)
                self.cells.paint(scene, panel.patch, look, panel.size, self.cells.faults(step), is_map=True)
                titles = (
                    f"{title} · {titles[-1]}",
                    title,
                    title.removeprefix("Step "),
                    title.partition(",")[0],
                )
            write_headings(panel, scene, titles)
