"""A few of one step's moves, large enough to read: the cells before, the arrows, and the cells after."""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

import numpy as np

from ..canvas.drawing import Box, Label, first_fitting, line, rectangle, shortened, text_width
from ..canvas.numbers import spellings
from ..canvas.scene import PADDING, SMALLEST_TYPE, Flight, Patch, Scene
from .cells import Cells, Look, Overlay, strip_titles

GUTTER = 78
SKIP = 14
"""The room for an ellipsis where cells are left out."""


@dataclass
class Selection:
    sources: set[int] = field(default_factory=set)
    threads: dict[int, set[int]] = field(default_factory=dict)
    """For each cell written, the threads that write it."""
    links: list[tuple[int, int, bool]] = field(default_factory=list)
    more: bool = False
    """Whether the step has other moves too."""

    @property
    def slots(self) -> set[int]:
        return self.sources | set(self.threads)


def magnify(scene: Scene, cells: Cells, step: int, overlay: Overlay, area: Box) -> set[int]:
    """Draw into `area`, and return the slots shown."""
    room = Box(area.x + GUTTER, area.y + 4, area.width - GUTTER - SKIP - 2, area.height - 8)
    scene.path("panel", rectangle(area, 8))
    chosen, width, size = _fit(cells, step, room.width)
    if not chosen.threads:
        scene.write(
            Label(area.centre, area.middle, "No cell that is drawn here changes in this step.", 13, "muted")
        )
        return set()

    height = min(30, (room.height - 32) * 0.29)
    size = min(size, height - 3)
    in_place = set(chosen.threads) <= chosen.sources
    head = Box(room.x, room.y + 16, room.width, height)
    top = _row(cells, sorted(chosen.sources), head, width) if chosen.sources else None
    foot = Box(room.x, room.bottom - 28 - height, room.width, height)
    if in_place and top:
        written = tuple(slot for slot in top.slots if slot in chosen.threads)
        lefts = tuple(top.box(slot).x for slot in written)
        bottom = Patch(written, lefts, (width,) * len(written), foot.y, height)
    else:
        span = top.bounds.width if top else 0
        bottom = _row(cells, sorted(chosen.threads), foot, width, span)

    before, after = cells.before(step, overlay), cells.after(step, overlay)
    cells.paint(scene, bottom, after, size, cells.faults(step))
    _write_places(scene, cells, bottom, bottom.top + height + 8, area, "after")
    _write_threads(scene, bottom, chosen, area)
    if top:
        cells.paint(scene, top, before, size, cells.faults(step))
        _write_places(scene, cells, top, top.top - 8, area, "before")
        _draw_moves(scene, cells, chosen, top, bottom, before, size)
    if barrier := cells.story.steps[step].barrier:
        ink = "barrier" if barrier == "block" else "warp-barrier"
        scene.path(ink, line(area.x + 6, area.bottom, area.right - 6, area.bottom))
    return chosen.slots


@lru_cache(maxsize=1)  # a step is drawn under each overlay in turn
def _fit(cells: Cells, step: int, room: float) -> tuple[Selection, float, float]:
    """As many moves as fit with their numbers in full; then the cell width and the type size."""
    for most in (16, 14, 12, 10, 8, 6, 4, 2):
        chosen = _select(cells, step, most)
        numbers = [cells.number(step - 1, s) for s in chosen.sources]
        numbers += [cells.number(step, s) for s in chosen.threads]
        need = max((spellings(number)[0][1] for number in numbers), default=1)
        index = max((text_width(f"[{cells.indices[s]}]", 10) for s in chosen.slots), default=0)
        rows = [sorted(chosen.sources), sorted(chosen.threads)]
        width = min((room - SKIP * sum(_skips(cells, row))) / max(len(row), 1) for row in rows)
        size = min(15, int((width - PADDING - 5) / need))
        if size >= 13 and width >= max(index + 3, 34):
            break
    size = max(size, SMALLEST_TYPE)
    return chosen, min(width, max(64, need * size + 16)), size


