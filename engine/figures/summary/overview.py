"""The whole run: the input, each pass's blocks with their results, and the answer."""

from dataclasses import dataclass, field

import numpy as np

from ...analysis.report import Report
from ...core.geometry import trimmed
from ...core.problems import problems
from ...core.problems.reference import Number
from ...core.text import counted
from ...core.trace.data import Pass, Shown, Trace
from ..canvas.drawing import NARROW, Box, Label, first_fitting, rectangle, shortened, text_width
from ..canvas.key import LINE, Entry, draw_legend, lines_of
from ..canvas.numbers import fitted, result_text, spellings
from ..canvas.scene import Patch, Scene, text_on
from . import vector
from .arrays import draw_array, window
from .matrices import draw_matrices, makes_matrix

GUTTER = 150
NAME = 18
GAP = 26
SKIP = 22
BLOCK_HEIGHT = 40
CARRY_HEIGHT = 24
CARRY_ROOM = CARRY_HEIGHT + GAP
_CARRY: Entry = ("partner",), "carry: added to every value of a block"
_LEGEND: list[Entry] = [
    (("written",), "the block shown"),
    (("read",), "what it reads"),
    (("live",), "other values and other blocks"),
]


@dataclass
class Overview:
    area: Box
    scene: Scene = field(default_factory=Scene)
    blocks: list[tuple[Box, Shown]] = field(default_factory=list)


def heading(report: Report) -> str:
    """An answer of several values may be no reduction."""
    return "The whole run" if vector.is_vector(report) else "The whole reduction"


def draw(report: Report, area: Box) -> Overview:
    """Takes the width of `area`, and whatever height it needs."""
    whole = Overview(area)
    if makes_matrix(report):
        bottom, whole.blocks, legend = draw_matrices(whole.scene, report, area)
    else:
        bottom, legend = _draw_passes(whole, report)
    draw_legend(whole.scene, legend, area._replace(y=bottom + 8))
    whole.area = area._replace(height=bottom + 8 + LINE * len(lines_of(legend, area.width)) - area.y)
    return whole


def _draw_passes(whole: Overview, report: Report) -> tuple[float, list[Entry]]:
    """From the input down to the answer. Returns where the drawing ends, and its legend."""
    trace, area = report.trace, whole.area
    scene, legend = whole.scene, list(_LEGEND)
    # On a phone, each row's name goes above it.
    gutter, lead = (0, NAME) if area.width < NARROW else (GUTTER, 0)
    room = Box(area.x + gutter, area.y + lead, area.width - gutter, 0)
    shape = trace.shape if len(trace.shape) == 2 else (1, max(trace.n, len(trace.inputs)))
    above = draw_array(scene, trace.inputs, shape, _read_by_shown(report, 0), room)
    size = f"{counted(shape[0], 'row')} of {shape[1]:,} values" if shape[0] > 1 else counted(trace.n, "value")
    _write_name(scene, room._replace(height=above.height), "Input", size)
    for launch, done in enumerate(trace.passes):
        before = trace.passes[launch - 1] if launch and done.carry is not None else None
        room = room._replace(y=above.bottom + GAP + lead + CARRY_ROOM * bool(before), height=BLOCK_HEIGHT)
        boxes = _draw_pass(whole, report, launch, room, before)
        below = _spanning(list(boxes.values()))
        if before:
            _draw_carries(scene, done, before, boxes, above, room)
            if _CARRY not in legend:
                legend.append(_CARRY)
        else:
            scene.path("funnel", _funnel(above, below))
        above = below
    room = room._replace(y=above.bottom + GAP + lead, height=32)
    answer = (
        _draw_vector(scene, report, room) if vector.is_vector(report) else _draw_answer(scene, report, room)
    )
    scene.path("funnel", _funnel(above, answer))
    return answer.bottom, legend


def _read_by_shown(report: Report, launch: int) -> set[int]:
    """The indices that the shown block reads of what a pass is given: the input, or the results before it."""
    trace, strips = (
        report.trace,
        [s for s in report.story.strips if s.space == "global" and s.role != "output"],
    )
    inputs = [strip for strip in strips if strip.array == trace.input_name]
    if launch != trace.shown.launch:
        strips = [] if launch else inputs
    elif launch:
        strips = [s for s in strips if s not in inputs and s.length >= trace.passes[launch - 1].outputs]
        strips.sort(key=lambda strip: strip.length)
    else:
        strips = inputs or strips
    if not strips:
        return set()
    return set(strips[0].indices[report.story.start[strips[0].first : strips[0].slots.stop] >= 0].tolist())


def _results(trace: Trace, done: Pass) -> list[Number]:
    """What each block leaves, if that is one value. There may be as many bins as blocks by chance."""
    shares_bins = trace.op in problems() and problems()[trace.op].answer == "bins"
    return done.partials.tolist() if done.outputs == done.blocks and not shares_bins else []


