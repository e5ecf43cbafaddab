"""A few of one step's moves, large enough to read: the cells before, the arrows, and the cells after."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from ..canvas.drawing import NARROW, Box, Label, first_fitting, shortened, text_width
from ..canvas.numbers import spellings
from ..canvas.scene import PADDING, SMALLEST_TYPE, Flight, Patch, Scene
from .cells import BlockCells, Look, Overlay, strip_titles
from .selection import Selection, select

SKIP = 14
"""The room for an ellipsis where cells are left out."""


def _gutter(area: Box) -> float:
    return 52 if area.width < NARROW else 78


def magnify(scene: Scene, cells: BlockCells, step: int, overlay: Overlay, area: Box) -> set[int]:
    """Draw into `area`, and return the slots shown."""
    room = Box(area.x + _gutter(area), area.y + 4, area.width - _gutter(area) - SKIP - 2, area.height - 8)
    chosen, width, size = _fit(cells, step, room.width)
    if not chosen.threads:
        scene.write(
            Label(area.centre, area.middle, "No cell that is drawn changes in this step.", 13, "muted")
        )
        return set()

    above, below = (_depth(cells, slots) for slots in (chosen.read, chosen.threads))
    height = min(30, (room.height - 32) * (0.5 / (above + below) + 0.04))
    size = min(size, height - 2)
    head = Box(room.x, room.y + 16, room.width, height)
    top = _row(cells, chosen.read, head, width) if chosen.sources else None
    foot = Box(room.x, room.bottom - 28 - height * below, room.width, height)
    if top and (over := chosen.over()):
        lefts = tuple(top.box(source).x for source in over.values())
        bottom = Patch(tuple(over), lefts, (width,) * len(over), foot.y, height)
    else:
        bottom = _row(cells, sorted(chosen.threads), foot, width, top.bounds.width if top else 0)

    _paint(scene, cells, bottom, cells.after(step, overlay), size, step)
    _write_places(scene, cells, bottom, room.bottom - 20, area, "after")
    _write_threads(scene, bottom, chosen, area._replace(y=room.bottom - 7), cells.queues(step))
    scene.more_into([bottom.box(slot) for slot in sorted(chosen.cut)])
    if top:
        odd = any(layer for _, layer in chosen.sources)
        _write_places(scene, cells, top, top.top - 8, area, "read" if odd else "before")
        _draw_reads(scene, cells, step, overlay, chosen, top, bottom, size)
    return {member for slot in chosen.slots for member in cells.members(slot)}


def _depth(cells: BlockCells, slots: Iterable[int]) -> int:
    return max((len(cells.members(slot)) for slot in slots), default=1)


def _paint(scene: Scene, cells: BlockCells, leaders: Patch, look: Look, size: float, step: int) -> None:
    """Each cell, and under it those that travel with it."""
    stacks = [(cells.members(slot), left) for slot, left in zip(leaders.slots, leaders.lefts, strict=True)]
    for line in range(_depth(cells, leaders.slots)):
        slots, lefts = zip(*((stack[line], left) for stack, left in stacks if stack[line:]), strict=True)
        top = leaders.top + line * leaders.height
        patch = Patch(slots, lefts, leaders.widths[: len(slots)], top, leaders.height)
        cells.paint(scene, patch, look, size, cells.faults(step))


@lru_cache(maxsize=1)  # a step is drawn under each overlay in turn
def _fit(cells: BlockCells, step: int, room: float) -> tuple[Selection, float, float]:
    """As many moves as fit with their numbers in full; then the cell width and the type size."""
    for most in (16, 14, 12, 10, 8, 6, 4, 2):
        chosen = select(cells, step, most)
        numbers = [
            cells.number_of(cells.before(step, "values", layer).held[member])
            for slot, layer in chosen.sources
            for member in cells.members(slot)
        ]
        numbers += [cells.number(step, member) for slot in chosen.threads for member in cells.members(slot)]
        need = max((spellings(number)[0][1] for number in numbers), default=1)
        index = max((text_width(cells.brackets(s), 10) for s in chosen.slots), default=0)
        rows = [chosen.read, sorted(chosen.threads)]
        width = min((room - SKIP * sum(_skips(cells, row))) / max(len(row), 1) for row in rows)
        size = min(15, int((width - PADDING - 5) / need))
        if size >= 13 and width >= max(index + 3, 34):
            break
    size = max(size, SMALLEST_TYPE)
    return chosen, min(width, max(64, need * size + 16)), size


def _skips(cells: BlockCells, slots: list[int]) -> list[bool]:
    """For each slot, whether it does not follow on from the one before."""
    places = [(cells.strip(slot), cells.indices.item(slot)) for slot in slots]
    skips = [then != (strip, index + 1) for (strip, index), then in pairwise(places)]
    return [False, *skips] if slots else []


def _row(cells: BlockCells, slots: list[int], room: Box, width: float, span: float = 0) -> Patch:
    """Centred in `room`, and spread over `span` if that leaves gaps."""
    offsets = np.arange(len(slots)) * width + np.cumsum(_skips(cells, slots)) * SKIP
    if span > offsets[-1] + 2 * width:
        offsets = np.arange(len(slots)) * span / len(slots)
    lefts = room.centre - (offsets[-1] + width) / 2 + offsets
    return Patch(tuple(slots), tuple(lefts.tolist()), (width,) * len(slots), room.y, room.height)


def _draw_reads(
    scene: Scene,
    cells: BlockCells,
    step: int,
    overlay: Overlay,
    chosen: Selection,
    top: Patch,
    bottom: Patch,
    size: float,
) -> None:
    boxes = {source: top.at(place) for place, source in enumerate(sorted(chosen.sources))}
    for layer in sorted({layer for _, layer in boxes}):
        slots, lefts = zip(
            *((slot, box.x) for (slot, own), box in boxes.items() if own == layer), strict=True
        )
        patch = Patch(slots, lefts, top.widths[: len(slots)], top.top, top.height)
        _paint(scene, cells, patch, cells.before(step, overlay, layer), size, step)
    arrows = []
    for source, layer, target, ink in chosen.links:
        start, end, look = boxes[source, layer], bottom.box(target), cells.before(step, overlay, layer)
        members = cells.members(source)
        arrows.append((start._replace(height=start.height * len(members)), end, f"{ink}-arrow"))
        for line, member in enumerate(members if ink != "lost" else ()):
            down, text = line * start.height, cells.text(look, member, start.width, size)
            landing = end._replace(y=end.y + down * (line < len(cells.members(target))))
            scene.flights.append(
                Flight(start._replace(y=start.y + down), landing, look.in_flight(member, ink), text, size)
            )
    scene.arrows(arrows)
    gaps = [top.at(place) for place, skip in enumerate(_skips(cells, list(top.slots))) if skip]
    places = [box.x - SKIP / 2 for box in gaps]
    if chosen.more:
        places.append(top.bounds.right + SKIP / 2)
    scene.write(*(Label(x, top.bounds.middle, "…", 10, "muted") for x in places))


def _write_places(scene: Scene, cells: BlockCells, patch: Patch, y: float, area: Box, when: str) -> None:
    """Each cell's index, and in the gutter the arrays that they are in."""
    names = dict.fromkeys(strip_titles(cells.strip(slot))[-1] for slot in patch.slots)
    middle, x = patch.bounds.middle, area.x + 8
    indices = []
    for place, slot in enumerate(patch.slots):
        index = cells.brackets(slot)
        text = index
        if len(names) > 1:
            named = ", ".join(strip_titles(strip)[-1] + index for strip in cells.bundle(cells.strip(slot)))
            text = named if text_width(named, 10) + 4 <= patch.widths[0] else index
        indices.append(Label(patch.at(place).centre, y, text, 10, "muted"))
    bundles, room = {cells.bundle(cells.strip(slot)) for slot in patch.slots}, _gutter(area) - 10
    bundle = bundles.pop() if len(bundles) == 1 else ()
    lines = [(middle + line * patch.height, strip.name) for line, strip in enumerate(bundle)]
    scene.write(
        Label(x, y if bundle[1:] else middle - 7, when, 12, "text", "start", "bold"),
        *(
            Label(x, at, shortened(name, room, 10.5), 10.5, "muted", "start")
            for at, name in (lines if bundle[1:] else [(middle + 6, ", ".join(names))])
        ),
        *(label for label in indices if text_width(label.text, 10) <= patch.widths[0]),
    )


def _write_threads(
    scene: Scene, patch: Patch, chosen: Selection, area: Box, queues: Mapping[int, Sequence[int]]
) -> None:
    y, labels = area.y, []
    room = min([*np.diff(patch.lefts), 2 * (area.right - patch.box(patch.slots[-1]).centre), 160]) - 3
    for slot in patch.slots:
        first, *others = queue = queues.get(slot) or sorted(chosen.threads[slot])
        if not others:
            wordings = [str(first)]
        elif queues:
            wordings = [
                ", ".join(map(str, queue[:k])) + (", …" if k < len(queue) else "") for k in range(8, 0, -1)
            ]
        else:
            wordings = [f"{len(queue)} threads", f"{first}…{others[-1]}", f"{first}, …"]
        labels.append(Label(patch.box(slot).centre, y, first_fitting(room, 10.5, *wordings), 10.5, "good"))
    scene.write(
        Label(
            area.x + 8,
            y,
            first_fitting(_gutter(area) - 10, 10.5, "by thread", "thread"),
            10.5,
            "good",
            "start",
        ),
        *labels,
    )
