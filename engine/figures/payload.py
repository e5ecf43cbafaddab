"""Everything that the player shows, as JSON. The layout is all done here; the browser only switches it."""

import hashlib
import json
from collections.abc import Sequence
from itertools import groupby, product
from typing import Any, Literal, NamedTuple, TypeVar

from ..analysis.report import Report
from .block.cells import Overlay
from .block.step_scenes import OVERLAYS, VIEWS, StepScenes, View
from .canvas.drawing import INKS, POSITIONS, Box, Drawing, Label, canvas, escape, shape
from .canvas.palette import FONT, MONO, PALETTES
from .canvas.scene import Flight, Scene, Spot, text_on
from .facts import facts
from .sheets.sheet import MARGIN, caption_height, draw_caption, draw_header, header_height
from .summary import overview
from .summary.counts import COUNTS
from .summary.panels import lines_html
from .summary.result_panel import result_html

T = TypeVar("T")
Json = dict[str, Any]
Start = int | Literal["finding"]

ALONE = Box(0, 0, 776, 444)
PAIRED = Box(0, 0, 604, 372)
"""A picture's pixels on a 1280x720 screen. The browser scales it to fit any other."""
PHONE = Box(0, 0, 340, 500)
"""A picture's pixels on a screen 390 pixels wide, where two runs go one above the other."""
EDGE = 4
BUTTONS = 28
"""The width of the magnifier's buttons."""
MOST_FRAMES = 420
"""A very long run gives up its second view, and then its overlays, to stay near this many pictures."""


class Above(NamedTuple):
    """The heights of what a saved picture has above it."""

    header: float
    caption: float


class Numbering(dict[T, int]):
    """Numbers the different things put into it, so that each is sent once."""

    def add(self, item: T) -> int:
        return self.setdefault(item, len(self))


class Pieces:
    def __init__(self) -> None:
        self.paths: Numbering[tuple[str, str]] = Numbering()
        self.labels: Numbering[tuple[Label, ...]] = Numbering()

    def add(self, drawing: Drawing) -> Json:
        return {
            "paths": [self.paths.add(path) for piece in drawing.pieces for path in piece.paths],
            "labels": [self.labels.add(piece.labels) for piece in drawing.pieces if piece.labels],
        }

    def to_json(self) -> Json:
        """A cell has the same outline in every ink, and often the same label: those too are sent once."""
        outlines: Numbering[str] = Numbering()
        words: Numbering[Label] = Numbering()
        paths = [[ink, [outlines.add(part) for part in data.split("M")[1:]]] for ink, data in self.paths]
        labels = [[words.add(label) for label in group] for group in self.labels]
        spelled = [[round(word.x, 1), word.plotted_y, escape(word.text), *word[3:]] for word in words]
        return {"paths": paths, "outlines": list(outlines), "labels": labels, "words": spelled}


def player_payload(
    reports: Sequence[Report],
    titles: Sequence[str] | None = None,
    start: Start = 0,
    overlay: Overlay = "values",
    view: View | None = None,
    source: bool = True,
    phone: bool = True,
) -> Json:
    """The player's data for one run, or for two that step together. A page may pick any two of more `runs`.

    Without `phone`, a phone gets the wide picture, shrunk.
    """
    layouts = _level(reports, ALONE if len(reports) == 1 else PAIRED)
    narrow = _level(reports, PHONE) if phone else []
    names = titles or [report.trace.title for report in reports]
    if start == "finding":
        start = first_finding_step(reports)
    view = view or ("tree" if all(scenes.best_view == "tree" for scenes in layouts) else "close-up")
    steps = sum(sorted(len(report.story.steps) for report in reports)[-2:])
    views = VIEWS if steps <= MOST_FRAMES // 6 else (view,)
    overlays = OVERLAYS if steps <= MOST_FRAMES // 3 else (overlay,)
    width = layouts[0].area.width
    above = Above(
        max(header_height(report, width, name) for report, name in zip(reports, names, strict=True)),
        max(caption_height(report, width) for report in reports),
    )
    # A tree with no numbers needs a wide screen to show even its shape.
    narrow_views = views if all(scenes.best_view == "tree" for scenes in narrow) else VIEWS[1:]
    runs = [
        _run(scenes, name, above, overlays, views, (narrow[place], narrow_views) if phone else None)
        for place, (scenes, name) in enumerate(zip(layouts, names, strict=True))
    ]
    counts = [{"name": count.name, "meaning": count.meaning, "worst": count.worst} for count in COUNTS]
    return _sealed(
        {"runs": runs, "start": start, "view": view, "overlay": overlay, "source": source, "counts": counts}
    )


def first_finding_step(reports: Sequence[Report]) -> int:
    return next((f.step for report in reports for f in report.findings if f.step is not None), 0)


def _level(reports: Sequence[Report], area: Box) -> list[StepScenes]:
    """The runs' pictures, with legends of the same height so that they stay level."""
    layouts = [StepScenes(report, area.grown(-EDGE), buttons=BUTTONS) for report in reports]
    lines = max(scenes.legend_lines for scenes in layouts)
    return [
        each
        if each.legend_lines == lines
        else StepScenes(each.cells.report, each.area, lines, buttons=BUTTONS)
        for each in layouts
    ]


def overview_payload(report: Report, width: int = 1200) -> Json:
    def layout(own_width: float) -> Json:
        whole, pieces = overview.draw(report, Box(EDGE, EDGE, own_width - 2 * EDGE, 0)), Pieces()
        return {
            "frame": pieces.add(whole.scene),
            "pieces": pieces.to_json(),
            "canvas": _canvases(whole.area.grown(EDGE)),
            "blocks": [
                {"box": _box(box), "launch": at.launch, "block": at.block} for box, at in whole.blocks
            ],
        }

    return _sealed({**layout(width), "phone": layout(PHONE.width)})


