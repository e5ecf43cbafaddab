"""Rewrite a float32 sum for another type, operation or block size, as a person would by hand.

The rewriting counts on one habit of the kernel files: `+=` combines data, and never steps an index.
"""

import re
from dataclasses import dataclass

import numpy as np

from ..core.number_types import number_type
from ..problems import problems

OPS = tuple(name for name, problem in problems().items() if problem.plain)


@dataclass(frozen=True)
class Variant:
    dtype: str = "float32"
    op: str = "sum"
    block: int = 256
    all_nan: bool = False
    """Max and min skip NaN, so an infinite padding would be the answer where every input is NaN."""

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
        source = source.replace("float32", self.dtype)
        source = re.sub(r"(?<=^from numba import ).*", _without_repeats, source, flags=re.M)
        source = re.sub(r"^BLOCK = \d+", f"BLOCK = {self.block}", source, flags=re.M)
        if self.op != "sum":
            source = source.replace("cuda.atomic.add", f"cuda.atomic.{self.op}")
            return re.sub(r"(\S+) \+= (.*)", rf"\1 = {self.op}(\1, \2)", source)
        if self.dtype == "int32":  # Numba widens int32 + int32 to int64, unless an array cell takes it
            return re.sub(r"(?<= )(\w+) \+= (.*)", r"\1 = int32(\1 + \2)", source)
        return source


def _without_repeats(names: re.Match[str]) -> str:
    return ", ".join(dict.fromkeys(names[0].split(", ")))
