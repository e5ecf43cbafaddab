"""A kernel's PTX, cut where it passes from one source line to another."""

import re
from dataclasses import dataclass
from itertools import groupby

from ...core.ptx.parser import parse
from ...core.trace.data import Trace


@dataclass(frozen=True)
class Part:
    line: int
    source: str
    ptx: tuple[str, ...]


def ptx_by_line(trace: Trace) -> list[Part]:
    """In the PTX's order, so a source line comes again wherever the compiler has moved or unrolled it."""
    program, source = parse(trace.ptx), trace.source.split("\n")
    labels = {site: name.partition("@")[0] for name, site in program.labels.items()}
    parts = []
    for line, instructions in groupby(program.instructions, lambda instruction: instruction.line):
        texts = []
        for instruction in instructions:
            texts += [f"{labels[instruction.site]}:"] if instruction.site in labels else []
            text = " ".join(program.text[slice(*instruction.span)].split())
            # A mangled name can be hundreds of characters long; its end is what tells it from others.
            texts += [re.sub(r"\b_Z[\w$]{24,}", lambda name: f"…{name[0][-16:]}", text)] if text else []
        parts.append(Part(line, source[line - 1] if 0 < line <= len(source) else "", tuple(texts)))
    return [part for part in parts if part.ptx]
