"""The band of the Memory overlay: one warp's request, drawn against the sectors that it moves."""

from itertools import groupby

from ...analysis.costs.requests import MemoryRequest, most_wasteful_request
from ...analysis.story import Step
from ...core.geometry import SECTOR
from ...core.text import counted
from ...core.trace.data import Kind, Trace
from ..canvas.drawing import Box, Label, first_fitting, text_width
from ..canvas.scene import SMALLEST_TYPE, Patch, Scene

_WIDEST_SECTOR, _CAPTION_TYPE = 176, 11
_VERBS = {Kind.LOAD: "reads", Kind.STORE: "writes", Kind.ATOMIC: "updates"}


def draw_sectors(scene: Scene, trace: Trace, step: Step, room: Box) -> tuple[str, ...]:
    """Gives the words for the band's margin, the longest first."""
    request = most_wasteful_request(trace, step)
    if request is None:
        words = first_fitting(room.width, _CAPTION_TYPE, "This step uses no global memory.", "Not used")
        scene.write(Label(room.x, room.middle, words, _CAPTION_TYPE, "muted", "start"))
        return ("not used",)
    sectors = request.sectors
    gap = 6 if room.width / len(sectors) >= 40 else 2
    pitch = min((room.width + gap) / len(sectors), _WIDEST_SECTOR)
    for place, sector in enumerate(sectors):
        _draw_sector(scene, request, sector, room._replace(x=room.x + place * pitch, width=pitch - gap))
    caption = first_fitting(room.width, _CAPTION_TYPE, *_captions(request))
    scene.write(Label(room.x, room.bottom + 9, caption, _CAPTION_TYPE, "text", "start"))
    used = f"{len(request.users) / request.moved_bytes:.0%}"
    return f"{used} is used", f"{used} used", used


def _draw_sector(scene: Scene, request: MemoryRequest, sector: int, box: Box) -> None:
    """Its bytes from left to right. A thread's bytes carry its number, where there is room for it."""
    users = [request.users.get(byte) for byte in range(sector * SECTOR, (sector + 1) * SECTOR)]
    left = box.x
    for thread, run in groupby(users):
        width = len(list(run)) * box.width / SECTOR
        text = "wasted" if thread is None else str(thread)
        texts = [text] if text_width(text, SMALLEST_TYPE) + 3 <= width else []
        patch = Patch(range(1), (left,), (width,), box.y, box.height)
        scene.paint(patch, ["wasted" if thread is None else "used"], texts, SMALLEST_TYPE)
        left += width


def _captions(request: MemoryRequest) -> tuple[str, ...]:
    sectors, moved, used = counted(len(request.sectors), "sector"), request.moved_bytes, len(request.users)
    name = request.array.parameter or request.array.name
    who = f"Warp {request.warp} {_VERBS[request.kind]} the array {name}"
    waste = f"{request.wasted_bytes:,} of them are wasted" if request.wasted_bytes else "none is wasted"
    return (
        f"{who}. That moves {sectors}, or {moved:,} bytes, and {waste}.",
        f"{who}: {sectors}, {used:,} of {moved:,} bytes used",
        f"Warp {request.warp}: {sectors}, {used:,} of {moved:,} bytes used",
        sectors,
    )
