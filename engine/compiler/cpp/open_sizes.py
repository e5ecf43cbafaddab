"""Values for the sizes that a source leaves open: template parameters, and macros that it never defines.

Only a name says what such a size is for. The report says which values were compiled.
"""

import math
import re

from ...core.geometry import WARP, dim3
from ..settings import CompileSettings

_MEANINGS = {
    "x": r"(block|threads|b)(dim|size)?x",
    "y": r"(block|threads|b)(dim|size)?y|blockrows",
    "z": r"(block|threads|b)(dim|size)?z",
    "threads": r"(block|blk|cta|tb)(size|dim|threads|width)?"
    r"|(n|num)?threads(per(block|cta)|inblock)?|tpb|bs|nt",
    "tile": r"(tile|section)(size|dim|width)?",
    "lanes": r"(logical)?warp(size|threads|width)?|lanes|.*groupsize",
    "warps": r"(n|num)?warps.*",
    "vector": r".*(vec|pack).*",
    "items": r".*(perthread|items|unroll|coars|factor|ilp).*|[iev]pt",
    "radius": r"(filter|mask|stencil)?radius",
    "bins": r"(n|num)?(bins|buckets)",
    "rows": r"(n|num)?rows|m|height",
    "columns": r"(n|num)?col(umn)?s|[cdk]|(hidden|head|embed)(size|dim)?|dim|width",
    "n": r"n|(array|data|input)?(size|len(gth)?)|count|num(el|elements|elems)",
}
_USUAL = {"items": 1, "radius": 2, "bins": 16}
_USUAL_BLOCKS = ((128,), (16, 16), (8, 8, 4))
_USUAL_SHAPES = ((1000,), (40, 72))


def meaning_of(name: str) -> str | None:
    plain = re.sub(r"^k(?=[A-Z_])|_", "", name).lower()
    return next((meaning for meaning, names in _MEANINGS.items() if re.fullmatch(names, plain)), None)


class OpenSizes:
    """Hands out values, and remembers what each one followed."""

    def __init__(self, settings: CompileSettings, block: tuple[int, ...] | None, code: str) -> None:
        """`block` is the host code's, and `code` the kernel's with its helpers."""
        axes = {"xyz".index(axis) for axis in re.findall(r"threadIdx\s*\.\s*([xyz])", code)}
        meanings = set(map(meaning_of, set(re.findall(r"\b[A-Z_]+\b", code))))
        self.settings = settings
        self.block = settings.block or block or _USUAL_BLOCKS[max(axes, default=0)]
        self.shape = settings.shape or _USUAL_SHAPES[bool(meanings & {"rows", "columns"})]
        self.follows_block: dict[str, str] = {}
        self.follows_n: dict[str, str] = {}
        self.assumed: dict[str, str] = {}

    def value(self, name: str, meaning: str) -> str:
        block, threads, shape = dim3(self.block), math.prod(self.block), self.shape
        is_square = block[0] == block[1] > 1 and not re.search("(?i)thread|tpb", name)
        by_block = {
            **dict(zip("xyz", block, strict=True)),
            "threads": block[0] if is_square else threads,
            "tile": block[0],
            "lanes": min(WARP, threads),
            "warps": math.ceil(threads / WARP),
        }
        by_shape = {
            "vector": math.gcd(shape[-1], 4),
            "rows": shape[0],
            "columns": shape[-1],
            "n": math.prod(shape),
        }
        if meaning in by_block:
            return self.follows_block.setdefault(name, str(by_block[meaning]))
        if meaning in by_shape:
            return self.follows_n.setdefault(name, str(by_shape[meaning]))
        if meaning not in _USUAL:
            self.follows_block[name] = str(block[0])
        return self.assume(name, str(_USUAL.get(meaning, block[0])))

    def assume(self, name: str, value: str) -> str:
        self.assumed[name] = value
        return value

    def whether_blocks_are_full(self, name: str) -> str:
        """Kernels take "n is a power of two" to mean that each thread's two loads need no test."""
        n = math.prod(self.shape)
        self.follows_n[name] = str(n.bit_count() == 1 and n >= 2 * math.prod(self.block)).lower()
        return self.follows_n[name]
