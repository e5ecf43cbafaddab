"""The bytes that a launch read, wrote and updated in each allocation."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

import numpy as np

from ....backends.model.persistent.usage import Use
from ....core.ptx.program import Program
from .pending import Action
from .spans import Spans


def spans_of(use: Use) -> Iterator[tuple[Action, Spans]]:
    """Each cell counts for the strongest thing done to it: a store, else an atomic, else a read."""
    part = use.touched
    written = use.written[part]
    stored = written if use.stored is None else use.stored[part]
    cells: dict[Action, np.ndarray] = {
        "writes": stored,
        "updates": written & ~stored,
        "reads": use.read[part] & ~written,
    }
    for action, chosen in cells.items():
        if spans := Spans.of_cells(chosen, use.allocation.address + part.start * use.cell, use.cell):
            yield action, spans


@lru_cache(maxsize=64)
def widest_fence(program: Program) -> Literal["", "device", "system"]:
    fences = [each for each in program.instructions if each.opcode in ("membar", "fence")]
    scopes = {modifier for each in fences for modifier in each.modifiers}
    return "system" if "sys" in scopes else "device" if scopes & {"gl", "gpu"} else ""
