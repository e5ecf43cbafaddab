"""Whether a right answer was reached by a tree: in few steps, with the work spread over a block's threads.

The bounds are loose enough for every usual tree, and a loop over a block's cells is far beyond them.
"""

import math

import numpy as np

from ..own.planning.setup import Setup
from ..ptx.parser import parse
from ..trace.data import Events, Kind, Trace
from .fault import Fault

WARP = 32
SPARE = 4
"""Shuffles, atomics and conversions add a few steps."""
MOST_A_THREAD = 32
"""Where the kernel decides the grid: a thread that takes more values than this is a loop, and no leaf."""


def no_tree(trace: Trace, setup: Setup, grid_is_given: bool) -> Fault | None:
    """Judged on the shown block, which is the first, and so is as full as any."""
    assert setup.claim is not None
    events, threads, problem = trace.events, setup.geometry.threads, setup.problem
    levels, warps = math.ceil(math.log2(threads)), math.ceil(threads / WARP)
    share = _share(setup, grid_is_given)
    counts = bool(problem and problem.answer == "bins")
    in_shared, is_input = (
        np.array([*(getattr(array, side) == value for array in trace.arrays), False])[events.array]
        for side, value in (("space", "shared"), ("role", "input"))
    )
    atomics = _atomics(events, setup)
    one_value = setup.claim.answer.kind != "vector" and not counts

    outward = atomics & ~in_shared
    queued, line = _most(events, outward, *[] if one_value else [events.array, events.offset])
    if queued > 1:
        return Fault(
            f"{queued:,} global atomics from one block",
            f"The task allows each block one{'' if one_value else ' for each cell'}, since atomics on a cell "
            "wait in a queue. Combine the block's values first, and let one thread send the result.",
            line,
        )
    queued, line = _most(events, atomics & in_shared, events.array, events.offset, events.site)
    if queued > 2 * warps + SPARE and not counts:
        return Fault(
            f"{queued:,} atomics in a row on one shared cell",
            f"They take their turns one by one. A tree over {threads:,} threads has {levels} levels.",
            line,
        )
    reads, line = _most(events, _first_reads(events, in_shared | is_input), events.thread, events.array)
    if (
        reads
        > share + 3 * levels + warps + SPARE + counts * max(trace.outputs[0].values.size, 256) // threads
    ):
        return Fault(
            f"one thread reads {reads:,} values in a serial loop",
            f"In a tree, a thread takes a few values, and then the block halves them in {levels} rounds.",
            line,
        )
    # Beyond plain adding, joining two partial results takes several steps, and there may be several trees.
    steps = 2 if problem and problem.operator else 6
    chain, line = _longest_chain(events, in_shared)
    if chain > steps * (share + levels) + warps + SPARE and not counts:
        return Fault(
            f"{chain:,} steps in a row",
            f"Each waits for the one before. A tree over {threads:,} threads has {levels} levels.",
            line,
        )
    return None


def _share(setup: Setup, grid_is_given: bool) -> int:
    """How many values a thread may take in turn before the tree begins."""
    assert setup.claim is not None
    sizes, framing = setup.geometry, setup.claim.framing
    even = math.ceil(setup.n / (sizes.blocks * sizes.threads))
    share = even if grid_is_given else min(even, MOST_A_THREAD)
    if len(setup.shape) > 1 and setup.claim.answer.kind == "vector":  # a warp may take a row or a column
        length = setup.n // framing.width if framing.per == "column" else setup.shape[-1]
        return max(even * grid_is_given, math.ceil(length / min(sizes.threads, WARP)))
    return share


def _atomics(events: Events, setup: Setup) -> np.ndarray:
    """A compare-and-swap that is tried again is still one atomic."""
    program = parse(setup.kernel.ptx, setup.kernel.entry)
    swaps = np.isin(events.site, [each.site for each in program.instructions if "cas" in each.modifiers])
    tries = _firsts(swaps & (events.kind == Kind.ATOMIC), events.thread, events.array, events.offset)
    return ((events.kind == Kind.ATOMIC) & ~swaps) | tries


def _first_reads(events: Events, among: np.ndarray) -> np.ndarray:
    return _firsts(among & (events.kind == Kind.LOAD), events.thread, events.array, events.offset)


def _firsts(chosen: np.ndarray, *columns: np.ndarray) -> np.ndarray:
    """Of the chosen events that agree in these columns, the first."""
    rows, firsts = np.flatnonzero(chosen), np.zeros_like(chosen)
    firsts[rows[np.unique(np.array(columns)[:, rows], axis=1, return_index=True)[1]]] = True
    return firsts


def _most(events: Events, chosen: np.ndarray, *columns: np.ndarray) -> tuple[int, int]:
    """The largest number of chosen events that agree in these columns, and the line that makes most."""
    if not chosen.any():
        return 0, 0
    _, group, sizes = np.unique(
        np.array([events.kind, *columns])[:, chosen], axis=1, return_inverse=True, return_counts=True
    )
    lines = events.line[chosen][group == sizes.argmax()]
    return int(sizes.max()), int(np.bincount(lines).argmax())


def _longest_chain(events: Events, in_shared: np.ndarray) -> tuple[int, int]:
    """The most combinations that each wait for the one before, and the last one's line."""
    combines = (events.kind == Kind.COMBINE) | ((events.kind == Kind.ATOMIC) & in_shared)
    chains = np.zeros(len(events) + 1, np.int64)  # the last is for operands from outside
    left, right = np.maximum(events.left, -1), np.maximum(events.right, -1)
    for issue in events.issues():
        chains[issue] = np.maximum(chains[left[issue]], chains[right[issue]]) + combines[issue]
    return int(chains.max()), int(events.line[chains.argmax()]) if len(events) else 0
