"""The scripts, styles and icon that lie beside the widgets."""

from functools import cache
from pathlib import Path


@cache
def read(*names: str) -> str:
    """Their texts, one after another."""
    return "\n".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)
