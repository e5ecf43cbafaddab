"""A 16:9 PowerPoint deck: a step a slide, in type that can be read from the back of a room.

Lengths are in points.
"""

import io
import re
from collections.abc import Callable, Sequence
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from ..analysis.report import Report
from ..figures.block import threads
from ..figures.block.step_scenes import StepScenes, View
from ..figures.canvas.drawing import Box, Drawing, text_width
from ..figures.canvas.listing import Listing
from ..figures.canvas.palette import PALETTES, Theme
from ..figures.canvas.scene import SMALLEST_TYPE
from ..figures.sheets import sheet
from ..figures.sheets.still import Design
from ..figures.summary.vector import is_vector
from .slide_shapes import TYPEFACES, ShapeGroup
from .svg import writable

SLIDE = Box(0, 0, 960, 540)
INSIDE = Box(24, 12, 912, 520)
SMALL = 14
"""The smallest type on a slide."""
ZOOMS = (2.0, 1.8, 1.6, 1.5, SMALL / SMALLEST_TYPE)
"""The scales to try, in points per pixel of the picture."""
LEAST_PICTURE = 225
ARROW_ROOM = 14
"""The least height of a picture, and the least gap between its rows, in the picture's pixels."""
LEADING = 1.2
SOURCE_ROWS = 3
TITLE_ONLY = 5
"""The index of the layout with only a title, in python-pptx's template."""


def deck(
    reports: Sequence[Report],
    titles: Sequence[str],
    design: Design,
    only: int | None,
    theme: Theme,
    progress: Callable[[float, str], object],
) -> bytes:
    """The .pptx file. A second run's slides follow the first's. `only` picks a single step."""
    presentation = _blank(sheet.joint_title(titles))
    for place, (report, title) in enumerate(zip(reports, titles, strict=True)):
        slides, count = _RunSlides(report, title, design, theme), max(len(report.story.steps), 1)
        for step in range(count) if only is None else [min(only, count - 1)]:
            progress((place + step / count) / len(reports), f"Making the slide of step {step}")
            slides.add(presentation, step)
    _list_notes_master(presentation)
    file = io.BytesIO()
    presentation.save(file)
    return file.getvalue()


def _blank(title: str) -> Any:
    presentation = Presentation()
    stretch = Pt(SLIDE.width) / (presentation.slide_width or 1)
    presentation.slide_width, presentation.slide_height = Pt(SLIDE.width), Pt(SLIDE.height)
    # The template is 4:3. Its layouts are widened too, for the slides that the teacher adds.
    presentation.element.sldSz.attrib.pop("type", None)
    for layout in (presentation.slide_master, *presentation.slide_layouts):
        for name, tag in (("x", "off"), ("cx", "ext")):
            for element in layout.element.xpath(f".//p:sp//a:xfrm/a:{tag}"):
                element.set(name, str(round(int(element.get(name)) * stretch)))
    facts = presentation.core_properties
    facts.title, facts.author, facts.last_modified_by = writable(title)[:255], "Reduction Lab", ""
    facts.comments = ""
    return presentation


def _list_notes_master(presentation: Any) -> None:
    """List the notes master in the presentation. python-pptx does not, and stricter readers need it."""
    link = presentation.part.relate_to(presentation.notes_master.part, RELATIONSHIP_TYPE.NOTES_MASTER)
    masters = f'<p:notesMasterIdLst {nsdecls("p", "r")}><p:notesMasterId r:id="{link}"/></p:notesMasterIdLst>'
    presentation.element.sldMasterIdLst.addnext(parse_xml(masters))


