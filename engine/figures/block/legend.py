"""What the colours mean. It depends on the run and the overlay, not on the step, so that it keeps still."""

from functools import lru_cache

from ..canvas.drawing import SHADES
from ..canvas.key import Entry
from .cells import BlockCells, Overlay

_CELLS: dict[Overlay, list[Entry]] = {
    "values": [
        (("read", "partner"), "read"),
        (("written",), "written"),
        (("needed",), "still needed"),
        (("spent",), "no longer needed"),
    ],
    "warps": [(("even-warp", "odd-warp"), "warp (a group of 32 threads): even, odd")],
    "banks": [
        (("served",), "bank (one of 32 in shared memory)"),
        (("conflict",), "bank conflict: must wait"),
    ],
    "memory": [((), "s3: sector 3 (32 bytes of global memory)"), (("used",), "used")],
}
_BAND: dict[Overlay, list[Entry]] = {
    "values": [(("working",), "thread active"), (("idle",), "thread idle")],
    "warps": [
        (("working",), "thread active"),
        (("stalled",), "idle while its warp works"),
        (("idle",), "whole warp idle"),
    ],
    "banks": [((), "×2: two different cells wanted from one bank")],
    "memory": [(("wasted",), "moved, but wasted")],
}

_OF_VALUES = {("stale",), ("lost",), ("padding",), SHADES, ("unwritten",), ()}
"""The inks of the entries that an overlay has no use for."""
_ROUTINE = {"needed", "spent", "working", "idle", "unwritten"}
"""The inks of every run, which the picture's own labels nearly explain."""
_BARRIERS = {"barrier", "warp-barrier"}
_WARP: Entry = ((), "A warp is 32 threads that run together.")


def parted(cells: BlockCells, overlay: Overlay, band: bool, shaded: bool) -> tuple[list[Entry], list[Entry]]:
    """The entries that the player always shows, and those that it shows when asked."""
    whole = entries(cells, overlay, band, shaded)
    faulty, values = bool(cells.report.findings), overlay == "values"
    routine = (_ROUTINE if values else set()) | (set() if faulty else _BARRIERS)
    rest = [entry for entry in whole if routine.intersection(entry[0])]
    short = [entry for entry in whole if entry not in rest]
    return ([*short, _WARP] if values and band and not faulty else short), rest


def entries(cells: BlockCells, overlay: Overlay, band: bool = True, shaded: bool = False) -> list[Entry]:
    """`band` is whether the picture has the band of threads or banks, and `shaded` a shaded map."""
    values = overlay == "values"
    occasional = [
        entry
        for entry in _occasional(cells)
        if (values or entry[0] not in _OF_VALUES) and (shaded or entry[0] != SHADES)
    ]
    return [*_CELLS[overlay], *(_BAND[overlay] if band else ()), *occasional]


@lru_cache(maxsize=2)
def _occasional(cells: BlockCells) -> list[Entry]:
    """The entries for what only some runs have."""
    story = cells.story
    barriers = {step.barrier for step in story.steps}
    numbers = [value.number for value in story.values]
    unset_read = any(
        (cells.held(i - 1)[k.source[k.source >= 0]] < 0).any() for i, k in enumerate(cells.links)
    )
    odd = {read.kind for step in story.steps for read in step.odd_reads if read.raced}
    in_turn = all((step.moves.turn[step.moves.chooser >= 0] >= 0).all() for step in story.steps)
    occasional: list[tuple[object, Entry]] = [
        (odd, (("stale",), "stale read" if odd == {"stale"} else "read too early or too late")),
        (any("lost" in links.by_ink for links in cells.links), (("lost",), "its write is lost")),
        (
            any(cells.padded(step.cells).any() for step in story.steps),
            (("padding",), "padding or constant"),
        ),
        (
            cells.bins,
            (("queued",), "waiting threads, the first at the bottom" if in_turn else "waiting threads"),
        ),
        (True, (SHADES, "low to high value")),
        (any(len(step.partial) for step in story.steps), (("undrawn-arrow",), "more operands, not drawn")),
        ("block" in barriers, (("barrier",), "barrier: the block waits")),
        ("warp" in barriers, (("warp-barrier",), "warp barrier: the warp waits")),
        ("unwritten" in cells.resting(0).inks, (("unwritten",), "not written yet")),
        (unset_read or None in numbers, (("garbage",), "? unknown value")),
        (cells.outside.any(), (("outside",), "out of bounds")),
        (any(f.slot is not None for f in cells.report.findings), (("finding",), "fault")),
        (
            any(isinstance(n, float) and n % 1 > 0 for n in numbers),
            ((), "numbers are rounded"),
        ),
    ]
    return [entry for present, entry in occasional if present]
