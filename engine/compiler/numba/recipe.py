"""Everything that decides a trusted Numba kernel's PTX, and the key under which that PTX is kept."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from ...core.ptx.kernel import Kernel

Constant = int | float | str

_FORMAT = 1
"""Raise it when `numba_compile` makes different PTX of the same recipe."""


@dataclass(frozen=True, eq=False)
class Recipe:
    """Recipes are equal when their keys are, since a constant 1 and a constant 1.0 compile differently."""

    source: str
    name: str
    arg_types: tuple[str, ...]
    """Each like `int64`, `float32[::1]` or `float32[:, ::1]`."""
    constants: tuple[tuple[str, Constant], ...] = ()
    """Globals that are set before the source runs."""

    @classmethod
    def of(
        cls, source: str, name: str, arg_types: Sequence[str], constants: Mapping[str, Constant] | None = None
    ) -> "Recipe":
        return cls(source, name, tuple(arg_types), tuple(sorted((constants or {}).items())))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recipe) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    @cached_property
    def key(self) -> str:
        helpers = _intrinsics() if "numba_intrinsics" in self.source else ""
        parts = (_FORMAT, self.source, self.name, self.arg_types, self.constants, helpers)
        return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]

    @property
    def entry(self) -> str:
        return f"{self.name}_kernel"

    def kernel(self, ptx: str) -> Kernel:
        return Kernel(self.name, self.entry, "numba", self.source, ptx)


@cache
def _intrinsics() -> str:
    return (Path(__file__).parents[1] / "numba_intrinsics.py").read_text(encoding="utf-8")
