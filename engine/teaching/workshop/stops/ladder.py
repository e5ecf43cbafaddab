"""From right to fast. Counts come from the runs, and times from the benchmark: the model is never timed."""

import math
from functools import partial
from itertools import pairwise

from ....analysis.timings.ladder import LADDER as RUNGS
from ....explore import run
from ..measures import rounds
from ..quiz import Quiz, among, scaled
from ..record import Evidence, Stop


def _divergence(evidence: Evidence) -> Quiz:
    scattered, packed = (rounds(report)[0] for report in evidence.reports)
    gain = evidence.speed_up("interleaved-divergent", "interleaved-strided")
    because = (
        f"The {scattered.active_threads} workers are the even threads, so {scattered.divergent_warps} warps "
        f"each run half empty. Give the same additions to the first {packed.active_threads} threads, and "
        f"{packed.divergent_warps} warps diverge. That change also does away with the slow `%`; together "
        f"they made the kernel {gain:.2f} times as fast."
    )
    return among(scattered.divergent_warps, (0, 1, 2), because, "warp")


DIVERGENCE = Stop(
    name="divergence",
    title="Threads come in warps",
    minutes=6,
    idea=(
        "A GPU runs threads in **warps** of 32, one instruction for the whole warp. If only some of a "
        "warp's threads take an `if`, it **diverges**: the rest just wait. This tree pairs neighbouring "
        "cells, and picks its workers with `%`."
    ),
    question="The block has 128 threads, which is 4 warps. How many of them diverge in the first round?",
    runs=tuple(partial(run, name, n=128) for name in ("interleaved-divergent", "interleaved-strided")),
    quiz=_divergence,
    watch="Both sides add the same cells. The colours say which warp does it.",
    takeaway="Keep the working threads next to each other, so that whole warps work or rest.",
    panels=("times", "counts"),
    titles=("Scattered workers", "Packed workers"),
    timed={"interleaved-divergent": "Scattered workers", "interleaved-strided": "Packed workers"},
    overlay="warps",
)


def _banks(evidence: Evidence) -> Quiz:
    strided, sequential = (rounds(report) for report in evidence.reports)
    gain = evidence.speed_up("interleaved-strided", "sequential")
    because = (
        f"The threads use every fourth cell, so {strided[1].bank_conflict_ways} of a warp's cells fall in "
        "each bank that is used at all. In the tree from the start of the tour, neighbouring threads use "
        "neighbouring cells, and the worst round takes "
        f"{max(step.bank_conflict_ways for step in sequential)} turn. It was {gain:.2f} times as fast."
    )
    return among(strided[1].bank_conflict_ways, (1, 2, 32), because, "turn")


BANKS = Stop(
    name="banks",
    title="Shared memory comes in banks",
    minutes=6,
    idea=(
        "Shared memory is 32 **banks**, and cell i is in bank `i % 32`. A warp can reach all 32 banks at "
        "once, but threads that want different cells of one bank take turns: a **bank conflict**. Packing "
        "the workers has spread their cells out."
    ),
    question=(
        "In the second round, a warp's 32 threads write cells 0, 4, 8 and so on. How many turns is that?"
    ),
    runs=tuple(partial(run, name, n=128) for name in ("interleaved-strided", "sequential")),
    quiz=_banks,
    watch="Look for the cells that have to wait for their bank, on the left and on the right.",
    takeaway="Let neighbouring threads use neighbouring cells.",
    panels=("times", "counts"),
    titles=("Spread-out cells", "Neighbouring cells"),
    timed={"interleaved-strided": "Spread-out cells", "sequential": "Neighbouring cells"},
    overlay="banks",
)


def _shuffles(evidence: Evidence) -> Quiz:
    shuffled, tree = (sum(step.barriers for step in report.story.steps) for report in evidence.reports)
    because = (
        f"The tree in shared memory needs {tree} barriers, and this one {shuffled}. A shuffle waits for its "
        "own warp as it passes the values, so the block has to meet only to hand over one sum from each "
        "warp."
    )
    return among(shuffled, (0, 5, 7), because, "barrier")


SHUFFLES = Stop(
    name="shuffles",
    title="Skip the memory: shuffles",
    minutes=5,
    idea=(
        "The threads of a warp, its **lanes**, can read each other's registers directly. "
        "`shfl_down_sync(WARP, total, 16)` gives each lane the `total` of the lane 16 places up. So each "
        "warp can run a tree of its own without touching shared memory."
    ),
    question="A block of 64 threads sums 64 values this way. How many block-wide barriers does it pass?",
    runs=tuple(partial(run, name, n=64) for name in ("warp-shuffle", "sequential")),
    quiz=_shuffles,
    watch="On the left the values move between registers. A dashed line is a barrier.",
    takeaway="Shuffle within a warp, and use shared memory only between warps.",
    panels=("counts",),
    titles=("Shuffles", "Shared memory"),
)


def _ladder(evidence: Evidence) -> Quiz:
    first, *_, last = RUNGS
    total = evidence.speed_up(first, last)
    gains = {after: evidence.speed_up(before, after) for before, after in pairwise(RUNGS)}
    best, least = max(gains, key=gains.__getitem__), min(gains, key=gains.__getitem__)
    start, end = evidence.times[first].measurement, evidence.times[last].measurement
    because = (
        f"On {evidence.card} it is {total:.1f} times as fast: from {start.gb_per_s:,.0f} to "
        f"{end.gb_per_s:,.0f} GB/s. The largest step, {gains[best]:.2f}×, is “{RUNGS[best][0]}”; the "
        f"smallest, {gains[least]:.2f}×, is “{RUNGS[least][0]}”. Every value must be read once, so the "
        "ladder ends at the memory's speed."
    )
    bands = {1.5: "Hardly faster", 4: "2 or 3 times", 30: "About 10 times", math.inf: "About 100 times"}
    return scaled(total, bands, because)


LADDER = Stop(
    name="ladder",
    title="The ladder",
    minutes=7,
    core=True,
    idea=(
        "Right is not yet fast. The **ladder** is nine kernels for the same sum, each a small change to "
        "the one before: keep the working threads together (no **divergence**), use neighbouring cells (no "
        "**bank conflicts**), give each thread many values, and wait at fewer barriers. This is its first "
        "rung, which is already a tree."
    ),
    question="On 67 million values, how much faster than this first rung is the last one?",
    runs=(
        partial(run, "interleaved-divergent", n=256, block=32),
        partial(run, "grid-stride", n=256, block=32),
    ),
    quiz=_ladder,
    watch=(
        "One block of each. On the right every thread sums many values first, so far fewer trees are needed."
    ),
    takeaway="Measure every change. For real work, call a library such as CUB: now you know what it does.",
    panels=("times",),
    titles=("First rung: a value a thread", "A high rung: many values a thread"),
    timed={name: change for name, (change, _) in RUNGS.items()},
)
