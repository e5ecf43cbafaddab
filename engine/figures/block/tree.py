"""The tree: a row a step, with arrows from the cells read to the cell written."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from ...analysis.story import Strip
from ...core.text import counted
from ...core.trace.data import Trace
from ..canvas.drawing import NARROW, Box, Label, line, text_width
from ..canvas.scene import Parts, Patch, Scene
from .cells import BlockCells, Look, Overlay
from .phases import RIBBON, draw_bracket, draw_ribbon
from .placement import INDICES, Placement
from .routes import Routes, Tense
from .row_names import RULER, member_name, row_name, ruler
from .rows import LARGEST_TYPE, Row, has_queues, pages


class Tree:
    def __init__(self, cells: BlockCells, area: Box) -> None:
        self.story, self.area = cells.story, area
        paged = pages(cells, area.height - RULER)
        self.has_ribbon = len(paged) > 1 and bool(cells.story.phases)
        if self.has_ribbon:
            area = area._replace(y=area.y + RIBBON, height=area.height - RIBBON)
            paged = pages(cells, area.height - RULER)
        first = TreePage(cells, paged[0], area)
        # In larger type, the numbers that earlier steps used up would no longer fit.
        self.pages = [first, *(TreePage(cells, rows, area, first.size or LARGEST_TYPE) for rows in paged[1:])]

    @property
    def shows_numbers(self) -> bool:
        return all(page.shows_numbers for page in self.pages)

    def draw(self, scene: Scene, step: int, overlay: Overlay) -> None:
        next(page for page in self.pages if step in page.steps).draw(scene, step, overlay)
        if self.has_ribbon:
            draw_ribbon(scene, self.story, step, self.area)


class TreePage(Placement):
    """As many steps as fit the height at once: for most kernels, all of them."""

    def __init__(self, cells: BlockCells, rows: list[Row], area: Box, largest: float = LARGEST_TYPE) -> None:
        super().__init__(cells, rows, area, largest)
        self.steps = sorted({row.time for row in rows if row.written})
        self.parts: Parts = {}
        self._routes = cache(partial(Routes, self))

    def draw(self, scene: Scene, step: int | None, overlay: Overlay) -> None:
        """The steps up to `step`, with the later ones as outlines. None draws them all in full."""
        for index, row in enumerate(self.rows):
            # A row looks the same at all steps that lie two or more away from its own.
            near = None if step is None else min(max(step, row.time - 1), row.time + 2)
            seen = overlay if near is None or near >= row.time else "values"
            scene.include(self.parts, ("row", index, near, seen), partial(self._draw_row, index, near, seen))
        for index in self.steps:
            tense: Tense = "now" if step is None or step == index else "past" if index < step else "future"
            scene.include(self.parts, (index, tense), partial(self._draw_step, index, tense))
        if step is not None:
            scene.flights += self._routes(step).flights(overlay)
        scene.include(self.parts, "rulers", self._write_rulers)
        self._draw_phases(scene, step)

    def _draw_row(self, index: int, step: int | None, overlay: Overlay, scene: Scene) -> None:
        row, patch = self.rows[index], self.patches[index]
        ahead = step is not None and row.time > step - (not row.written)
        if row.layer and ahead:
            return
        if row.layer:
            self._draw_layer(scene, row, patch, self.sizes[index], overlay)
        elif ahead:
            self._draw_outline(scene, row, patch)
        else:
            look = self._look(row, step, overlay)
            self.cells.paint(scene, patch, look, self.sizes[index], self._faults(row, step))
            self._write_outcome(scene, row, patch)
            if index in self.queues:
                self.queues[index].draw(scene, row.time, step in (None, row.time))
        self._write_name(scene, index, step)

    def _draw_layer(self, scene: Scene, row: Row, patch: Patch, size: float, overlay: Overlay) -> None:
        look, odd = self.cells.before(row.time + 1, overlay, row.layer), self.cells.links[row.time + 1].layers
        boxes = {slot: patch.box(slot) for slot in sorted(odd[row.layer - 1]) if slot in patch.slots}
        for top in dict.fromkeys(box.y for box in boxes.values()):
            slots, lefts, widths = zip(
                *((s, b.x, b.width) for s, b in boxes.items() if b.y == top), strict=True
            )
            self.cells.paint(scene, Patch(slots, lefts, widths, top, patch.height), look, size)

    def _draw_step(self, index: int, tense: Tense, scene: Scene) -> None:
        self._routes(index).draw(scene, tense)
        if tense != "future":
            self._draw_barrier(scene, index, tense)

    def _look(self, row: Row, step: int | None, overlay: Overlay) -> Look:
        cells = self.cells
        if step is not None and row.time == step - 1:
            return cells.before(step, overlay)
        if row.written and (step is None or row.time == step or overlay != "values"):
            look = cells.after(row.time, overlay)
        else:
            look = cells.resting(row.time)
        if step is not None and row.time < step:
            return replace(look, inks=np.where(look.inks == "needed", "was-needed", look.inks))
        if step is None and overlay == "values" and row.time + 1 in self.steps and not has_queues(cells, row):
            following = cells.before(row.time + 1, overlay).inks
            goes_on = (look.inks == "written") & (
                (following == "read") | np.isin(np.arange(len(following)), cells.links[row.time + 1].target)
            )
            read = np.isin(following, ("read", "partner", "picks", "lost")) & ~goes_on
            return replace(look, inks=np.where(read, following, look.inks))
        return look

    def _faults(self, row: Row, step: int | None) -> list[int]:
        """A finding's cell is ringed in its step's row or, if the step only reads it, in the row above."""
        cells, following = self.cells, row.time + 1
        slots = [s for s in cells.faults(row.time) if row.written and not cells.only_read(row.time, s)]
        if following in self.steps and (step is None or following <= step):
            slots += [s for s in cells.faults(following) if cells.only_read(following, s)]
        return slots

    def _draw_outline(self, scene: Scene, row: Row, patch: Patch) -> None:
        wanted = np.zeros(len(self.cells.indices), bool)
        if row.written:
            wanted[self.cells.links[row.time].target] = True
        scene.paint(patch, np.where(wanted[patch.index], "future", "blank").tolist())

    def _draw_barrier(self, scene: Scene, step: int, tense: Tense) -> None:
        if barrier := self.cells.story.steps[step].barrier:
            y = max(self.foot(i) for i, row in enumerate(self.rows) if row.written and row.time == step)
            y += min(4, self.gap / 4)
            ink = "barrier" if barrier == "block" else "warp-barrier"
            if tense == "past":
                ink = f"past-{ink}"
            scene.path(ink, line(self.room.x - 4, y, self.room.x + self.widths.sum(), y))

    def _write_name(self, scene: Scene, index: int, step: int | None) -> None:
        row, bounds = self.rows[index], self.patches[index].bounds
        members = 1 if row.layer else len(self.cells.bundle(row.strip))
        if members > 1:
            scene.write(member_name(row.strip, bounds, self.area.right))
        if row.joined and not row.layer:
            return
        layered = any(other.layer and other.time == row.time for other in self.rows)
        left, tall = self.area.x + 6 * bool(self.phases), bounds.height * members
        room = Box(left, bounds.y, self.room.x - 9 - left, tall)
        spare = 0 if layered else min(self.gap, RULER) if not index else self.gap
        room = room._replace(y=room.y - spare / 2, height=tall + spare)
        scene.write(*row_name(self.cells, row, step, room, self.area.width >= NARROW))

    def _write_rulers(self, scene: Scene) -> None:
        """Above the first row, or two if the first is a lone cell, and under each row of bins."""
        places = {0: self.patches[0].top - 7, **{i: self.foot(i) - INDICES / 2 for i in self.queues}}
        if (
            len(self.patches[0].slots) == 1
            and self.rows[1:]
            and not (self.rows[1].written or self.rows[1].joined)
        ):
            places[1] = self.patches[1].top - 7
        for index, y in places.items():
            scene.write(*ruler(self.rows[index].strip, self.patches[index], y, self.area.right))

    def _draw_phases(self, scene: Scene, step: int | None) -> None:
        for first, (name, last) in self.phases.items():
            top = (self.foot(first - 1) + self.gap if first else self.room.y) - min(self.gap, RULER) / 2
            beside = Box(self.area.x, top, self.room.x - self.area.x, self.foot(last) - top)
            current = step is None or any(
                row.written and row.time == step for row in self.rows[first : last + 1]
            )
            draw_bracket(scene, name, beside, current)

    def _write_outcome(self, scene: Scene, row: Row, patch: Patch) -> None:
        """Beside the last output: whether that is the answer, or there is more to do."""
        trace, box = self.cells.report.trace, patch.bounds
        if row is not self.rows[-1] or row.strip.role != "output" or not trace.passes:
            return
        text = _outcome(trace, row.strip, self.cells.story.steps[row.time].kind == "atomic")
        width, named = text_width(text, 12) + 10, (text_width(row.strip.name, 10) + 4) * row.joined
        if width + named <= self.room.right - box.right:
            scene.write(Label(box.right + named + 10, box.middle, text, 12, "muted", "start"))
        elif width <= box.x - self.room.x:
            scene.write(Label(box.x - 10, box.middle, text, 12, "muted", "end"))


def _outcome(trace: Trace, strip: Strip, atomic: bool) -> str:
    """What the last cells that a block writes are to the whole run; nothing where that is not known."""
    own, later = trace.passes[trace.shown.launch], trace.passes[trace.shown.launch + 1 :]
    blocks = counted(own.blocks, "block")
    if later:
        combined = own.outputs == own.blocks and all(each.carry is None for each in later)
        return f"one result from each of {blocks}, for the next pass" if combined else "for a later pass"
    if trace.answer and strip.array not in {place.buffer for place in trace.answer}:
        return ""
    if own.blocks == 1:
        return "the kernel's output"
    return f"{'the output so far' if atomic else 'the output of this block'}; there are {blocks}"
