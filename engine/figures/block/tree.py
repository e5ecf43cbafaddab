"""The tree: a row a step, with arrows from the cells read to the cell written."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from ...analysis.story import Strip
from ...core.text import counted
from ..canvas.drawing import NARROW, Box, Label, first_fitting, line, shortened, text_width
from ..canvas.scene import PADDING, Flight, Parts, Patch, Scene
from .cells import Cells, Look, Overlay, step_name, strip_titles
from .rows import Row, column_count, column_widths, pages

RULER = 15
LEAST_PITCH = 21
LAYER_GAP = 2
MOST_ARROWS = 96


def gutter(area: Box) -> float:
    """The room for the names of rows."""
    return 60 if area.width < NARROW else 84


class Tree:
    def __init__(self, cells: Cells, area: Box) -> None:
        most_rows = max(4, int((area.height - RULER) // LEAST_PITCH))
        self.pages = [Page(cells, rows, area) for rows in pages(cells, most_rows)]

    @property
    def shows_numbers(self) -> bool:
        return all(page.size for page in self.pages)

    def draw(self, scene: Scene, step: int, overlay: Overlay) -> None:
        next(page for page in self.pages if step in page.steps).draw(scene, step, overlay)


class Page:
    """As many steps as fit the height at once: for most kernels, all of them."""

    def __init__(self, cells: Cells, rows: list[Row], area: Box) -> None:
        self.cells, self.rows, self.area = cells, rows, area
        self.steps = sorted({row.time for row in rows if row.written})
        self.room = Box(area.x + gutter(area), area.y + RULER, area.width - gutter(area), area.height - RULER)
        self.columns = column_count(cells, rows)
        tall = [2 if self._wraps(row) else 1 for row in rows]
        layers = sum(row.layer > 0 for row in rows)
        gaps, free = len(rows) - 1 - layers, self.room.height - LAYER_GAP * layers
        unit = free / (sum(tall) + (0.8 if layers else 1.15) * gaps)
        height = min(max(unit, min(13, free / sum(tall) * 0.65)), 38)
        self.gap = min((free - height * sum(tall)) / max(gaps, 1), 76 if len(rows) > 3 else 130)
        self.widths, self.size = column_widths(cells, rows, self.room.width, height * 0.45 + 4.5)
        if height < self.size + 1.5:
            self.size = 0
        self.parts: Parts = {}
        self.patches: list[Patch] = []
        self.sizes: list[float] = []
        self.placed: dict[tuple[Strip, int, int], int] = {}
        top = self.room.y
        for row, lines in zip(rows, tall, strict=True):
            top -= (self.gap - LAYER_GAP) * bool(row.layer)  # close under the cells that it stands in for
            self._place(row, top, height * lines)
            top += height * lines + self.gap

    def _wraps(self, row: Row) -> bool:
        return len(row.strip.indices) > self.columns and self.room.width / self.columns >= 10

    def _place(self, row: Row, top: float, height: float) -> None:
        slots, room, size = row.strip.slots, self.room, self.size
        if len(slots) <= 32 and (row.strip.role == "output" or (not size and len(slots) < self.columns)):
            # A short strip need not share the narrow columns of a long one.
            size = min(self.size or 12, height - 2)
            need = self.cells.needs(row.time, slots, row.layer).max() * size + PADDING
            width = min(max(need + 12, self.widths[0], 34) * len(slots), room.width)
            size = size if need * len(slots) <= width else 0
            left = self._under_sources(row) - width / 2 if row.strip.role == "output" else room.x
            left = min(max(left, room.x), room.right - width)
            patch = Patch.even(slots, Box(left, top, width, height), len(slots))
        elif len(slots) > self.columns and not self._wraps(row):
            patch = Patch.even(slots, Box(room.x, top, room.width, height), len(slots))
        else:
            lefts = room.x + np.cumsum(self.widths) - self.widths
            lines = math.ceil(len(slots) / self.columns)
            patch = Patch(slots, tuple(lefts.tolist()), tuple(self.widths.tolist()), top, height / lines)
        self.placed[row.strip, row.time, row.layer] = len(self.patches)
        self.patches.append(patch)
        self.sizes.append(size)

    def _under_sources(self, row: Row) -> float:
        links = self.cells.links[row.time].sample(MOST_ARROWS)[0] if row.written else []
        boxes = [self._box(link.source, row.time - 1) for link in links]
        centres = [box.centre for box in boxes if box]
        return sum(centres) / len(centres) if centres else self.room.x

    def _row_at(self, slot: int, time: int, layer: int = 0) -> int | None:
        return self.placed.get((self.cells.strip(slot), time, layer))

    def _box(self, slot: int, time: int) -> Box | None:
        index = self._row_at(slot, time)
        return None if index is None else self.patches[index].box(slot)

    def draw(self, scene: Scene, step: int | None, overlay: Overlay) -> None:
        """The steps up to `step`, with the later ones as outlines. None draws them all in full."""
        for index, row in enumerate(self.rows):
            # A row looks the same at all steps that lie two or more away from its own.
            near = None if step is None else min(max(step, row.time - 1), row.time + 2)
            seen = overlay if near is None or near >= row.time else "values"
            scene.include(self.parts, ("row", index, near, seen), partial(self._draw_row, index, near, seen))
        for index in self.steps:
            near = None if step is None else min(max(step, index - 1), index + 1)
            seen = overlay if near == index else "values"
            scene.include(self.parts, (index, near, seen), partial(self._draw_step, index, near, seen))
        scene.include(self.parts, "ruler", self._write_ruler)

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
        self._write_name(scene, row, patch, step)

    def _draw_layer(self, scene: Scene, row: Row, patch: Patch, size: float, overlay: Overlay) -> None:
        look, odd = self.cells.before(row.time + 1, overlay, row.layer), self.cells.links[row.time + 1].layers
        boxes = {slot: patch.box(slot) for slot in sorted(odd[row.layer - 1]) if slot in patch.slots}
        for top in dict.fromkeys(box.y for box in boxes.values()):
            slots, lefts, widths = zip(
                *((s, b.x, b.width) for s, b in boxes.items() if b.y == top), strict=True
            )
            self.cells.paint(scene, Patch(slots, lefts, widths, top, patch.height), look, size)

    def _draw_step(self, index: int, step: int | None, overlay: Overlay, scene: Scene) -> None:
        self._draw_arrows(scene, index, step, overlay)
        if step is None or index <= step:
            self._draw_barrier(scene, index, "" if index == step else "past-")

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
        if step is None and overlay == "values" and row.time + 1 in self.steps:
            following = cells.before(row.time + 1, overlay).inks
            read = np.isin(following, ("partner", "lost")) | (
                (following == "read") & (look.inks != "written")
            )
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

    def _draw_arrows(self, scene: Scene, index: int, step: int | None, overlay: Overlay) -> None:
        now, most = step in (None, index), MOST_ARROWS if self.size else 64 if self.columns <= 64 else 32
        links, cut = self.cells.links[index].sample(most)
        quiet, arrows, ends = "past-arrow" if step is not None and index < step else "future-arrow", [], {}
        for source, layer, target, ink in links:
            above, end = self._row_at(source, index - 1, layer), self._box(target, index)
            if end is not None:
                ends[target] = end
            if above is None or end is None:
                cut.update([target] * (ink != "lost"))
            elif now or (ink != "lost" and not (layer and quiet == "future-arrow")):
                start, size = self.patches[above].box(source), self.sizes[above]
                arrows.append((start, end, f"{ink}-arrow" if now else quiet))
                if step == index and ink != "lost":
                    look = self.cells.before(index, overlay, layer)
                    text = self.cells.text(look, source, start.width, size) if 0 < size < start.height else ""
                    scene.flights.append(Flight(start, end, look.inks[source], text, size))
        scene.arrows(arrows, heads=now)
        if now:
            cut.update(self.cells.story.steps[index].partial.tolist())
            scene.more_into([end for target, end in ends.items() if target in cut])

    def _draw_barrier(self, scene: Scene, step: int, tense: str) -> None:
        if barrier := self.cells.story.steps[step].barrier:
            rows = zip(self.rows, self.patches, strict=True)
            y = max(p.bounds.bottom for row, p in rows if row.written and row.time == step)
            y += min(4, self.gap / 4)
            ink = tense + ("barrier" if barrier == "block" else "warp-barrier")
            scene.path(ink, line(self.room.x - 4, y, self.room.x + self.widths.sum(), y))

    def _write_name(self, scene: Scene, row: Row, patch: Patch, step: int | None) -> None:
        x, y, room = self.room.x - 9, patch.bounds.middle, gutter(self.area) - 9
        place = first_fitting(room, 10.5, strip_titles(row.strip)[-1])
        if row.written:
            done = self.cells.story.steps[row.time]
            name = step_name(done)
        elif row.layer:
            kinds = {read.kind for read in self.cells.links[row.time + 1].layers[row.layer - 1].values()}
            name, place = "stale read" if kinds == {"stale"} else "as read", ""
        else:
            name, place = strip_titles(row.strip)[-1], f"{row.strip.space} memory"
            place = "" if row.strip.space == "register" else first_fitting(room, 10.5, place, row.strip.space)
        now = row.written and step in (None, row.time)
        colour = "text" if now else "on-spent" if step is not None and row.time > step else "muted"
        layered = any(other.layer and other.time == row.time for other in self.rows)
        pitch = patch.bounds.height + (LAYER_GAP if layered else self.gap)
        two_lines = place and pitch >= 31
        size = 12.5 if self.area.width >= NARROW else 10
        name = shortened(name, room, size, "bold") if pitch >= 13 else ""
        colour = "fault" if name == "stale read" else colour
        scene.write(
            Label(x, y - (6 if two_lines else 0), name, size, colour, "end", "bold" if now else "plain"),
            Label(x, y + 7, place if two_lines else "", 10.5, "on-spent", "end"),
        )

    def _write_ruler(self, scene: Scene) -> None:
        patch, indices = self.patches[0], self.rows[0].strip.indices[: len(self.patches[0].lefts)]
        widest = max(text_width(str(index), 10) for index in (indices.min(), indices.max()))
        every = 2 ** max(0, math.ceil(math.log2((widest + 5) / min(patch.widths))))
        ticks = [(patch.at(i).centre, str(indices[i])) for i in range(0, len(indices), every)]
        fits = [(x, text) for x, text in ticks if x + widest / 2 <= self.area.right]
        scene.write(*(Label(x, patch.top - 7, text, 10, "on-spent") for x, text in fits))

    def _write_outcome(self, scene: Scene, row: Row, patch: Patch) -> None:
        """Beside the last output: whether that is the answer, or there is more to do."""
        trace, box = self.cells.report.trace, patch.bounds
        if row is not self.rows[-1] or row.strip.role != "output" or not trace.passes:
            return
        launch = trace.shown.launch
        blocks = trace.passes[launch].blocks
        if launch + 1 < len(trace.passes):
            text = f"this block's result, one of {blocks:,}: the next pass combines them"
        elif blocks > 1:
            text = f"the output after this block's turn; there are {counted(blocks, 'block')}"
        else:
            text = "the kernel's output"
        width = text_width(text, 12) + 10
        if width <= self.room.right - box.right:
            scene.write(Label(box.right + 10, box.middle, text, 12, "muted", "start"))
        elif width <= box.x - self.room.x:
            scene.write(Label(box.x - 10, box.middle, text, 12, "muted", "end"))
