"""A compiled kernel: all that either back end needs to run it."""

from dataclasses import dataclass
from typing import Literal

Language = Literal["numba", "cuda"]

SOURCE_NAMES: dict[Language, str] = {"numba": "kernel.py", "cuda": "kernel.cu"}
"""Every kernel is compiled under one of these file names, which is how its own lines are told in the
PTX from those of headers and helpers."""


@dataclass(frozen=True)
class Kernel:
    name: str
    """As written in the source."""
    entry: str
    """As written in the PTX."""
    language: Language
    source: str
    """The text that the PTX's line numbers refer to."""
    ptx: str
