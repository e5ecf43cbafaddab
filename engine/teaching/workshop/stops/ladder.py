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
        f"Only the {scattered.active_threads} even threads work, so in {scattered.divergent_warps} warps "
        f"half of the threads wait. If the first {packed.active_threads} threads do the same additions, "
        f"{packed.divergent_warps} warps diverge. That change also removes the slow `%` operator. Together, "
        f"the two made the kernel {gain:.2f} times as fast."
    )
    return among(scattered.divergent_warps, (0, 1, 2), because, "warp")


DIVERGENCE = Stop(
    name="divergence",
    title="Threads come in warps",
    minutes=6,
    idea=(
        "A GPU runs threads in groups of 32, called **warps**. The whole warp runs each instruction "
        "together. If only some of its threads enter an `if`, the warp **diverges**: the others must wait. "
        "This tree pairs neighbouring cells, and uses `%` to choose the threads that work."
    ),
    question="The block has 128 threads, which is 4 warps. How many of them diverge in the first round?",
    runs=tuple(partial(run, name, n=128) for name in ("interleaved-divergent", "interleaved-strided")),
    quiz=_divergence,
    watch=(
        "Both sides add the same cells. The colours show which warp (group of 32 threads) does each addition."
    ),
    takeaway="Keep the working threads next to each other, so that whole warps work or are idle.",
    panels=("times", "counts"),
    titles=("Working threads are scattered", "Working threads are together"),
    timed={
        "interleaved-divergent": "Working threads are scattered",
        "interleaved-strided": "Working threads are together",
    },
    overlay="warps",
)


def _banks(evidence: Evidence) -> Quiz:
    strided, sequential = (rounds(report) for report in evidence.reports)
    gain = evidence.speed_up("interleaved-strided", "sequential")
    because = (
        "The threads use every fourth cell, so only every fourth bank is used, and "
        f"{strided[1].bank_conflict_ways} threads want each of those banks. In the tree from the start of "
        "the tour, neighbouring threads use neighbouring cells, and the worst round takes "
        f"{max(step.bank_conflict_ways for step in sequential)} turn. It was {gain:.2f} times as fast."
    )
    return among(strided[1].bank_conflict_ways, (1, 2, 32), because, "turn")


BANKS = Stop(
    name="banks",
    title="Shared memory comes in banks",
    minutes=6,
    idea=(
        "Shared memory is divided into 32 **banks**, and cell i is in bank `i % 32`. A warp (32 threads) "
        "can use all 32 banks at once. But threads that want different cells of one bank must take turns, "
        "which is a **bank conflict**. In this kernel, neighbouring threads use cells that are far apart."
    ),
    question=(
        "In the second round, a warp's 32 threads write cells 0, 4, 8 and so on. How many turns do they need?"
    ),
    runs=tuple(partial(run, name, n=128) for name in ("interleaved-strided", "sequential")),
    quiz=_banks,
    watch="Each cell shows its bank, such as b4. Threads that want different cells of one bank take turns.",
    takeaway="Let neighbouring threads use neighbouring cells.",
    panels=("times", "counts"),
    titles=("Spread-out cells", "Neighbouring cells"),
    timed={"interleaved-strided": "Spread-out cells", "sequential": "Neighbouring cells"},
    overlay="banks",
)


def _shuffles(evidence: Evidence) -> Quiz:
    shuffled, tree = (sum(step.barriers for step in report.story.steps) for report in evidence.reports)
    because = (
        f"The tree in shared memory needs {tree} barriers, and this one needs {shuffled}. A shuffle "
        "synchronizes its own warp, so the block needs a barrier only to collect one sum from each warp."
    )
    return among(shuffled, (0, 5, 7), because, "barrier")


SHUFFLES = Stop(
    name="shuffles",
    title="Skip the memory: shuffles",
    minutes=5,
    idea=(
        "The 32 threads of a warp are called its **lanes**. With a **shuffle**, they read each other's "
        "variables, which are held in **registers**. `shfl_down_sync(WARP, total, 16)` gives each lane the "
        "`total` of the lane 16 places up. So each warp can run a tree of its own without touching shared "
        "memory."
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
        f"smallest, {gains[least]:.2f}×, is “{RUNGS[least][0]}”. Every value must be read once, so no "
        "kernel can be faster than the memory."
    )
    bands = {1.5: "Hardly faster", 4: "2 or 3 times", 30: "About 10 times", math.inf: "About 100 times"}
    return scaled(total, bands, because)


LADDER = Stop(
    name="ladder",
    title="The ladder",
    minutes=7,
    core=True,
    idea=(
        "A correct kernel can still be slow. The **ladder** is nine kernels for the same sum, and each "
        "**rung** makes one small change. The changes keep the working threads together, use neighbouring "
        "cells, give each thread many values, and remove barriers. This is the first rung, which is already "
        "a tree."
    ),
    question="On 67 million values, how much faster than this first rung is the last one?",
    runs=(
        partial(run, "interleaved-divergent", n=256, block=32),
        partial(run, "grid-stride", n=256, block=32),
    ),
    quiz=_ladder,
    watch=(
        "This is one block of each. On the right, every thread sums many values first, so far fewer trees "
        "are needed."
    ),
    takeaway="Measure every change. For real work, call a library such as CUB: now you know what it does.",
    panels=("times",),
    titles=("First rung: one value per thread", "A high rung: many values per thread"),
    timed={name: change for name, (change, _) in RUNGS.items()},
)