def packed(payload: Json) -> tuple[str, str]:
    """A payload's id and its JSON, which the browser need parse only when the id is new."""
    return payload["id"], json.dumps(payload, separators=(",", ":"))


def packed_player(reports: Sequence[Report], **options: Any) -> tuple[str, str]:
    return packed(player_payload(reports, **options))


def _sealed(payload: Json) -> Json:
    """Add the styles, and an id by which the player tells new data from the same data sent again."""
    payload["style"] = {
        "fonts": {"plain": FONT, "bold": FONT, "mono": MONO},
        "positions": POSITIONS,
        "textOn": {ink: text_on(ink) for ink in INKS},
        "palettes": PALETTES,
        "shapes": {theme: [shape(ink, theme) for ink in INKS] for theme in PALETTES},
    }
    return {**payload, "id": hashlib.sha256(json.dumps(payload).encode()).hexdigest()[:16]}


def _run(
    scenes: StepScenes,
    title: str,
    above: Above,
    overlays: Sequence[Overlay],
    views: Sequence[View],
    phone: tuple[StepScenes, Sequence[View]] | None,
) -> Json:
    report, story, area = scenes.cells.report, scenes.cells.story, scenes.area.grown(EDGE)
    pieces = Pieces()
    spots: Numbering[Spot] = Numbering()
    flights: Numbering[tuple[Flight, ...]] = Numbering()
    boxes: Numbering[Box] = Numbering()
    steps = range(max(len(story.steps), 1))

    def frame(scene: Scene) -> Json:
        # A thread is in the same place at every step.
        places = [spots.add(s._replace(step=0) if s.kind == "threads" else s) for s in scene.spots]
        whole = {**pieces.add(scene), "spots": places, "flights": flights.add(tuple(scene.flights))}
        if part := scene.magnifier:
            whole["magnifier"] = [*map(len, pieces.add(part).values()), len(part.spots), len(part.flights)]
        return whole

    def layout(each: StepScenes, own_views: Sequence[View]) -> Json:
        frames: Json = {view: {overlay: [] for overlay in overlays} for view in own_views}
        for step, view, overlay in product(steps, own_views, overlays):
            frames[view][overlay].append(frame(each.scene(step, view, overlay)))
        lens = _box(each.close_up.lens) if "close-up" in own_views and not each.blank else None
        return {"canvas": _canvases(each.area.grown(EDGE)), "frames": frames, "lens": lens}

    def heading(step: int) -> Json:
        drawing = Drawing()
        draw_header(drawing, report, scenes.area._replace(y=-above.header - above.caption), title)
        draw_caption(drawing, report, step, scenes.area._replace(y=-above.caption))
        return pieces.add(drawing)

    wide, narrow = layout(scenes, views), phone and layout(*phone)
    headings = [heading(step) for step in steps]
    sheet = Box(
        0, -above.header - above.caption, area.width, area.height + above.header + above.caption
    ).grown(MARGIN)
    return {
        "title": title,
        "place": _place(report),
        "result": result_html(report, brief=True),
        "source": lines_html(report.trace.source, report.trace.language),
        "findings": [
            {
                "step": f.step,
                "slot": f.slot,
                "lines": [f.line, *f.other_lines],
                "headline": f.headline,
                "what": f.what,
            }
            for f in report.findings
        ],
        "totals": [count.total(story) for count in COUNTS],
        "omittedSteps": story.omitted_steps,
        **wide,
        "phone": narrow,
        "sheet": _canvases(sheet),
        "headings": headings,
        "pieces": pieces.to_json(),
        "spots": [_spot(spot) for spot in spots],
        "flights": [[[boxes.add(f.source), boxes.add(f.target), *f[2:]] for f in each] for each in flights],
        "boxes": [_box(box) for box in boxes],
        "block": list(report.trace.passes[report.trace.shown.launch].block)
        if report.trace.passes
        else [1, 1, 1],
        **facts(story),
    }


def _place(report: Report) -> str:
    shown, passes = report.trace.shown, report.trace.passes
    blocks = passes[shown.launch].blocks if passes else 1
    which = f"Block {shown.block:,}, one of {blocks:,}" if blocks > 1 else "The only block"
    return f"{which} in pass {shown.launch}" if len(passes) > 1 else which


def _canvases(area: Box) -> Json:
    return {theme: canvas(area, theme) for theme in PALETTES}


def _box(box: Box) -> list[float]:
    return [round(float(number), 1) for number in box]


def _runs(inks: Sequence[str]) -> list[int]:
    """An ink's place in `INKS`, then how many cells in a row have it, and so on."""
    places = {ink: place for place, ink in enumerate(INKS)}
    return [number for ink, run in groupby(inks) for number in (places[ink], len(list(run)))]


def _spot(spot: Spot) -> Json:
    patch = spot.patch
    even = len(set(patch.widths)) == 1 and isinstance(patch.slots, range)
    return {
        "kind": spot.kind,
        "step": spot.step,
        "count": len(patch.slots),
        "slots": patch.slots[0] if isinstance(patch.slots, range) else list(patch.slots),
        "columns": len(patch.lefts),
        "lefts": [round(x, 2) for x in patch.lefts[: 1 if even else None]],
        "widths": [round(width, 4) for width in patch.widths[: 1 if even else None]],
        "top": round(patch.top, 2),
        "height": round(patch.height, 3),
        **({"instead": dict(spot.instead)} if spot.instead else {}),
        **({"inks": _runs(spot.inks), "numbered": spot.numbered} if spot.inks else {}),
    }