class _RunSlides:
    """The places of everything are worked out once for a run, so that nothing moves between its slides."""

    def __init__(self, report: Report, title: str, design: Design, theme: Theme) -> None:
        self.report, self.title, self.design, self.theme = report, title, design, theme
        steps = range(max(len(report.story.steps), 1))
        self.last = steps[-1]
        origin = min(text_width(report.trace.origin.label, SMALL, "bold") + 16, 260)
        headings = [self._heading(step) for step in steps]
        self.heading, self.heading_type = _fit(
            headings, INSIDE._replace(width=INSIDE.width - origin), (28, 24, 20), 1, "bold"
        )
        self.origin, _ = _fit(
            [report.trace.origin.label], Box(self.heading.right, INSIDE.y, origin, 0), (SMALL,), 1, "bold"
        )
        tall = max(self.heading.height, self.origin.height)
        self.heading, self.origin = self.heading._replace(height=tall), self.origin._replace(height=tall)
        captions = ["".join(self._caption(step)) for step in steps]
        self.caption, self.caption_type = _fit(
            captions, INSIDE._replace(y=self.heading.bottom + 2), (20, 18, 16), 2
        )
        foot, _ = _fit(["".join(self._foot())], INSIDE, (SMALL,), 2)
        self.foot = foot._replace(y=INSIDE.bottom - foot.height)
        self.listing = Listing(report, INSIDE.width, SMALL, 16) if design.source else None
        under = self.listing.height(SOURCE_ROWS) if self.listing else 0
        gap = 4 if under else 0
        self.source = INSIDE._replace(y=self.foot.y - under - gap, height=under)
        top = self.caption.bottom + 4
        self.picture = INSIDE._replace(y=top, height=self.source.y - top - 4)
        story = report.story
        crowded = design.source or story.phases or story.bundles or is_vector(report)
        self.layout = self._lay_out(band=not crowded or design.overlay != "values")
        self.last_layout = self._lay_out(band=True) if is_vector(report) else self.layout

    def _lay_out(self, band: bool) -> tuple[StepScenes, View]:
        """The pictures at the largest zoom that fits the whole tree with its numbers, else the smallest."""
        least_height = LEAST_PICTURE + threads.HEIGHT if band else LEAST_PICTURE
        for zoom in ZOOMS:
            zoom = min(zoom, self.picture.height / least_height)
            area = Box(0, 0, self.picture.width / zoom, self.picture.height / zoom)
            scenes = StepScenes(self.report, area, band=band)
            if scenes.blank:
                return scenes, "tree"
            # A tree of several pages moves its rows from one slide to the next, so it is a last resort.
            pages, readable = scenes.tree.pages, scenes.best_view == "tree"
            if readable and len(pages) == 1 and pages[0].gap >= ARROW_ROOM and self.design.view != "close-up":
                break
        return scenes, self.design.view or scenes.best_view

    def add(self, presentation: Any, step: int) -> None:
        report, tone = self.report, "fault" if self.report.exit_status else "text"
        slide = presentation.slides.add_slide(presentation.slide_layouts[TITLE_ONLY])
        slide.background.fill.solid()
        slide.background.fill.fore_color.rgb = self._colour("background")
        (caption, findings), (outcome, settings) = self._caption(step), self._foot()
        self._fill(slide.shapes.title, self.heading, self.heading_type, [(self._heading(step), "text", True)])
        for name, box, size, runs in (
            ("Origin", self.origin, SMALL, [(report.trace.origin.label, "muted", True)]),
            (
                "Caption",
                self.caption,
                self.caption_type,
                [(caption, "text", False), (findings, "fault", False)],
            ),
            ("Settings", self.foot, SMALL, [(outcome, tone, False), (settings, "muted", False)]),
        ):
            shape = slide.shapes.add_textbox(0, 0, 0, 0)
            shape.name = name
            self._fill(shape, box, size, runs)
        scenes, view = self.last_layout if step == self.last else self.layout
        picture = scenes.scene(step, view, self.design.overlay, closing=step == self.last)
        self._draw(slide, "Picture", picture, scenes.area, self.picture, caption)
        if self.listing:
            source, lit = Drawing(), {each.line for each in report.story.steps[step : step + 1]}
            self.listing.draw(source, lit, self.source)
            self._draw(
                slide, "Source", source, self.source, self.source, "The source, with this step's line lit"
            )
        slide.notes_slide.notes_text_frame.text = writable(self._notes(step))

    def _heading(self, step: int) -> str:
        return f"{self.title} · {sheet.step_heading(self.report, step)}"

    def _caption(self, step: int) -> tuple[str, str]:
        findings = sheet.findings_text(self.report, step)
        # A line may break after a hyphen, which would part a number from its sign.
        caption = re.sub(r"(?<= )-(?=\d)", "\N{MINUS SIGN}", sheet.caption_text(self.report, step))
        return caption, findings and f" {findings}."

    def _foot(self) -> tuple[str, str]:
        settings = sheet.settings_text(self.report)
        return sheet.outcome_text(self.report), settings and f" · {settings}"

    def _notes(self, step: int) -> str:
        """The caption, then the findings of this step. The last slide also has the totals."""
        report = self.report
        last = step >= len(report.story.steps) - 1
        findings = [f for f in report.findings if f.step == step or (last and f.step is None)]
        notes = [sheet.caption_text(report, step), *(f"{f.headline}. {f.message}" for f in findings)]
        if last:
            notes += filter(None, [report.comparison.note, *report.notes, sheet.totals_text(report)])
        return "\n".join(notes)

    def _colour(self, name: str) -> RGBColor:
        return RGBColor.from_string(PALETTES[self.theme][name][1:])

    def _fill(self, shape: Any, box: Box, size: float, runs: Sequence[tuple[str, str, bool]]) -> None:
        """Place a text box, and write runs of text into it: each with its colour, and whether it is bold."""
        shape.left, shape.top, shape.width, shape.height = (Pt(length) for length in box)
        frame = shape.text_frame
        frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
        frame.vertical_anchor = MSO_ANCHOR.TOP if box is self.caption else MSO_ANCHOR.MIDDLE
        frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
        paragraph = frame.paragraphs[0]
        paragraph.alignment = PP_ALIGN.RIGHT if box is self.origin else PP_ALIGN.LEFT
        for text, colour, bold in runs:
            if text:
                run = paragraph.add_run()
                run.text, font = writable(text), run.font
                font.name, font.size, font.bold = TYPEFACES["plain"], Pt(size), bold
                font.color.rgb = self._colour(colour)

    def _draw(self, slide: Any, name: str, drawing: Drawing, area: Box, place: Box, description: str) -> None:
        shapes = slide.shapes.element
        group = ShapeGroup(area, place, self.theme, shapes.max_shape_id + 1)
        shapes.append(parse_xml(group.xml(drawing, name, description)))


def _fit(
    texts: Sequence[str], area: Box, sizes: Sequence[float], lines: int, face: str = "plain"
) -> tuple[Box, float]:
    """The largest type in which each text takes at most `lines`, or else the smallest; and its box."""
    for size in sizes:
        needed = max(len(sheet.folded(text, area.width, size, face)) for text in texts)
        if needed <= lines:
            break
    return area._replace(height=needed * size * LEADING), size
