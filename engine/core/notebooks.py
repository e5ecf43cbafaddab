"""The code cells of a Jupyter notebook."""

import json
import re
from pathlib import PurePath

from .errors import InputError

_CELL = re.compile(r"(.*\.ipynb):cell (\d+)", re.I | re.S)


def code_cells(notebook: str) -> dict[int, str]:
    """Each code cell's text, by its position among all cells, from 1."""
    try:
        cells = enumerate(json.loads(notebook)["cells"], 1)
        return {number: "".join(cell["source"]) for number, cell in cells if cell["cell_type"] == "code"}
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            "This .ipynb file is not a Jupyter notebook. Save it again from Jupyter or Colab."
        ) from None


def cell_name(notebook: str, number: int) -> str:
    """What stands for a cell wherever a file is named."""
    return f"{notebook}:cell {number}"


def file_and_cell(name: str) -> tuple[str, int | None]:
    """The reverse of `cell_name`. An ordinary file has no cell."""
    found = _CELL.fullmatch(name)
    return (found[1], int(found[2])) if found else (name, None)


def short_name(name: str) -> str:
    """A file's name without its folder, or a cell's without its notebook."""
    file, cell = file_and_cell(name)
    return f"cell {cell}" if cell else PurePath(file).name
