"""Rewrite a float32 sum for another type, operation or block size, as a person would by hand.

The rewriting counts on two habits of the kernel files: `+=` combines data, and never steps an index; and the
input is called `values`, `vectors` or `rows`.
"""

import re
from dataclasses import dataclass, replace

import numpy as np

from ..core.number_types import HALVES, number_type
from ..core.problems import problems

OPS = tuple(name for name, problem in problems().items() if problem.plain)


@dataclass(frozen=True)
class KernelVariant:
    dtype: str = "float32"
    op: str = "sum"
    block: int = 256
    all_nan: bool = False
    """Max and min skip NaN, so an infinite padding would be the answer where every input is NaN."""
    narrow: bool = False
    """Whether the input is of a 16-bit type, and each value is widened as it is loaded."""

    def reading(self, dtype: str) -> "KernelVariant":
        return replace(self, narrow=dtype in HALVES)

    def name(self, function: str) -> str:
        return re.sub("_sum$", f"_{self.op}", function)

    @property
    def identity(self) -> int | float:
        problem = problems()[self.op]
        return (
            np.nan
            if self.all_nan and problem.picks and number_type(self.dtype).is_float
            else problem.identity(self.dtype)
        )

    def rewrite(self, source: str) -> str:
        literal = f'"{self.identity}"' if isinstance(self.identity, float) else self.identity
        source = source.replace("IDENTITY = float32(0)", f"IDENTITY = float32({literal})")
        source = _widening(source) if self.narrow else source.replace("float32", self.dtype)
        source = re.sub(r"^BLOCK = \d+", f"BLOCK = {self.block}", source, flags=re.M)
        if self.op != "sum":
            source = re.sub(r"(?<=^def )\w+", lambda found: self.name(found[0]), source, flags=re.M)
            source = source.replace("cuda.atomic.add", f"cuda.atomic.{self.op}")
            source = re.sub(r"(\S+) \+= (.*)", rf"\1 = {self.op}(\1, \2)", source)
        elif self.dtype == "int32":  # Numba widens int32 + int32 to int64, unless an array cell takes it
            source = re.sub(r"(?<= )(\w+) \+= (.*)", r"\1 = int32(\1 + \2)", source)
        needed = [self.dtype] if f"{self.dtype}(" in source else []
        imports = re.compile("(?<=^from numba import ).*", re.M)
        return imports.sub(lambda names: ", ".join(dict.fromkeys(names[0].split(", ") + needed)), source)


def _widening(source: str) -> str:
    source = re.sub(r"\b(values|vectors|rows)\[.*?\]|(?<=\+= )value$", r"float32(\g<0>)", source, flags=re.M)
    return source.replace("float32.bitwidth", "16")
