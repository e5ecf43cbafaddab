"""What every built-in algorithm is made of."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

from ..compiler.numba.built_in import compile_numba
from ..compiler.numba.recipe import Recipe
from ..core.errors import InputError
from ..core.geometry import WARP
from ..core.number_types import HALVES, INPUT_TYPES, number_type
from ..core.plan import Buffer
from ..core.problems.framing import Per
from ..core.ptx.kernel import Kernel
from .passes import Compile, Launcher, Passes
from .variant import OPS, KernelVariant

BLOCKS = tuple(2**k for k in range(1, 11))
WHOLE_WARPS = tuple(size for size in BLOCKS if size >= WARP)


@dataclass(frozen=True)
class Algorithm:
    name: str
    title: str
    summary: str
    """What it does, in a sentence or two."""
    launcher: Launcher
    blocks: tuple[int, ...] = BLOCKS
    """The block sizes that it allows."""
    problem: str = ""
    """The problem that it solves. If this is empty, it computes any of `OPS`."""
    family: str = "Reduce"
    """Its heading in a menu."""
    per: Per | None = None
    """Whether it gives an answer per row or per column. If it is set, the input is 2-D."""
    fractions: bool = False
    """Whether it makes fractions, and so works on integers in float64."""
    dtypes: tuple[str, ...] = INPUT_TYPES

    @property
    def function(self) -> str:
        return self.name.replace("-", "_")

    @property
    def label(self) -> str:
        """The name that a menu shows."""
        return f"{self.family} · {self.title}"

    @property
    def ops(self) -> tuple[str, ...]:
        """The operations that its source can be rewritten for."""
        return ("sum",) if self.problem else OPS

    @property
    def vectors(self) -> bool:
        """Whether n counts vectors, which it adds up or averages."""
        return self.per == "column"

    def source(self, dtype: str = "float32", op: str = "sum", block: int = 256) -> str:
        """The text that is compiled for these settings."""
        return self._variant(dtype, op, block).reading(dtype).rewrite(_text(self.function))

    def passes(self, values: Buffer, op: str, block: int, all_nan: bool = False) -> Passes:
        return self._passes(values, self._variant(values.dtype, op, block, all_nan), _compiled)

    def recipes(self) -> set[Recipe]:
        """Every kernel that some choice of settings needs, found by planning without compiling."""
        found = set()

        def note(function: str, variant: KernelVariant, types: tuple[str, ...]) -> Kernel:
            found.add(Recipe(variant.rewrite(_text(function)), variant.name(function), types))
            return Kernel(function, "", "numba", "", "")

        for dtype, op, block, all_nan in product(self.dtypes, self.ops, self.blocks, (False, True)):
            for n in (1, 32 * block):  # one block, and several passes
                values = Buffer("values", dtype, (n, n) if self.per else (n,), "input")
                with suppress(InputError):  # a size that it refuses needs no kernel
                    self._passes(values, self._variant(dtype, op, block, all_nan), note)
        return found

    def _passes(self, values: Buffer, variant: KernelVariant, compile_for: Compile) -> Passes:
        passes = Passes(self.function, variant, compile_for)
        self.launcher(passes, values)
        return passes

    def _variant(self, dtype: str, op: str, block: int, all_nan: bool = False) -> KernelVariant:
        if self.fractions and not number_type(dtype).is_float:
            dtype = "float64"
        return KernelVariant("float32" if dtype in HALVES else dtype, op, block, all_nan and not self.problem)


def _compiled(function: str, variant: KernelVariant, types: tuple[str, ...]) -> Kernel:
    return compile_numba(variant.rewrite(_text(function)), variant.name(function), types)


@cache
def _text(function: str) -> str:
    return Path(__file__).with_name(f"{function}.py").read_text(encoding="utf-8")
