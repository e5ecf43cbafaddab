"""A few of one step's moves, large enough to read: the cells before, the arrows, and the cells after."""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

import numpy as np

from ..canvas.drawing import NARROW, Box, Label, first_fitting, shortened, text_width
from ..canvas.numbers import spellings
from ..canvas.scene import PADDING, SMALLEST_TYPE, Flight, Patch, Scene
from .cells import Cells, Overlay, strip_titles
from .links import Link

SKIP = 14
"""The room for an ellipsis where cells are left out."""


Source = tuple[int, int]
"""A slot, and the layer in which it is read."""


@dataclass
class Selection:
    sources: set[Source] = field(default_factory=set)
    threads: dict[int, set[int]] = field(default_factory=dict)
    """For each cell written, the threads that write it."""
    links: list[Link] = field(default_factory=list)
    cut: set[int] = field(default_factory=set)
    """The cells written that have operands which are not here."""
    more: bool = False
    """Whether the step has other moves too."""

    @property
    def read(self) -> list[int]:
        return [slot for slot, _ in sorted(self.sources)]

    @property
    def slots(self) -> set[int]:
        return {*self.read, *self.threads}


def _gutter(area: Box) -> float:
    return 52 if area.width < NARROW else 78


def magnify(scene: Scene, cells: Cells, step: int, overlay: Overlay, area: Box) -> set[int]:
    """Draw into `area`, and return the slots shown."""
    room = Box(area.x + _gutter(area), area.y + 4, area.width - _gutter(area) - SKIP - 2, area.height - 8)
    chosen, width, size = _fit(cells, step, room.width)
    if not chosen.threads:
        scene.write(
            Label(area.centre, area.middle, "No cell that is drawn changes in this step.", 13, "muted")
        )
        return set()

    height = min(30, (room.height - 32) * 0.29)
    size = min(size, height - 3)
    head = Box(room.x, room.y + 16, room.width, height)
    top = _row(cells, chosen.read, head, width) if chosen.sources else None
    foot = Box(room.x, room.bottom - 28 - height, room.width, height)
    if top and set(chosen.threads) <= set(top.slots):
        written = tuple(sorted(chosen.threads))
        bottom = Patch(
            written, tuple(top.box(slot).x for slot in written), (width,) * len(written), foot.y, height
        )
    else:
        bottom = _row(cells, sorted(chosen.threads), foot, width, top.bounds.width if top else 0)

    cells.paint(scene, bottom, cells.after(step, overlay), size, cells.faults(step))
    _write_places(scene, cells, bottom, bottom.top + height + 8, area, "after")
    _write_threads(scene, bottom, chosen, area)
    scene.more_into([bottom.box(slot) for slot in sorted(chosen.cut)])
    if top:
        odd = any(layer for _, layer in chosen.sources)
        _write_places(scene, cells, top, top.top - 8, area, "read" if odd else "before")
        _draw_reads(scene, cells, step, overlay, chosen, top, bottom, size)
    return chosen.slots


@lru_cache(maxsize=1)  # a step is drawn under each overlay in turn
def _fit(cells: Cells, step: int, room: float) -> tuple[Selection, float, float]:
    """As many moves as fit with their numbers in full; then the cell width and the type size."""
    for most in (16, 14, 12, 10, 8, 6, 4, 2):
        chosen = _select(cells, step, most)
        numbers = [
            cells.number_of(cells.before(step, "values", layer).held[s]) for s, layer in chosen.sources
        ]
        numbers += [cells.number(step, s) for s in chosen.threads]
        need = max((spellings(number)[0][1] for number in numbers), default=1)
        index = max((text_width(f"[{cells.indices[s]}]", 10) for s in chosen.slots), default=0)
        rows = [chosen.read, sorted(chosen.threads)]
        width = min((room - SKIP * sum(_skips(cells, row))) / max(len(row), 1) for row in rows)
        size = min(15, int((width - PADDING - 5) / need))
        if size >= 13 and width >= max(index + 3, 34):
            break
    size = max(size, SMALLEST_TYPE)
    return chosen, min(width, max(64, need * size + 16)), size


def _select(cells: Cells, step: int, most: int) -> Selection:
    """Whole cells' worth of moves, with at most `most` cells a row.

    They begin with the first stale read, or at a finding, or else with the first move.
    """
    links, chosen, faults = cells.links[step], Selection(), cells.faults(step)
    lost = links.ink == "lost"
    order = np.lexsort((links.thread, lost, links.target))
    at_fault = np.isin(links.source[order], faults) | np.isin(links.target[order], faults)
    if len(telling := [*np.flatnonzero(links.ink[order] == "stale")[:1], *np.flatnonzero(at_fault)[:1]]):
        order = np.roll(order, -int(np.searchsorted(links.target[order], links.target[order[telling[0]]])))
    for target, group in groupby(order[: 64 * most].tolist(), lambda row: int(links.target[row])):
        own = [link for link in dict.fromkeys(map(links.link, group)) if link.source >= 0]
        own.sort(key=lambda link: (link.ink == "lost", link.ink != "stale", link.source not in faults))
        sources = list(dict.fromkeys(link[:2] for link in own))
        if chosen.threads and (len(chosen.sources | set(sources)) > most or len(chosen.threads) == most):
            break
        chosen.sources.update(sources[:most])
        chosen.threads[target] = set(links.thread[links.target == target].tolist())
        shown = [link for link in own if link[:2] in chosen.sources]
        chosen.links += sorted(shown)
        operands = np.count_nonzero((links.target == target) & (links.source >= 0) & ~lost)
        if sum(link.ink != "lost" for link in shown) < operands or target in cells.story.steps[step].partial:
            chosen.cut.add(target)
    chosen.more = not set(links.source.tolist()) <= {*chosen.read, -1}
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


def _draw_reads(
    scene: Scene,
    cells: Cells,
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
        cells.paint(scene, patch, cells.before(step, overlay, layer), size, cells.faults(step))
    arrows = []
    for source, layer, target, ink in chosen.links:
        start, end, look = boxes[source, layer], bottom.box(target), cells.before(step, overlay, layer)
        arrows.append((start, end, f"{ink}-arrow"))
        if ink != "lost":
            text = cells.text(look, source, start.width, size)
            scene.flights.append(Flight(start, end, look.inks[source], text, size))
    scene.arrows(arrows)
    gaps = [top.at(place) for place, skip in enumerate(_skips(cells, list(top.slots))) if skip]
    places = [box.x - SKIP / 2 for box in gaps] + [top.bounds.right + SKIP / 2] * chosen.more
    scene.write(*(Label(x, top.bounds.middle, "…", 10, "muted") for x in places))


def _write_places(scene: Scene, cells: Cells, patch: Patch, y: float, area: Box, when: str) -> None:
    """Each cell's index, and in the gutter the arrays that they are in."""
    names = dict.fromkeys(strip_titles(cells.strip(slot))[-1] for slot in patch.slots)
    middle, x = patch.bounds.middle, area.x + 8
    indices = []
    for place, slot in enumerate(patch.slots):
        index = f"[{cells.indices[slot]}]"
        named = strip_titles(cells.strip(slot))[-1] + index
        text = named if len(names) > 1 and text_width(named, 10) + 4 <= patch.widths[0] else index
        indices.append(Label(patch.at(place).centre, y, text, 10, "muted"))
    scene.write(
        Label(x, middle - 7, when, 12, "text", "start", "bold"),
        Label(x, middle + 6, shortened(", ".join(names), _gutter(area) - 10, 10.5), 10.5, "muted", "start"),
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
