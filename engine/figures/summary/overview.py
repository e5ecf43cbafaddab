"""The whole reduction: the input, each pass's blocks with their results, and the answer."""

from dataclasses import dataclass, field

import numpy as np

from ...analysis.report import Report
from ...core.text import counted
from ...trace.data import Shown
from ..block.legend import LINE, Entry, draw_legend, lines_of
from ..canvas.drawing import NARROW, Box, Label, first_fitting, rectangle, shortened, text_width
from ..canvas.numbers import fitted, least_width, result_text, spellings
from ..canvas.scene import PADDING, Patch, Scene, text_on

GUTTER = 150
NAME = 18
GAP = 26
SKIP = 22
BLOCK_HEIGHT = 40
_LEGEND: list[Entry] = [
    (("written",), "the block shown"),
    (("read",), "what it reads"),
    (("live",), "other values, and other blocks with their results"),
]


@dataclass
class Overview:
    area: Box
    scene: Scene = field(default_factory=Scene)
    blocks: list[tuple[Box, Shown]] = field(default_factory=list)


def draw(report: Report, area: Box) -> Overview:
    """Takes the width of `area`, and whatever height it needs."""
    trace, whole = report.trace, Overview(area)
    scene = whole.scene
    # On a phone, each row's name goes above it.
    gutter, lead = (0, NAME) if area.width < NARROW else (GUTTER, 0)
    room = Box(area.x + gutter, area.y + lead, area.width - gutter, 26)
    above = _draw_input(scene, report, room)
    for launch in range(len(trace.passes)):
        room = room._replace(y=room.bottom + GAP + lead, height=BLOCK_HEIGHT)
        below = _draw_pass(whole, report, launch, room)
        scene.path("funnel", _funnel(above, below))
        above = below
    room = room._replace(y=room.bottom + GAP + lead, height=32)
    scene.path("funnel", _funnel(above, _draw_answer(scene, report, room)))
    draw_legend(scene, _LEGEND, area._replace(y=room.bottom + 8))
    whole.area = area._replace(height=room.bottom + 8 + LINE * len(lines_of(_LEGEND, area.width)) - area.y)
    return whole


def _read_by_shown(report: Report, launch: int) -> set[int]:
    """The indices that the shown block reads, if it is in this pass."""
    strips = [strip for strip in report.story.strips if strip.role == "input"]
    return set(strips[0].indices.tolist()) if strips and launch == report.trace.shown.launch else set()


