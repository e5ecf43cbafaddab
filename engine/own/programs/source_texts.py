"""The text of a file that findings name, or of a notebook's cell."""

import linecache
from functools import cache
from pathlib import Path

from ...core.text import text_of


def remember(name: str, text: str) -> None:
    """Makes a cell's text known under its name, also to Python's tracebacks and to Numba."""
    linecache.cache[name] = len(text), None, [f"{line}\n" for line in text.split("\n")], name


@cache
def source_of(file: str) -> str:
    """Empty where a #line directive has named a file that is not there."""
    if file.endswith(".py") or not Path(file).is_file():  # a script may declare its encoding
        return "".join(linecache.getlines(file))
    return text_of(Path(file).read_bytes())
