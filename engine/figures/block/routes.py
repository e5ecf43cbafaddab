"""The arrows of one step of a tree: from which cell to which, and the values that travel along them."""

from collections.abc import Iterator
from typing import Literal

from ..canvas.drawing import Box
from ..canvas.scene import Flight, Scene
from .cells import Overlay
from .links import CellLink
from .placement import MOST_ARROWS, Placement

Tense = Literal["past", "now", "future"]
MOST_IN_A_FAN = 4
"""A value that goes to more cells than this takes a bus, which hides less."""


class Routes:
    def __init__(self, page: Placement, step: int) -> None:
        self.page, self.step, self.done = page, step, page.cells.story.steps[step]
        links, cut = page.cells.links[step].sample(
            MOST_ARROWS if page.size else 64 if page.columns <= 64 else 32
        )
        self.ends: dict[CellLink, tuple[Box, Box]] = {}
        targets: dict[int, Box] = {}
        for link in links:
            start, end = page.outline(link.source, step - 1, link.layer), page.outline(link.target, step)
            if end:
                targets[link.target] = end
            if start and end:
                self.ends[link] = start, end
            elif link.ink != "lost":
                cut.add(link.target)
        cut.update(self.done.partial.tolist())
        self.incomplete = [*dict.fromkeys(end for target, end in targets.items() if target in cut)]

    def draw(self, scene: Scene, tense: Tense) -> None:
        page, now = self.page, tense == "now"
        arrows = {
            link: (*ends, f"{link.ink if now else tense}-arrow")
            for link, ends in self.ends.items()
            if now or (link.ink != "lost" and not (link.layer and tense == "future"))
        }
        fan = [link for link in arrows if link[:2] == (self.done.broadcast, 0)]
        if len(fan) > MOST_IN_A_FAN and (origin := page.box(self.done.broadcast, self.step - 1)):
            _, ends, inks = zip(*map(arrows.pop, fan), strict=True)
            scene.bus(origin, ends, min(page.gap * 0.55, 14), inks[0])
        queues = [each for row, each in page.queues.items() if page.rows[row].time == self.step]
        scene.arrows([*dict.fromkeys(arrows.values())], heads=now and not queues)
        for each in queues:
            each.draw_stems(scene, f"{'picks' if now else tense}-arrow", now)
        if now:
            scene.more_into(self.incomplete)

    def flights(self, overlay: Overlay) -> Iterator[Flight]:
        page, cells = self.page, self.page.cells
        for source, layer, target, ink in self.ends:
            above, end = page.row_at(source, self.step - 1, layer), page.box(target, self.step)
            if above is not None and end and ink != "lost" and cells.flies(source, target):
                start, size = page.patches[above].box(source), page.sizes[above]
                look = cells.before(self.step, overlay, layer)
                text = cells.text(look, source, start.width, size) if 0 < size < start.height else ""
                yield Flight(start, end, look.in_flight(source, ink), text, size)