def _draw_input(scene: Scene, report: Report, room: Box) -> Box:
    trace, read = report.trace, _read_by_shown(report, 0)
    values = trace.inputs.ravel()
    _write_name(scene, room, "Input", counted(trace.n, "value"))
    if not len(values):
        return room
    need = max(least_width(value) for value in values[:256].tolist()) * 11 + PADDING + 2
    need = need if need * trace.n <= room.width else max(need, 22)
    fits = int(room.width // need)
    if trace.n <= fits or len(values) < trace.n or trace.n > room.width:
        count = (
            len(values)
            if max(trace.n, len(values)) <= fits
            else min(len(values), max(1, int((room.width - 130) // need)))
        )
        numbered = True
    else:
        count, numbered = len(values), False
    width = min(56.0, room.width / count) if count >= trace.n else need
    rest = f"… {trace.n - count:,} more" if count < trace.n else ""
    left = room.x if rest else room.centre - width * count / 2
    patch = Patch.even(range(count), Box(left, room.y, width * count, room.height), count)
    texts = [fitted(value, width - PADDING, 11) for value in values[:count].tolist()] if numbered else []
    scene.paint(patch, ["read" if index in read else "live" for index in range(count)], texts, 11)
    if not rest:
        return patch.bounds
    tail = Box(patch.bounds.right, room.y, room.right - patch.bounds.right, room.height)
    scene.paint(Patch.even(range(1), tail, 1), ["live"], [rest], 11)
    return room


def _draw_pass(whole: Overview, report: Report, launch: int, room: Box) -> Box:
    trace, scene = report.trace, whole.scene
    done = trace.passes[launch]
    blocks, partials = done.blocks, done.partials.ravel().tolist()
    threads = "×".join(str(size) for size in np.trim_zeros(np.array(done.block) - 1, "b") + 1) or "1"
    _write_name(
        scene,
        room,
        f"Pass {launch}",
        f"{counted(blocks, 'block')} of {threads} threads",
        counted(blocks, "block"),
    )
    results = partials if done.outputs == blocks else []
    focus = trace.shown.block if launch == trace.shown.launch else None
    need = max((spellings(value)[0][1] * 13 for value in results[:256]), default=0)
    least = max(need, text_width(f"block {blocks - 1:,}", 10)) + 12
    chosen = _window(blocks, focus or 0, max(3, int((room.width - 2 * SKIP) // least)))
    skips = np.cumsum([0, *(np.diff(chosen) > 1)])
    width = min(max(least, 110), (room.width - SKIP * skips[-1]) / len(chosen))
    span = width * len(chosen) + SKIP * skips[-1]
    read = _read_by_shown(report, launch + 1)
    for place, block in enumerate(chosen):
        box = Box(room.centre - span / 2 + place * width + skips[place] * SKIP, room.y, width, room.height)
        ink = "written" if block == focus else "read" if results and block in read else "live"
        value = fitted(results[block], width - 8, 13) if block < len(results) else ""
        scene.path(ink, rectangle(box.grown(-1.5), 5))
        scene.write(
            Label(box.centre, box.y + 11 if value else box.middle, f"block {block:,}", 10, text_on(ink)),
            Label(box.centre, box.y + 27, value, 13, text_on(ink)),
            Label(
                box.x - SKIP / 2,
                box.middle,
                "…" if place and skips[place] > skips[place - 1] else "",
                13,
                "muted",
            ),
        )
        whole.blocks.append((box, Shown(launch, block)))
    return Box(room.centre - span / 2, room.y, span, room.height)


def _window(count: int, focus: int, most: int) -> list[int]:
    """The first and the last block, and as many as fit round the one in focus."""
    if count <= most:
        return list(range(count))
    start = max(1, min(focus - (most - 2) // 2, count - most + 1))
    return [0, *range(start, start + most - 2), count - 1]


def _draw_answer(scene: Scene, report: Report, room: Box) -> Box:
    last = report.trace.passes[-1:]
    by_host = bool(last) and last[0].outputs > 1 and isinstance(report.result, int | float)
    _write_name(scene, room, "Answer", "combined on the host" if by_host else "")
    text = shortened(result_text(report.result, report.trace.dtype), room.width - 30, 15, "bold")
    width = max(110, text_width(text, 15, "bold") + 28)
    box, wrong = Box(room.centre - width / 2, room.y, width, room.height), report.exit_status
    scene.path("conflict" if wrong else "working", rectangle(box.grown(-1.5), 5))
    scene.write(Label(box.centre, box.middle, text, 15, "on-strong", "middle", "bold"))
    return box


def _write_name(scene: Scene, room: Box, name: str, *details: str) -> None:
    if room.width < NARROW and room.x < GUTTER:
        scene.write(
            Label(
                room.x,
                room.y - NAME / 2,
                " · ".join(filter(None, [name, *details[:1]])),
                12,
                "text",
                "start",
                "bold",
            )
        )
        return
    x, detail = room.x - GUTTER, first_fitting(GUTTER - 8, 11, *details)
    scene.write(
        Label(x, room.middle - 7 * bool(detail), name, 13, "text", "start", "bold"),
        Label(x, room.middle + 7, detail, 11, "muted", "start"),
    )


def _funnel(above: Box, below: Box) -> str:
    y0, y1, half = above.bottom + 1, below.y, (above.bottom + below.y) / 2
    a, b, c, d = above.x + 3, below.x + 4, below.right - 4, above.right - 3
    return (
        f"M{a:.1f},{y0:.1f}C{a:.1f},{half:.1f} {b:.1f},{half:.1f} {b:.1f},{y1:.1f}H{c:.1f}"
        f"C{c:.1f},{half:.1f} {d:.1f},{half:.1f} {d:.1f},{y0:.1f}Z"
    )
