"""Notebooks. Python cells run as one Numba script, and C++ cells as the programs that Colab would build."""

import os
import re
import sys
from pathlib import Path

from ....compiler import limits
from ....core.files import from_here, read_bytes
from ....core.notebooks import cell_name, code_cells
from ....core.text import text_of
from ....core.trace.journal import HostCall
from ..device import Device
from ..numba import stand_in_for_driver
from ..program import HostProgram
from .cells import NotebookCells


def run(program: HostProgram, device: Device) -> int:
    """Runs the cells from top to bottom. An exception ends the run, but a failed shell line does not."""
    path = Path(program.name).absolute()
    texts = code_cells(text_of(read_bytes(path, 16 * limits.FILE_BYTES, "a notebook")))
    os.environ["MPLBACKEND"] = "agg"  # so that no window waits to be closed
    sys.argv = [program.name, *program.arguments]
    stand_in_for_driver(device)
    cells = NotebookCells(device, path.parent)
    if not any(text.strip() for text in texts.values()):
        device.note(HostCall(""), "The notebook has no code cells.")
    for number, text in texts.items():
        name, text = cell_name(from_here(os.path.normpath(path)), number), re.sub(r"\r\n?", "\n", text)
        device.add_source(name, text)
        if not cells.run(name, text):
            return 1
    return cells.finish()
