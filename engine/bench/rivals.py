"""Who is timed on a problem: each algorithm of ours that computes it, and the libraries that do."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from .. import explore
from ..analysis.timings.contests import work_of
from ..analysis.timings.ladder import FASTEST
from ..analysis.timings.results import ON_VECTORS, BenchmarkCase
from ..core.number_types import DTYPES
from ..core.plan import Buffer, Plan
from ..core.problems import problems
from ..kernels import Algorithm, algorithm_named
from ..kernels.catalogue import ALGORITHMS
from ..kernels.launches.tuned import KEPT
from ..kernels.tuned import TUNED
from .check_and_time import input_of
from .peers import PEERS

BLOCK = 256
FASTEST_BLOCK = 512
SHORT = 2**12
ROW_VALUES_PER_THREAD = 32


def rivals(problem: BenchmarkCase, peers: Iterable[str]) -> list[BenchmarkCase]:
    """One copy of the case for each algorithm and library that solves its problem."""
    op = work_of(problem.op)
    plain = problems()[op].plain and not problem.columns
    ours = (
        replace(problem, name=each.name, block=_block(each, problem), op=each.problem or op)
        for each in ALGORITHMS.values()
        if (not each.problem if plain else work_of(each.problem) == op and _fits(each, problem))
    )
    theirs = (
        replace(problem, name=name, block=None, op=op)
        for name in peers
        if problem.dtype in DTYPES and (plain or op in PEERS[name].beyond_the_sum)
    )
    return [*ours, *theirs]


def plan_of(case: BenchmarkCase) -> Plan:
    """The benchmark checks arrays where they lie, so Explore's limit on results does not hold."""
    algorithm = algorithm_named(case.name)
    if algorithm.name in ON_VECTORS or not algorithm.problem:
        return explore.plan(case.name, case.n, case.block, case.dtype, case.op)
    shape = (case.n // case.columns, case.columns) if case.columns else (case.n,)
    data = input_of(case)
    sample = np.append(data.period, data.last)  # all that a launch can depend on: the largest value
    return explore.lay_out(
        algorithm, Buffer("values", case.dtype, shape, "input", sample), case.block or BLOCK
    )


def _fits(algorithm: Algorithm, problem: BenchmarkCase) -> bool:
    kept = KEPT.get(algorithm.function)
    too_long = kept is not None and problem.columns > kept * algorithm.blocks[-1]
    per = "column" if problem.by_column else "row" if problem.columns else None
    return problem.dtype in algorithm.dtypes and algorithm.per == per and not too_long


def _block(algorithm: Algorithm, problem: BenchmarkCase) -> int:
    """The block size to time, tuned on an H100. Fewer threads finish a short array sooner."""
    if algorithm.name in TUNED and algorithm.per == "row":
        per_thread = KEPT.get(algorithm.function, ROW_VALUES_PER_THREAD)
        return next(
            (size for size in algorithm.blocks if per_thread * size >= problem.columns), algorithm.blocks[-1]
        )
    return FASTEST_BLOCK if algorithm.name in (FASTEST, *TUNED) and problem.n > SHORT else BLOCK
