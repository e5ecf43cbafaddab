"""The scripts and styles of the widgets."""

from functools import cache
from pathlib import Path


@cache
def read(*names: str) -> str:
    """The texts of these files, one after another. A name is a path from this folder."""
    return "\n".join(Path(__file__).parent.joinpath(name).read_text(encoding="utf-8") for name in names)
