"""The estimated time of a built-in kernel, at any size up to the benchmark's largest."""

from functools import lru_cache

from ..analysis.limits.estimate import Estimate
from ..analysis.timings.results import BenchmarkCase
from ..backends.estimate import estimate
from ..core.data.patterns import Pattern
from ..core.plan import Buffer
from ..kernels import algorithm_named
from . import lay_out
from .inputs import shape_of


@lru_cache(maxsize=256)
def estimate_of(case: BenchmarkCase) -> Estimate:
    """For the launch that the benchmark times."""
    algorithm = algorithm_named(case.name)
    shape = (case.n // case.columns, case.columns) if case.columns else shape_of(algorithm, case.n)
    data = Pattern("every-bin" if algorithm.problem == "histogram" else "digits")
    values = Buffer("values", case.dtype, shape, "input", data)
    assert case.block, "only a library chooses its own block"
    return estimate(lay_out(algorithm, values, case.block, "sum" if algorithm.problem else case.op))