def _draw_pass(
    whole: Overview, report: Report, launch: int, room: Box, before: Pass | None
) -> dict[int, Box]:
    """`before` is the pass that left this one's carries. Returns the blocks that there is room for."""
    trace, scene = report.trace, whole.scene
    done, size = trace.passes[launch], "×".join(map(str, trimmed(trace.passes[launch].block)))
    blocks, several = done.blocks, len({each.kernel for each in trace.passes}) > 1
    details = f"{counted(blocks, 'block')} of {size} threads", counted(blocks, "block")
    if before and room.x < GUTTER:  # on a phone, more would lie under the carries' arrows
        details, several = ("", ""), False
    _write_name(
        scene,
        room,
        f"Pass {launch}" if trace.passes[1:] else "Launch",
        *details,
        kernel=done.kernel if several else "",
    )
    results = [] if before else _results(trace, done)
    focus = trace.shown.block if launch == trace.shown.launch else None
    numbers = before.partials.tolist() if before else results
    need = max((spellings(value)[0][1] * 13 for value in numbers[:256]), default=0) + 14 * bool(before)
    least = max(need, text_width(f"block {blocks - 1:,}", 10)) + 12
    chosen = window(blocks, focus or 0, max(3, int((room.width - 2 * SKIP) // least)))
    skips = np.cumsum([0, *(np.diff(chosen) > 1)])
    width = min(max(least, 110), (room.width - SKIP * skips[-1]) / len(chosen))
    left = room.centre - (width * len(chosen) + SKIP * skips[-1]) / 2
    read, boxes = _read_by_shown(report, launch + 1), {}
    for place, block in enumerate(chosen):
        box = boxes[block] = Box(left + place * width + skips[place] * SKIP, room.y, width, room.height)
        ink = "written" if block == focus else "read" if results and block in read else "live"
        value = fitted(results[block], width - 8, 13) if block < len(results) else ""
        if before and 0 <= (index := block + (done.carry or 0)) < len(numbers):
            value = f"+ {fitted(numbers[index], width - 22, 13)}"
        skipped = place and skips[place] > skips[place - 1]
        scene.path(ink, rectangle(box.grown(-1.5), 5))
        scene.write(
            Label(box.centre, box.y + 11 if value else box.middle, f"block {block:,}", 10, text_on(ink)),
            Label(box.centre, box.y + 27, value, 13, text_on(ink)),
            Label(box.x - SKIP / 2, box.middle, "…" if skipped else "", 13, "muted"),
        )
        whole.blocks.append((box, Shown(launch, block)))
    return boxes


def _draw_carries(
    scene: Scene, done: Pass, before: Pass, blocks: dict[int, Box], above: Box, room: Box
) -> None:
    """What the pass before left, each under the block whose total it began as, with an arrow to its taker."""
    carry, carries = done.carry or 0, before.partials.tolist()
    line = room._replace(y=above.bottom + GAP, height=CARRY_HEIGHT)
    cells = {block: box._replace(y=line.y, height=line.height) for block, box in blocks.items()}
    for block, cell in cells.items():
        text = fitted(carries[block], cell.width - 8, 13) if block < len(carries) else "…"
        ink = "partner" if 0 <= block - carry < done.blocks else "live"
        scene.paint(Patch.even(range(1), cell.grown(-0.6), 1), [ink], [text], 13)
    scene.arrows(
        [(cells[b + carry], box, "partner-arrow") for b, box in blocks.items() if b + carry in cells]
    )
    scene.path("funnel", _funnel(above, _spanning(list(cells.values()))))
    if room.x >= GUTTER:
        _write_name(scene, line, "Carries", "sums of earlier blocks")


def _spanning(boxes: list[Box]) -> Box:
    return boxes[0]._replace(width=boxes[-1].right - boxes[0].x)


def _draw_vector(scene: Scene, report: Report, room: Box) -> Box:
    """Its rows are named in the gutter, or on a phone in a small one of its own."""
    gutter, strip = vector.GUTTER, room._replace(height=vector.HEIGHT)
    if room.x >= GUTTER:
        strip = strip._replace(x=room.x - gutter, width=room.width + gutter)
    _write_name(scene, room._replace(height=vector.HEIGHT), "Answer", "")
    return vector.draw_vector(scene, report, strip, gutter, centred=True)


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


def _write_name(scene: Scene, room: Box, name: str, *details: str, kernel: str = "") -> None:
    if room.width < NARROW and room.x < GUTTER:
        text = shortened(
            " · ".join(filter(None, [name, kernel, details[-bool(kernel)]])), room.width, 12, "bold"
        )
        scene.write(Label(room.x, room.y - NAME / 2, text, 12, "text", "start", "bold"))
        return
    x, width = room.x - GUTTER, GUTTER - 8
    labels = [
        Label(x, 0, name, 13, "text", "start", "bold"),
        Label(x, 0, shortened(kernel, width, 11, "mono"), 11, "text", "start", "mono"),
        Label(x, 0, first_fitting(width, 11, *details), 11, "muted", "start"),
    ]
    labels = [label for label in labels if label.text]
    scene.write(
        *(each._replace(y=room.middle + 14 * i - 7 * (len(labels) - 1)) for i, each in enumerate(labels))
    )


def _funnel(above: Box, below: Box) -> str:
    y0, y1, half = above.bottom + 1, below.y, (above.bottom + below.y) / 2
    a, b, c, d = above.x + 3, below.x + 4, below.right - 4, above.right - 3
    return (
        f"M{a:.1f},{y0:.1f}C{a:.1f},{half:.1f} {b:.1f},{half:.1f} {b:.1f},{y1:.1f}H{c:.1f}"
        f"C{c:.1f},{half:.1f} {d:.1f},{half:.1f} {d:.1f},{y0:.1f}Z"
    )
