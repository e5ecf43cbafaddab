"""Sheets: a picture with its title, settings, legend and origin, ready to leave the page.

A sheet is laid out in the player's pixels and is magnified as a whole, so a narrower one has larger type.
Two runs share a sheet side by side.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...analysis.report import Report
from ..block.cells import Overlay
from ..block.step_scenes import StepScenes, View
from ..canvas.drawing import Box
from ..canvas.listing import Listing
from ..canvas.scene import Scene
from ..summary import overview
from .all_steps import GAP, AllSteps
from .sheet import MARGIN, caption_height, draw_caption, draw_header, header_height

LEAST_PICTURE = 330
PAPER_PICTURE = 430
"""A picture's height where the sheet may be as tall as it likes."""
STRETCHES = (1, 1.125, 1.25)
"""A sheet is widened by these, if that makes room for the numbers in its cells."""
SOURCE_SHARE = 0.38
"""The source's share of a slide's width."""


class Sheet(NamedTuple):
    scene: Scene
    area: Box


@dataclass(frozen=True)
class Design:
    wide: bool = True
    """16:9, for a screen. Otherwise for paper, and as tall as it needs to be."""
    source: bool = False
    overlay: Overlay = "values"
    view: View | None = None


@dataclass(frozen=True)
class _Column:
    """Where one run's parts go on a sheet."""

    report: Report
    title: str
    head: Box
    caption: Box
    picture: Box
    listing: Listing | None
    source: Box

    def draw_surround(self, scene: Scene, lit: set[int]) -> None:
        draw_header(scene, self.report, self.head, self.title, self.head.height)
        if self.listing:
            self.listing.draw(scene, lit, self.source)


class Reel:
    """A sheet for each step. Cells keep their places from one to the next."""

    def __init__(self, reports: Sequence[Report], titles: Sequence[str], design: Design) -> None:
        self.design = design
        for stretch in (*STRETCHES[:2], 1) if design.source and design.view != "close-up" else (1,):
            self.area, self.columns = _arrange(reports, titles, design, True, stretch=stretch)
            lines = max(StepScenes(column.report, column.picture).legend_lines for column in self.columns)
            self.layouts = [StepScenes(column.report, column.picture, lines) for column in self.columns]
            if trees := all(scenes.best_view == "tree" for scenes in self.layouts):
                break
        self.view: View = design.view or ("tree" if trees else "close-up")

    def scene(self, step: int) -> Scene:
        """A run that is shorter than its partner rests on its last step."""
        scene = Scene()
        for column, scenes in zip(self.columns, self.layouts, strict=True):
            steps = column.report.story.steps
            own = max(min(step, len(steps) - 1), 0)
            picture = scenes.scene(own, self.view, self.design.overlay, closing=own == len(steps) - 1)
            column.draw_surround(scene, {steps[own].line} if steps else set())
            draw_caption(scene, column.report, own, column.caption)
            scene.pieces += picture.pieces
            scene.flights += picture.flights if own == step else []
        return scene


def step_sheet(reports: Sequence[Report], titles: Sequence[str], design: Design, step: int) -> Sheet:
    reel = Reel(reports, titles, design)
    return Sheet(reel.scene(step), reel.area)


def all_steps_sheet(reports: Sequence[Report], titles: Sequence[str], design: Design) -> Sheet:
    """The sheet grows to hold every row."""
    trees = [AllSteps(report, design.overlay) for report in reports]
    least = max(tree.least_height(design.wide) for tree in trees)
    layouts = [_arrange(reports, titles, design, False, least, stretch) for stretch in STRETCHES]
    area, columns = next(
        (
            (area, columns)
            for area, columns in layouts
            if all(tree.shows_numbers(column.picture) for tree, column in zip(trees, columns, strict=True))
        ),
        layouts[0],
    )
    scene = Scene()
    for tree, column in zip(trees, columns, strict=True):
        column.draw_surround(scene, {step.line for step in column.report.story.steps})
        tree.draw(scene, column.picture)
    return Sheet(scene, area)


def overview_sheet(reports: Sequence[Report], titles: Sequence[str], design: Design) -> Sheet:
    """Every pass and its blocks; two runs go one above the other."""
    scene, inside = (
        Scene(),
        Box(MARGIN, MARGIN, (1120 if design.wide and len(reports) > 1 else 800) - 2 * MARGIN, 0),
    )
    for report, title in zip(reports, titles, strict=True):
        top = inside.y + draw_header(scene, report, inside, title) + GAP
        whole = overview.draw(report, inside._replace(y=top))
        scene.pieces += whole.scene.pieces
        inside = inside._replace(y=whole.area.bottom + MARGIN)
    area = Box(0, 0, inside.right + MARGIN, inside.y)
    if not design.wide:
        return Sheet(scene, area)
    width = max(area.width, area.height * 16 / 9)
    return Sheet(scene, Box(area.centre - width / 2, area.middle - width * 9 / 32, width, width * 9 / 16))


def _arrange(
    reports: Sequence[Report],
    titles: Sequence[str],
    design: Design,
    captions: bool,
    least: float = 0,
    stretch: float = 1,
) -> tuple[Box, list[_Column]]:
    """The sheet's size and its columns, for pictures at least `least` tall."""
    paired = len(reports) > 1
    beside = design.source and design.wide and not paired
    width = stretch * (1280 if paired else 1024 if beside else 928 if design.wide else 800)
    least = least or (LEAST_PICTURE if design.wide else PAPER_PICTURE)
    while True:
        room = width / len(reports) - 2 * MARGIN
        header = max(header_height(r, room, title) for r, title in zip(reports, titles, strict=True))
        caption = max(caption_height(report, room) for report in reports) if captions else 6
        side = round(room * SOURCE_SHARE) if beside else 0
        listings = [Listing(report, side or room) if design.source else None for report in reports]
        under = max(
            (each.height(9 if design.wide else 48) for each in listings if each and not side), default=0
        )
        around = 2 * MARGIN + header + caption + (under and under + GAP)
        # A slide keeps its shape by shrinking what is on it, but only so far.
        if not design.wide or around + least <= width * 9 / 16 or width >= 1600:
            break
        width += 32
    area = Box(0, 0, width, max(round(around + least), width * 9 / 16 * design.wide))
    columns = []
    for place, (report, title, listing) in enumerate(zip(reports, titles, listings, strict=True)):
        head = Box(MARGIN + place * width / len(reports), MARGIN, room, header)
        words = head._replace(y=head.bottom, height=caption)
        picture = Box(head.x, words.bottom, room - (side and side + GAP), area.height - around)
        source = Box(head.x, picture.bottom + GAP, room, under)
        if side:
            source = picture._replace(x=picture.right + GAP, width=side)
        columns.append(_Column(report, title, head, words, picture, listing, source))
    return area, columns
