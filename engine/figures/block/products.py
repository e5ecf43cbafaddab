"""The magnifier for a sum of products: one thread's factors, pair above pair, and the sum that they give."""

import numpy as np

from ...analysis.membership import among
from ...core.text import counted
from ..canvas.drawing import NARROW, Box, Label, first_fitting, shortened, text_width
from ..canvas.numbers import spellings
from ..canvas.scene import Patch, Scene
from .cells import BlockCells, Overlay

_SIGN = 13
"""The room for a plus sign between two pairs."""
_SIZE = 13


def magnify_products(scene: Scene, cells: BlockCells, step: int, overlay: Overlay, area: Box) -> set[int]:
    """Draw into `area`, and return the slots of the sum and its operands; none if it cannot be drawn."""
    links, factors = cells.links[step], cells.story.steps[step].factors
    target = _telling_target(cells, step)
    own = np.flatnonzero((links.target == target) & (links.source >= 0))
    lines = [own[among(links.source[own], strip.slots)] for strip in factors]
    if not len(lines[0]) or len(lines[0]) != len(lines[1]):
        return set()
    earlier = np.setdiff1d(own, lines).tolist()[:1]
    shown = [cells.before(step, "values", int(links.layer[row])).held[links.source[row]] for row in own]
    width = max(
        *(
            spellings(cells.number_of(shown[place]))[0][1] * _SIZE + 10
            for place in own.searchsorted(lines).flat
        ),
        *(text_width(cells.brackets(links.source[row]), 10) - _SIGN + 5 for line in lines for row in line),
        24,
    )
    total = max(spellings(cells.number(step, target))[0][1] * _SIZE + 14, 52)
    gutter = 30 if area.width < NARROW else 60
    room = area.width - gutter - (total + _SIGN + 3) * (1 + len(earlier)) - 2 * _SIGN - 8
    count = max(1, min(len(lines[0]), int(room // (width + _SIGN))))
    alarming = (links.ink[lines] == "stale") | among(links.source[lines], cells.faults(step))
    first = min(int(alarming.any(axis=0).argmax()), len(lines[0]) - count)

    height = min(28, (area.height - 62) / 2)
    middle, left = area.y + (area.height - 16) / 2, area.x + gutter + (_SIGN if first else 0)
    lefts = (left + np.arange(count) * (width + _SIGN)).tolist()

    def paint(row: int, box: Box) -> None:
        look = cells.before(step, overlay, int(links.layer[row]))
        cells.paint(scene, Patch.even((int(links.source[row]),), box, 1), look, _SIZE, cells.faults(step))

    for strip, line, top in zip(factors, lines, (middle - 7 - height, middle + 7), strict=True):
        y = top - 7 if top < middle else top + height + 7
        name = shortened(strip.name, gutter - 10, 12, "bold")
        scene.write(Label(area.x + 8, top + height / 2, name, 12, "text", "start", "bold"))
        for row, x in zip(line[first:].tolist(), lefts, strict=False):
            paint(row, Box(x, top, width, height))
            scene.write(Label(x + width / 2, y, cells.brackets(links.source[row]), 10, "muted"))
    signs = [(x + width / 2, "×") for x in lefts] + [(x - _SIGN / 2, "+") for x in lefts[1:]]
    x = lefts[-1] + width
    if first:
        signs.append((left - _SIGN / 2 - 1, "…"))
    if first + count < len(lines[0]):
        signs.append((x + _SIGN / 2 + 2, "…"))
        x += _SIGN + 2
    for row, sign, words in [*((row, "+", "so far") for row in earlier), (-1, "=", "new sum")]:
        box = Box(x + _SIGN + 3, middle - height / 2, total, height)
        if row < 0:
            cells.paint(
                scene, Patch.even((target,), box, 1), cells.after(step, overlay), _SIZE, cells.faults(step)
            )
        else:
            paint(row, box)
        scene.write(Label(box.centre, box.y - 7, words if earlier else "sum", 10, "muted"))
        signs.append((x + _SIGN / 2 + 1.5, sign))
        x = box.right
    who = f"Thread {links.thread[own[0]]} adds up {counted(len(lines[0]), 'product')}"
    note = first_fitting(area.width - 16, 10.5, f"{who}. Its cells are outlined above.", who)
    scene.write(
        *(Label(x, middle, sign, 12, "text") for x, sign in signs),
        Label(area.x + 8, area.bottom - 10, note, 10.5, "good", "start"),
    )
    return {*links.source[own].tolist(), target}


def _telling_target(cells: BlockCells, step: int) -> int:
    """The first sum with a stale read or a finding, or else the first that is drawn in full."""
    links = cells.links[step]
    whole = ~among(links.target, cells.story.steps[step].partial)
    alarming = (links.ink == "stale") | among(links.source, cells.faults(step))
    return next((int(links.target[rows.argmax()]) for rows in (whole & alarming, whole) if rows.any()), -1)
