"""What the readers of host code need to know about a kernel."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from . import declarations
from .chunks import Chunk
from .declarations import Declared
from .extract import DEFINE, SourceProgram


@dataclass(frozen=True)
class KernelHead:
    parameters: Sequence[Declared]
    template: Sequence[Declared]
    words: frozenset[str]
    """The names in it, and in the helpers and macros that it uses."""
    numbers: frozenset[int]
    """The whole numbers that are written out in it or in its helpers."""
    defined_numbers: frozenset[int]
    """Those in the macros and constants that it uses."""


def kernel_head(program: SourceProgram, kernel: Chunk) -> KernelHead:
    kept = program.needed(kernel)
    words = program.expanded(word for chunk in kept for word in chunk.words)
    directives = (each.text for file in program.files for each in file.directives)
    macros = [text for text in directives if (macro := DEFINE.match(text)) and macro[1] in words]
    return KernelHead(
        declarations.parameters(kernel),
        declarations.template_parameters(kernel),
        frozenset(words),
        _numbers(word for chunk in kept if chunk.call for word in chunk.words),
        _numbers([*macros, *(word for chunk in kept if not chunk.call for word in chunk.words)]),
    )


def _numbers(texts: Iterable[str]) -> frozenset[int]:
    return frozenset(map(int, re.findall(r"(?<![\w.])(\d{1,12})[uUlL]*(?![\w.])", " ".join(texts))))
