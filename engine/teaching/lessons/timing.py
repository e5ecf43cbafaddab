"""The time of a lesson's kernel at a realistic size, for the lessons on speed."""

from dataclasses import replace
from functools import cache

from ...analysis.limits.estimate import Estimate
from ...analysis.timings.results import BenchmarkCase
from ...backends.estimate import estimate
from .case import Case

TIMED_N, TIMED_BLOCK = 2**24, 256


def at_full_size(case: Case) -> Case:
    return replace(case, n=TIMED_N, block=TIMED_BLOCK, data=case.lesson.data[0])


@cache
def estimate_of(case: Case) -> Estimate:
    return estimate(case.plan()[0])


def measure(case: Case) -> float:
    """Its median time on this machine's GPU, in microseconds."""
    from ...backends import gpu  # only now, because lessons also run in a browser
    from ...bench.check_and_time import time_plan
    from ...bench.suite import CASE_SECONDS

    named = BenchmarkCase(case.lesson.name, case.n, case.block)
    measurement, _ = gpu.call(time_plan, named, case.plan()[0], seconds=CASE_SECONDS)
    return measurement.median_us
