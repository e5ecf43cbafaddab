"""Everything that the player shows, as JSON. The layout is all done here; the browser only switches it."""

import hashlib
import json
import math
from collections.abc import Sequence
from itertools import product
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from ..analysis.report import Report
from ..analysis.story import Story
from .block.cells import Overlay, step_name, strip_titles
from .block.step_scenes import OVERLAYS, VIEWS, StepScenes, View
from .canvas.drawing import INKS, POSITIONS, Box, Drawing, Label, canvas, escape, shape
from .canvas.numbers import exact
from .canvas.palette import FONT, MONO, PALETTES
from .canvas.scene import Flight, Scene, Spot, text_on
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
EDGE = 4
MOST_FRAMES = 420
"""A very long run gives up its second view, and then its overlays, to stay near this many pictures."""


class Above(NamedTuple):
    """The heights of what a saved picture has above it."""

    header: float
    caption: float


class Pool(dict[T, int]):
    """Numbers the different things put into it, so that each is sent once."""

    def add(self, item: T) -> int:
        return self.setdefault(item, len(self))


class Pieces:
    def __init__(self) -> None:
        self.paths: Pool[tuple[str, str]] = Pool()
        self.labels: Pool[tuple[Label, ...]] = Pool()

    def add(self, drawing: Drawing) -> Json:
        return {
            "paths": [self.paths.add(path) for piece in drawing.pieces for path in piece.paths],
            "labels": [self.labels.add(piece.labels) for piece in drawing.pieces if piece.labels],
        }

    def to_json(self) -> Json:
        """A cell has the same outline in every ink, and often the same label: those too are sent once."""
        outlines: Pool[str] = Pool()
        words: Pool[Label] = Pool()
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
) -> Json:
    """For one run, or for two that step together."""
    area = ALONE if len(reports) == 1 else PAIRED
    layouts = [StepScenes(report, area.grown(-EDGE)) for report in reports]
    lines = max(scenes.legend_lines for scenes in layouts)
    layouts = [f if f.legend_lines == lines else StepScenes(f.cells.report, f.area, lines) for f in layouts]
    names = titles or [report.trace.title for report in reports]
    if start == "finding":
        start = next((f.step for report in reports for f in report.findings if f.step is not None), 0)
    view = view or ("tree" if all(scenes.best_view == "tree" for scenes in layouts) else "close-up")
    steps = sum(len(report.story.steps) for report in reports)
    views = VIEWS if steps <= MOST_FRAMES // 6 else (view,)
    overlays = OVERLAYS if steps <= MOST_FRAMES // 3 else (overlay,)
    width = layouts[0].area.width
    above = Above(
        max(header_height(report, width, name) for report, name in zip(reports, names, strict=True)),
        max(caption_height(report, width) for report in reports),
    )
    runs = [_run(scenes, name, above, views, overlays) for scenes, name in zip(layouts, names, strict=True)]
    counts = [{"name": count.name, "meaning": count.meaning, "worst": count.worst} for count in COUNTS]
    return _sealed(
        {"runs": runs, "start": start, "view": view, "overlay": overlay, "source": source, "counts": counts}
    )


def overview_payload(report: Report, width: int = 1200) -> Json:
    whole, pieces = overview.draw(report, Box(4, 4, width - 8, 0)), Pieces()
    return _sealed(
        {
            "frame": pieces.add(whole.scene),
            "pieces": pieces.to_json(),
            "canvas": _canvases(whole.area.grown(4)),
            "blocks": [
                {"box": _box(box), "launch": at.launch, "block": at.block} for box, at in whole.blocks
            ],
        }
    )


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
    scenes: StepScenes, title: str, above: Above, views: Sequence[View], overlays: Sequence[Overlay]
) -> Json:
    report, story, area = scenes.cells.report, scenes.cells.story, scenes.area.grown(EDGE)
    pieces = Pieces()
    spots: Pool[Spot] = Pool()
    flights: Pool[tuple[Flight, ...]] = Pool()
    steps = range(max(len(story.steps), 1))

    def frame(scene: Scene) -> Json:
        places = [spots.add(spot) for spot in scene.spots]
        return {**pieces.add(scene), "spots": places, "flights": flights.add(tuple(scene.flights))}

    def heading(step: int) -> Json:
        drawing = Drawing()
        draw_header(drawing, report, scenes.area._replace(y=-above.header - above.caption), title)
        draw_caption(drawing, report, step, scenes.area._replace(y=-above.caption))
        return pieces.add(drawing)

    frames: Json = {view: {overlay: [] for overlay in overlays} for view in views}
    for step, view, overlay in product(steps, views, overlays):
        frames[view][overlay].append(frame(scenes.scene(step, view, overlay)))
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
        "canvas": _canvases(area),
        "sheet": _canvases(sheet),
        "frames": frames,
        "headings": headings,
        "pieces": pieces.to_json(),
        "spots": [_spot(spot) for spot in spots],
        "flights": [[_flight(flight) for flight in each] for each in flights],
        "block": list(report.trace.passes[report.trace.shown.launch].block)
        if report.trace.passes
        else [1, 1, 1],
        **_facts(story),
    }


def _place(report: Report) -> str:
    shown, passes = report.trace.shown, report.trace.passes
    blocks = math.prod(passes[shown.launch].grid) if passes else 1
    which = f"Block {shown.block:,}, one of {blocks:,}" if blocks > 1 else "The only block"
    return f"{which} in pass {shown.launch}" if len(passes) > 1 else which


def _facts(story: Story) -> Json:
    """What hovering and clicking need: every cell's name, value and making, at every step."""
    dtypes = ["float64"] * len(story.values)
    steps, held = [], story.start
    slot_dtypes = [strip.dtype for strip in story.strips for _ in strip.slots]
    for slot, value in enumerate(held.tolist()):
        if value >= 0:
            dtypes[value] = slot_dtypes[slot]
    for step in story.steps:
        changed = np.flatnonzero(step.cells != held)
        held, moves = step.cells, step.moves
        for slot, value in zip(changed.tolist(), held[changed].tolist(), strict=True):
            if value >= 0:
                dtypes[value] = slot_dtypes[slot]
        steps.append(
            {
                "name": step_name(step),
                "stride": step.stride,
                "line": step.line,
                "caption": step.caption,
                "barrier": step.barrier,
                "counts": [int(count.of_step(step)) for count in COUNTS],
                "active": step.active.tolist(),
                "changed": changed.tolist(),
                "changedTo": held[changed].tolist(),
                "moves": {
                    name: getattr(moves, name).tolist() for name in ("thread", "left", "right", "target")
                },
            }
        )
    strips = [
        {
            "name": strip.name,
            "title": strip_titles(strip)[0],
            "space": strip.space,
            "first": strip.first,
            "length": int(strip.length),
            "indices": strip.indices.tolist(),
            "banks": strip.banks.tolist() if strip.space == "shared" else None,
        }
        for strip in story.strips
    ]
    values = {
        "text": [exact(value.number, dtype) for value, dtype in zip(story.values, dtypes, strict=True)],
        "parts": [list(value.parts) for value in story.values],
        "inputs": [value.inputs for value in story.values],
    }
    return {"strips": strips, "values": values, "initial": story.start.tolist(), "steps": steps}


def _canvases(area: Box) -> Json:
    return {theme: canvas(area, theme) for theme in PALETTES}


def _box(box: Box) -> list[float]:
    return [round(float(number), 1) for number in box]


def _flight(flight: Flight) -> list[Any]:
    return [_box(flight.source), _box(flight.target), flight.ink, flight.text, flight.size]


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
    }
