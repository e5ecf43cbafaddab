"""The band under a picture: the block's threads warp by warp, or one warp's requests bank by bank."""

import math
from functools import lru_cache

import numpy as np

from ...analysis.membership import among
from ...analysis.story import BANKS, Step
from ...core.geometry import WARP
from ...core.trace.data import Trace
from ..canvas.drawing import Box, Label, first_fitting, line, text_width
from ..canvas.scene import SMALLEST_TYPE, Patch, Scene, Spot
from .cells import BlockCells, Overlay
from .row_names import between_margins
from .sectors import draw_sectors

HEIGHT = 36
_CELL = 20
_MOST_ROWS = 8
"""The most rows of a 2-D block that the band can show as rows."""


def draw_band(scene: Scene, cells: BlockCells, step: int, overlay: Overlay, area: Box) -> None:
    room = between_margins(cells, area)._replace(height=_CELL)
    scene.path("rule", line(area.x, area.y - 7, area.right, area.y - 7))
    if overlay == "banks":
        heading, detail = "banks", _draw_banks(scene, cells.report.trace, cells.story.steps[step], room)
    elif overlay == "memory":
        heading, detail = "sectors", draw_sectors(scene, cells.report.trace, cells.story.steps[step], room)
    else:
        trace, active = cells.report.trace, cells.story.steps[step].active
        working, block = (
            among(np.arange(cells.story.threads), active),
            trace.passes[trace.shown.launch].block,
        )
        if overlay == "values" and block[2] == 1 < block[1] <= _MOST_ROWS and block[0] > 1:
            _draw_rows(scene, working, block[0], step, room)
        else:
            scene.add(_warps(working.tobytes(), step, overlay == "warps", room))
        heading, count = "threads", f"{len(active):,}"
        detail = f"{count} of {len(working):,} active", f"{count} active", count
    scene.write(
        Label(room.x - 9, room.y + 5, heading, 12.5, "text", "end", "bold"),
        Label(
            room.x - 9, room.y + 19, first_fitting(room.x - area.x - 9, 10.5, *detail), 10.5, "muted", "end"
        ),
    )


def _draw_rows(scene: Scene, working: np.ndarray, columns: int, step: int, room: Box) -> None:
    """A 2-D block, as it is launched."""
    words = f"{columns} × {len(working) // columns}: x across, y down"
    width = min(room.width - text_width(words, 10.5) - 8, 22 * columns)
    box = Box(room.x, room.y - 2, width, min(HEIGHT, 14 * len(working) / columns))
    patch = Patch.even(range(len(working)), box, columns)
    scene.paint(patch, np.where(working, "working", "idle").tolist())
    scene.spots.append(Spot(patch, step, "threads"))
    scene.write(Label(box.right + 8, box.middle, words, 10.5, "muted", "start"))


@lru_cache(maxsize=256)
def _warps(active: bytes, step: int, divergence: bool, room: Box) -> Scene:
    """`active` has a flag for each thread. With `divergence`, those that idle in a busy warp are marked."""
    scene, working, threads = Scene(), np.frombuffer(active, bool), len(active)
    warps = math.ceil(threads / WARP)
    gap = 8 if room.width / warps >= 48 else 3
    pitch = min((room.width + gap) / warps, 58 * threads + gap)
    columns = next((c for c in (32, 16) if (pitch - gap) / c >= 4), 8)
    every = 2 ** max(0, math.ceil(math.log2(48 / pitch)))
    names = []
    for warp in range(warps):
        lanes = range(warp * WARP, min((warp + 1) * WARP, threads))
        box = Box(room.x + warp * pitch, room.y, pitch - gap, room.height)
        patch = Patch.even(lanes, box, min(columns, threads))
        busy = working[lanes.start : lanes.stop]
        resting = "stalled" if divergence and busy.any() else "idle"
        numbered = text_width(str(threads - 1), SMALLEST_TYPE) + 3 <= patch.widths[0]
        texts = [str(thread) for thread in lanes] if numbered else []
        scene.paint(patch, np.where(busy, "working", resting).tolist(), texts, SMALLEST_TYPE)
        scene.spots.append(Spot(patch, step, "threads"))
        if warp % every == 0:
            name = f"warp {warp}"
            x = box.x + max(box.width, text_width(name, 10)) / 2
            names.append(Label(x, box.bottom + 8, name, 10, "muted" if busy.any() else "on-spent"))
    scene.write(*(name for name in names if name.box.right <= room.right))
    return scene


def _draw_banks(scene: Scene, trace: Trace, step: Step, room: Box) -> tuple[str, ...]:
    warp, words = busiest_request(trace, step)
    patch = Patch.even(range(BANKS), room, BANKS)
    inks = np.select([words > 1, words == 1], ["conflict", "served"], "idle").tolist()
    texts = [f"×{count}" if count else "" for count in words]
    if max(text_width(text, SMALLEST_TYPE) for text in texts) > patch.widths[0] - 2:
        texts = [text.lstrip("×") for text in texts]
    texts = [text if text_width(text, SMALLEST_TYPE) <= patch.widths[0] else "" for text in texts]
    scene.paint(patch, inks, texts, SMALLEST_TYPE)
    numbered = range(0, BANKS, 1 if patch.widths[0] >= 13 else 2)
    scene.write(*(Label(patch.at(b).centre, room.bottom + 8, str(b), 10, "on-spent") for b in numbered))
    return ("not used",) if warp is None else (f"used by warp {warp}", f"warp {warp}")


def busiest_request(trace: Trace, step: Step) -> tuple[int | None, np.ndarray]:
    """The warp of the step's slowest shared access, and how many different words it asks of each bank.

    Shared memory serves 128 bytes at a time: a warp of 4-byte cells, or half a warp of 8-byte ones.
    """
    events = trace.events
    shared = [index for index, array in enumerate(trace.arrays) if array.space == "shared"]
    rows = step.events[among(events.array[step.events], shared)]
    requests: dict[tuple[int, int, int], dict[int, range]] = {}
    columns = (events.thread, events.site, events.part, events.offset, events.size)
    for thread, site, part, offset, size in zip(*(c[rows].tolist() for c in columns), strict=True):
        lanes = WARP * 4 // max(size, 4)
        asked = requests.setdefault((thread // lanes * lanes, site, part), {})
        asked.setdefault(thread, range(offset // 4, (offset + size + 3) // 4))

    def rank(words: np.ndarray) -> tuple[int, bool]:
        """Of equally slow requests, the one that the caption tells of."""
        return int(words.max()), step.named_bank is not None and bool(words[step.named_bank] > 1)

    worst: tuple[int | None, np.ndarray] = None, np.zeros(BANKS, int)
    for (first, _, _), asked in sorted(requests.items()):
        words = np.bincount([word % BANKS for word in set().union(*asked.values())], minlength=BANKS)
        if rank(words) > rank(worst[1]):
            worst = first // WARP, words
    return worst
