"""The algorithms by name: what each one teaches, what it allows, and how it is launched."""

from collections.abc import Iterator
from contextlib import suppress

from ..compiler.numba.recipe import Recipe
from ..core.errors import InputError
from .algorithm import WHOLE_WARPS, Algorithm
from .launches import bins, reductions, scans, tables
from .tuned import TUNED

_ALGORITHMS = (
    Algorithm(
        "interleaved-divergent",
        "Interleaved, divergent",
        "Neighbours pair up, and the stride doubles at each step. The working threads are scattered, so "
        "every warp runs for the sake of a few of its lanes.",
        reductions.tree(values_per_thread=1, cells_per_thread=1),
    ),
    Algorithm(
        "interleaved-strided",
        "Interleaved, strided",
        "The same pairs, given to the first threads, so that whole warps can rest. But a warp's cells now "
        "crowd into a few banks of shared memory, and wait for each other.",
        reductions.tree(values_per_thread=1, cells_per_thread=1),
    ),
    Algorithm(
        "sequential",
        "Sequential addressing",
        "Each step folds the upper half of the cells onto the lower half. Neighbouring threads use "
        "neighbouring cells, so no bank is asked twice.",
        reductions.tree(values_per_thread=1, cells_per_thread=1),
    ),
    Algorithm(
        "first-add",
        "First add during load",
        "Each thread combines two values as it loads them. No thread is there only to load, and half as "
        "many blocks are needed.",
        reductions.tree(values_per_thread=2, cells_per_thread=1),
    ),
    Algorithm(
        "unrolled-warp",
        "Last warp unrolled",
        "Once a single warp is left, it finishes alone. A cheap warp barrier replaces the block barrier, "
        "and the other warps are free to go.",
        reductions.tree(values_per_thread=2, cells_per_thread=1),
        WHOLE_WARPS,
    ),
    Algorithm(
        "fully-unrolled",
        "Fully unrolled",
        "The block size is a constant in the source, so the compiler writes out every step and drops the "
        "loop's counting and testing.",
        reductions.tree(values_per_thread=2, cells_per_thread=0),
        WHOLE_WARPS,
    ),
    Algorithm(
        "grid-stride",
        "Grid-stride loop",
        "Each thread first combines many values in a register, a whole grid apart. The tree then runs once "
        "for all of them.",
        reductions.looping(fewest_per_thread=4, cells_per_warp=0),
        WHOLE_WARPS,
    ),
    Algorithm(
        "warp-shuffle",
        "Warp shuffles",
        "The lanes of a warp read each other's registers. Shared memory holds just one result per warp, and "
        "one barrier is enough.",
        reductions.looping(fewest_per_thread=1, cells_per_warp=1),
        WHOLE_WARPS,
    ),
    Algorithm(
        "single-pass",
        "Single pass",
        "One launch does it all: 16-byte loads, then shuffles, and the last block to finish combines the "
        "blocks' results, always in the same order.",
        reductions.single_pass,
        WHOLE_WARPS,
    ),
    Algorithm(
        "up-sweep",
        "Up-sweep",
        "The first half of a prefix sum. Each thread loads two values, pairs combine to the right, and the "
        "result ends in the last cell.",
        reductions.tree(values_per_thread=2, cells_per_thread=2),
    ),
    Algorithm(
        "atomic",
        "One atomic per value",
        "Every thread puts its value straight into the result. That is short and safe, but all the threads "
        "queue for one cell, in an order that can change from run to run.",
        reductions.atomic,
    ),
    Algorithm(
        "column-mean",
        "Mean of vectors",
        "Averages n vectors with a 2-D block: x runs along a vector and y over the vectors, so each column "
        "has a tree of its own.",
        tables.column_mean,
        problem="mean",
        family="Columns",
        per="column",
        fractions=True,
    ),
    Algorithm(
        "row-sum",
        "Sum of each row",
        "Each row of a 2-D array gets a block. Its threads walk along the row side by side, and a tree adds "
        "what they gathered. A long row is shared among several blocks, and needs another pass.",
        tables.row_sum,
        problem="sum",
        family="Rows",
        per="row",
    ),
    Algorithm(
        "argmax",
        "Index of the largest",
        "The tree of a max, in which each value takes its index along. Of two equal values the smaller "
        "index wins, so the answer does not depend on which threads met first.",
        reductions.together(reductions.argmax_pass),
        problem="argmax",
        family="Argmax",
    ),
    Algorithm(
        "welford",
        "Welford's variance",
        "Each cell holds a count, a mean, and the spread around that mean. Two merge through the gap "
        "between their means, so no large squares are ever subtracted from each other.",
        reductions.together(reductions.welford_pass),
        problem="variance",
        family="Variance",
        fractions=True,
    ),
    Algorithm(
        "softmax",
        "Two-tree softmax",
        "One tree finds the row's max, which is subtracted so that exp cannot overflow. A second adds up "
        "the powers, and each is divided by that total. On a long row, each phase has passes of its own.",
        tables.softmax,
        problem="softmax",
        family="Softmax",
        per="row",
        fractions=True,
    ),
    Algorithm(
        "online-softmax",
        "Online softmax",
        "One tree finds the max and the total together: when the max grows, the total so far is scaled "
        "down to match. That saves a sweep over the row, for the price of more exps.",
        tables.online_softmax,
        problem="softmax",
        family="Softmax",
        per="row",
        fractions=True,
    ),
    Algorithm(
        "kogge-stone",
        "Kogge-Stone scan",
        "An inclusive scan: every cell adds the one a stride to its left, and the stride doubles. It takes "
        "few steps, but about n log n additions. Later passes carry each block's total to those after it.",
        scans.scan(values_per_thread=1, adding="add_carries", carry=-1),
        problem="scan",
        family="Scan",
    ),
    Algorithm(
        "blelloch",
        "Blelloch scan",
        "An exclusive scan: the way up builds a tree of totals, and the way down hands each cell the total "
        "of all to its left. It takes twice the steps of Kogge-Stone, but only about 2n additions.",
        scans.scan(values_per_thread=2, adding="add_offsets", carry=0),
        problem="exclusive-scan",
        family="Scan",
    ),
    Algorithm(
        "histogram",
        "Private-bin histogram",
        "Each block counts in bins of its own, in shared memory, where threads with the same value queue "
        "cheaply. Only then does it add each bin to the global one.",
        bins.histogram,
        problem="histogram",
        family="Histogram",
    ),
)

CATALOGUE = {algorithm.name: algorithm for algorithm in _ALGORITHMS}
ALGORITHMS = CATALOGUE | TUNED
"""Every algorithm, including the tuned ones, which no menu shows."""


def algorithm_named(name: str) -> Algorithm:
    with suppress(KeyError, TypeError):
        return ALGORITHMS[name]
    raise InputError(f"There is no algorithm {name!r}. Choose from {', '.join(CATALOGUE)}.")


def recipes() -> Iterator[Recipe]:
    """What the package ships for the catalogue."""
    for algorithm in ALGORITHMS.values():
        yield from algorithm.recipes()
