"""Everything that the player shows, as JSON. The layout is all done here; the browser only switches it."""

import hashlib
import json
from collections.abc import Sequence
from functools import partial
from itertools import groupby, product
from typing import Any, Literal, NamedTuple, TypeVar

from ..analysis.report import Report
from .block.cells import Overlay
from .block.step_scenes import OVERLAYS, VIEWS, StepScenes, View
from .canvas.drawing import INKS, POSITIONS, Box, Drawing, Label, canvas, escape, shape
from .canvas.key import LINE, draw_legend, lines_of
from .canvas.palette import FONT, MONO, PALETTES
from .canvas.scene import Flight, Scene, Spot, text_on
from .facts import facts
from .sheets.sheet import MARGIN, caption_height, draw_caption, draw_header, header_height, settings_text
from .summary import overview
from .summary.counts import COUNTS
from .summary.panels import lines_html
from .summary.result_panel import result_html

T = TypeVar("T")
Json = dict[str, Any]
Start = int | Literal["finding"]

ALONE = Box(0, 0, 776, 444)
PAIRED = Box(0, 0, 604, 372)
COMPACT = Box(0, 0, 604, 310)
"""A picture's pixels on a 1280x720 screen. The browser scales it to fit any other."""
PHONE = Box(0, 0, 340, 500)
"""A picture's pixels on a screen 390 pixels wide, where two runs go one above the other."""
EDGE = 4
BUTTONS = 28
"""The width of the magnifier's buttons."""
MOST_FRAMES = 420
"""A very long run gives up its second view, and then its overlays, to stay near this many pictures."""


class Choice(NamedTuple):
    """The view and the overlay that a reader has chosen. None leaves one as the page has it."""

    view: View | None = None
    overlay: Overlay | None = None


class _Screen(NamedTuple):
    """The runs laid out for one kind of screen, and what its reader can choose from."""

    runs: list[StepScenes]
    views: Sequence[View]
    overlays: Sequence[Overlay]

    def drawn(self, only: Choice | None) -> tuple[Sequence[View], Sequence[Overlay]]:
        if only is None:
            return self.views, self.overlays
        views = [view for view in self.views if view == only.view] or self.views[-1:]
        return views, [overlay for overlay in self.overlays if overlay == only.overlay]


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
    counts: Sequence[str] = (),
    compact: bool = False,
    area: Box | None = None,
    only: Choice | None = None,
) -> Json:
    """The player's data for one run, or for two that step together. A page may pick any two of more `runs`.

    `counts` has the keys of the counters that are the point; the others appear when the reader asks.
    A `compact` player has a lower picture, and only the lit line of the source.
    `area` is the size of a picture in pixels. The browser scales it, so a smaller one has larger type.
    Without `phone`, a phone gets the wide picture, shrunk.
    With `only`, the pictures are those of that choice alone, and the player asks its page for any other.
    """
    names = titles or [report.trace.title for report in reports]
    wide = _level(reports, area or (COMPACT if compact else ALONE if len(reports) == 1 else PAIRED))
    view = view or ("tree" if _trees_are_readable(wide) else "close-up")
    steps = sum(sorted(len(report.story.steps) for report in reports)[-2:])
    views = VIEWS if only or steps * len(OVERLAYS) * len(VIEWS) <= MOST_FRAMES else (view,)
    overlays = OVERLAYS if only or steps * len(OVERLAYS) <= MOST_FRAMES else (overlay,)
    screens = [_Screen(wide, views, overlays)]
    if phone:
        # A tree with no numbers needs a wide screen to show even its shape.
        narrow = _level(reports, PHONE)
        screens.append(_Screen(narrow, views if _trees_are_readable(narrow) else VIEWS[1:], overlays))
    if only:
        only = Choice(
            only.view if only.view in VIEWS else view, only.overlay if only.overlay in OVERLAYS else overlay
        )
    width = wide[0].area.width
    above = Above(
        max(header_height(report, width, name) for report, name in zip(reports, names, strict=True)),
        max(caption_height(report, width) for report in reports),
    )
    payload: Json = {
        "runs": [_described(report, name) for report, name in zip(reports, names, strict=True)],
        "start": first_finding_step(reports) if start == "finding" else start,
        "view": view,
        "overlay": overlay,
        "source": source,
        "compact": compact,
        "counts": [
            {"key": c.key, "name": c.name, "meaning": c.meaning, "worst": c.worst, "point": c.key in counts}
            for c in COUNTS
        ],
    }
    # Payloads that differ only in their pictures have the same id, so the player can add one to another.
    payload["id"] = _digest(json.dumps(payload))
    for place, run in enumerate(payload["runs"]):
        run |= _pictures(screens, place, names[place], above, only)
    return payload | {"style": _style()}


def first_finding_step(reports: Sequence[Report]) -> int:
    return next((f.step for report in reports for f in report.findings if f.step is not None), 0)


