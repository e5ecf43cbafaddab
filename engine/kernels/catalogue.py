"""The algorithms by name: what each one teaches, what it allows, and how it is launched."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

from ..compiler.numba_kernel import compile_numba
from ..compiler.numba_recipe import Recipe
from ..core.errors import InputError
from ..core.number_types import DTYPES, number_type
from ..plan import Buffer
from ..ptx.kernel import Kernel
from . import launches
from .launches import Launcher, Passes
from .variant import OPS, Variant

BLOCKS = tuple(2**k for k in range(1, 11))
WHOLE_WARPS = tuple(size for size in BLOCKS if size >= launches.WARP)


@dataclass(frozen=True)
class Algorithm:
    name: str
    title: str
    summary: str
    """What it does, in a sentence or two."""
    launcher: Launcher
    blocks: tuple[int, ...] = BLOCKS
    """The block sizes that it allows."""
    ops: tuple[str, ...] = OPS
    vectors: bool = False
    """Whether it averages n vectors, instead of reducing n numbers to one."""

    @property
    def function(self) -> str:
        return self.name.replace("-", "_")

    def source(self, dtype: str = "float32", op: str = "sum", block: int = 256) -> str:
        """The text that is compiled for these settings."""
        return self._variant(dtype, op, block).rewrite(_text(self.function))

    def passes(self, values: Buffer, op: str, block: int, all_nan: bool = False) -> Passes:
        variant = self._variant(values.dtype, op, block, all_nan)
        source = variant.rewrite(_text(self.function))
        return self.launcher(lambda types: compile_numba(source, self.function, types), values, variant)

    def recipes(self) -> set[Recipe]:
        """Every kernel that some choice of settings needs, found by planning without compiling."""
        found = set()
        for dtype, op, block, all_nan in product(DTYPES, self.ops, self.blocks, (False, True)):
            variant = self._variant(dtype, op, block, all_nan)
            source = variant.rewrite(_text(self.function))

            def note(types: tuple[str, ...], source: str = source) -> Kernel:
                found.add(Recipe(source, self.function, types))
                return Kernel(self.function, "", "numba", source, "")

            shape = (2 * block, 1) if self.vectors else (1,)
            self.launcher(note, Buffer("values", dtype, shape, "input"), variant)
        return found

    def _variant(self, dtype: str, op: str, block: int, all_nan: bool = False) -> Variant:
        fractions_of_integers = self.vectors and not number_type(dtype).is_float
        return Variant("float64" if fractions_of_integers else dtype, op, block, all_nan)


@cache
def _text(function: str) -> str:
    return Path(__file__).with_name(f"{function}.py").read_text(encoding="utf-8")


_ALGORITHMS = (
    Algorithm(
        "interleaved-divergent",
        "Interleaved, divergent",
        "Neighbours pair up, and the stride doubles at each step. The working threads are scattered, so "
        "every warp runs for the sake of a few of its lanes.",
        launches.tree(values_a_thread=1, cells_a_thread=1),
    ),
    Algorithm(
        "interleaved-strided",
        "Interleaved, strided",
        "The same pairs, given to the first threads, so that whole warps can rest. But a warp's cells now "
        "crowd into a few banks of shared memory, and wait for each other.",
        launches.tree(values_a_thread=1, cells_a_thread=1),
    ),
    Algorithm(
        "sequential",
        "Sequential addressing",
        "Each step folds the upper half of the cells onto the lower half. Neighbouring threads use "
        "neighbouring cells, so no bank is asked twice.",
        launches.tree(values_a_thread=1, cells_a_thread=1),
    ),
    Algorithm(
        "first-add",
        "First add during load",
        "Each thread combines two values as it loads them. No thread is there only to load, and half as "
        "many blocks are needed.",
        launches.tree(values_a_thread=2, cells_a_thread=1),
    ),
    Algorithm(
        "unrolled-warp",
        "Last warp unrolled",
        "Once a single warp is left, it finishes alone. A cheap warp barrier replaces the block barrier, "
        "and the other warps are free to go.",
        launches.tree(values_a_thread=2, cells_a_thread=1),
        WHOLE_WARPS,
    ),
    Algorithm(
        "fully-unrolled",
        "Fully unrolled",
        "The block size is a constant in the source, so the compiler writes out every step and drops the "
        "loop's counting and testing.",
        launches.tree(values_a_thread=2, cells_a_thread=0),
        WHOLE_WARPS,
    ),
    Algorithm(
        "grid-stride",
        "Grid-stride loop",
        "Each thread first combines many values in a register, a whole grid apart. The tree then runs once "
        "for all of them.",
        launches.looping(fewest_a_thread=4, cells_a_warp=0),
        WHOLE_WARPS,
    ),
    Algorithm(
        "warp-shuffle",
        "Warp shuffles",
        "The lanes of a warp read each other's registers. Shared memory holds just one result a warp, and "
        "one barrier is enough.",
        launches.looping(fewest_a_thread=1, cells_a_warp=1),
        WHOLE_WARPS,
    ),
    Algorithm(
        "single-pass",
        "Single pass",
        "One launch does it all: 16-byte loads, then shuffles, and the last block to finish combines the "
        "blocks' results, always in the same order.",
        launches.single_pass,
        WHOLE_WARPS,
    ),
    Algorithm(
        "up-sweep",
        "Up-sweep",
        "The first half of a prefix sum. Each thread loads two values, pairs combine to the right, and the "
        "result ends in the last cell.",
        launches.tree(values_a_thread=2, cells_a_thread=2),
    ),
    Algorithm(
        "atomic",
        "One atomic a value",
        "Every thread puts its value straight into the result. That is short and safe, but all the threads "
        "queue for one cell, in an order that can change from run to run.",
        launches.atomic,
    ),
    Algorithm(
        "column-mean",
        "Mean of vectors",
        "Averages n vectors with a 2-D block: x runs along a vector and y over the vectors, so each column "
        "has a tree of its own.",
        launches.columns,
        ops=("sum",),
        vectors=True,
    ),
)

CATALOGUE = {algorithm.name: algorithm for algorithm in _ALGORITHMS}


def algorithm_named(name: str) -> Algorithm:
    with suppress(KeyError, TypeError):
        return CATALOGUE[name]
    raise InputError(f"There is no algorithm {name!r}. Choose from {', '.join(CATALOGUE)}.")


def recipes() -> Iterator[Recipe]:
    """What the package ships for the catalogue."""
    for algorithm in _ALGORITHMS:
        yield from algorithm.recipes()