def _select(cells: Cells, step: int, most: int) -> Selection:
    """Whole cells' worth of moves, from the first one or from a finding, with at most `most` cells a row."""
    links, chosen = cells.links[step], Selection()
    order = np.lexsort((links.thread, links.target))
    faults = cells.faults(step)
    at_fault = np.flatnonzero(np.isin(links.source[order], faults) | np.isin(links.target[order], faults))
    if len(at_fault):
        target = links.target[order[at_fault[0]]]
        order = np.roll(order, -int(np.searchsorted(links.target[order], target)))
    for target, group in groupby(order[: 64 * most].tolist(), lambda row: int(links.target[row])):
        rows = list(group)
        sources = [source for source in dict.fromkeys(links.source[rows].tolist()) if source >= 0]
        if chosen.threads and (len(chosen.sources | set(sources)) > most or len(chosen.threads) == most):
            break
        chosen.sources.update(sorted(sources, key=lambda source: source not in faults)[:most])
        chosen.threads[target] = set(links.thread[links.target == target].tolist())
        each = {(int(links.source[row]), target, bool(links.partner[row])) for row in rows}
        chosen.links += sorted(link for link in each if link[0] in chosen.sources)
    chosen.more = not set(links.source.tolist()) <= chosen.sources | {-1}
    return chosen


def _skips(cells: Cells, slots: list[int]) -> list[bool]:
    """For each slot, whether it does not follow on from the one before."""
    return [
        bool(
            i
            and (
                cells.indices[s] != cells.indices[slots[i - 1]] + 1
                or cells.strip(s) is not cells.strip(slots[i - 1])
            )
        )
        for i, s in enumerate(slots)
    ]


def _row(cells: Cells, slots: list[int], room: Box, width: float, span: float = 0) -> Patch:
    """Centred in `room`, and spread over `span` if that leaves gaps."""
    offsets = np.arange(len(slots)) * width + np.cumsum(_skips(cells, slots)) * SKIP
    if span > offsets[-1] + 2 * width:
        offsets = np.arange(len(slots)) * span / len(slots)
    lefts = room.centre - (offsets[-1] + width) / 2 + offsets
    return Patch(tuple(slots), tuple(lefts.tolist()), (width,) * len(slots), room.y, room.height)


def _draw_moves(
    scene: Scene, cells: Cells, chosen: Selection, top: Patch, bottom: Patch, before: Look, size: float
) -> None:
    arrows = []
    for source, target, partner in chosen.links:
        start, end = top.box(source), bottom.box(target)
        arrows.append((start, end, "partner-arrow" if partner else "read-arrow"))
        scene.flights.append(
            Flight(start, end, before.inks[source], cells.text(before, source, start.width, size), size)
        )
    scene.arrows(arrows)
    gaps = [
        top.box(slot) for slot, skip in zip(top.slots, _skips(cells, list(top.slots)), strict=True) if skip
    ]
    places = [box.x - SKIP / 2 for box in gaps] + [top.bounds.right + SKIP / 2] * chosen.more
    scene.write(*(Label(x, top.bounds.middle, "…", 10, "muted") for x in places))


def _write_places(scene: Scene, cells: Cells, patch: Patch, y: float, area: Box, when: str) -> None:
    """Each cell's index, and in the gutter the arrays that they are in."""
    names = dict.fromkeys(strip_titles(cells.strip(slot))[-1] for slot in patch.slots)
    middle, x = patch.bounds.middle, area.x + 10
    indices = []
    for slot in patch.slots:
        index = f"[{cells.indices[slot]}]"
        named = strip_titles(cells.strip(slot))[-1] + index
        text = named if len(names) > 1 and text_width(named, 10) + 4 <= patch.widths[0] else index
        indices.append(Label(patch.box(slot).centre, y, text, 10, "muted"))
    scene.write(
        Label(x, middle - 7, when, 12, "text", "start", "bold"),
        Label(x, middle + 6, shortened(", ".join(names), GUTTER - 12, 10.5), 10.5, "muted", "start"),
        *(label for label in indices if label.box.width <= patch.widths[0]),
    )


def _write_threads(scene: Scene, patch: Patch, chosen: Selection, area: Box) -> None:
    y, labels = patch.bounds.bottom + 21, []
    room = min([*np.diff(patch.lefts), 2 * (area.right - patch.box(patch.slots[-1]).centre), 160]) - 3
    for slot in patch.slots:
        first, *others = sorted(chosen.threads[slot])
        wordings = (
            (f"{len(others) + 1} threads", f"{first}…{others[-1]}", f"{first}, …")
            if others
            else (str(first),)
        )
        labels.append(Label(patch.box(slot).centre, y, first_fitting(room, 10.5, *wordings), 10.5, "good"))
    scene.write(Label(area.x + 10, y, "by thread", 10.5, "good", "start"), *labels)