def overview_payload(report: Report, width: int = 1200, phone: bool = True) -> Json:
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

    return {**layout(width), "phone": layout(PHONE.width) if phone else None, "style": _style()}


def packed(payload: Json) -> tuple[str, str]:
    """A digest of a payload, and its JSON, which the browser need parse only when the digest is new."""
    text = json.dumps(payload, separators=(",", ":"))
    return _digest(text), text


def packed_player(reports: Sequence[Report], **options: Any) -> tuple[str, str]:
    return packed(player_payload(reports, **options))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _style() -> Json:
    return {
        "fonts": {"plain": FONT, "bold": FONT, "mono": MONO},
        "positions": POSITIONS,
        "textOn": {ink: text_on(ink) for ink in INKS},
        "palettes": PALETTES,
        "shapes": {theme: [shape(ink, theme) for ink in INKS] for theme in PALETTES},
    }


def _level(reports: Sequence[Report], area: Box) -> list[StepScenes]:
    """The runs' pictures, with legends of the same height so that they stay level."""
    lay_out = partial(StepScenes, area=area.grown(-EDGE), buttons=BUTTONS, short_legend=True)
    layouts = [lay_out(report) for report in reports]
    lines = max(scenes.legend_lines for scenes in layouts)
    return [
        each if each.legend_lines == lines else lay_out(each.cells.report, legend_lines=lines)
        for each in layouts
    ]


def _trees_are_readable(layouts: Sequence[StepScenes]) -> bool:
    return all(scenes.best_view == "tree" for scenes in layouts)


def _described(report: Report, title: str) -> Json:
    """All that the player knows of a run, apart from its pictures."""
    trace, story = report.trace, report.story
    return {
        "title": title,
        "settings": settings_text(report),
        "place": _place(report),
        "result": result_html(report, brief=True),
        "source": lines_html(trace.source, trace.language),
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
        "block": list(trace.passes[trace.shown.launch].block) if trace.passes else [1, 1, 1],
        **facts(story),
    }


def _pictures(screens: Sequence[_Screen], place: int, title: str, above: Above, only: Choice | None) -> Json:
    """One run's pictures: for a wide screen, for a phone, and what a saved picture has around it."""
    scenes = screens[0].runs[place]
    report, area = scenes.cells.report, scenes.area.grown(EDGE)
    pieces = Pieces()
    spots: Numbering[Spot] = Numbering()
    flights: Numbering[tuple[Flight, ...]] = Numbering()
    boxes: Numbering[Box] = Numbering()
    steps = range(max(len(report.story.steps), 1))

    def frame(scene: Scene) -> Json:
        # A thread is in the same place at every step.
        places = [spots.add(s._replace(step=0) if s.kind == "threads" else s) for s in scene.spots]
        whole = {**pieces.add(scene), "spots": places, "flights": flights.add(tuple(scene.flights))}
        if part := scene.magnifier:
            whole["magnifier"] = [*map(len, pieces.add(part).values()), len(part.spots), len(part.flights)]
        return whole

    def rest_of_legend(each: StepScenes, overlay: Overlay) -> Json | None:
        if not (entries := each.rest_of_legend(overlay)):
            return None
        height = LINE * len(lines_of(entries, each.area.width))
        draw_legend(drawing := Drawing(), entries, each.area._replace(y=each.area.bottom + EDGE))
        below = Box(0, each.area.bottom + EDGE, each.area.width + 2 * EDGE, height)
        return {"frame": pieces.add(drawing), "canvas": _canvases(below)}

    def layout(screen: _Screen) -> Json:
        each = screen.runs[place]
        views, overlays = screen.drawn(only)
        frames: Json = {view: {overlay: [] for overlay in overlays} for view in views}
        for step, view, overlay in product(steps, views, overlays):
            frames[view][overlay].append(frame(each.scene(step, view, overlay)))
        return {
            "canvas": _canvases(each.area.grown(EDGE)),
            "offered": {"view": screen.views, "overlay": screen.overlays},
            "frames": frames,
            "legends": {overlay: rest_of_legend(each, overlay) for overlay in overlays},
            "lens": _box(each.close_up.lens) if "close-up" in views and not each.blank else None,
        }

    def caption(step: int) -> Json:
        draw_caption(drawing := Drawing(), report, step, scenes.area._replace(y=-above.caption))
        return pieces.add(drawing)

    wide, *narrow = map(layout, screens)
    top = -above.header - above.caption
    draw_header(header := Drawing(), report, scenes.area._replace(y=top), title)
    return {
        **wide,
        "phone": narrow[0] if narrow else None,
        "sheet": _canvases(Box(0, top, area.width, area.height - top).grown(MARGIN)),
        "header": pieces.add(header),
        "captions": [caption(step) for step in steps],
        "pieces": pieces.to_json(),
        "spots": [_spot(spot) for spot in spots],
        "flights": [[[boxes.add(f.source), boxes.add(f.target), *f[2:]] for f in each] for each in flights],
        "boxes": [_box(box) for box in boxes],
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
