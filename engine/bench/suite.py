"""Which measurements make up the benchmark, and where a time comes from when there is no GPU."""

import importlib.util
import json
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from itertools import product
from pathlib import Path

from .. import explore
from ..analysis.timings.ladder import FASTEST
from ..analysis.timings.results import COPY, ON_VECTORS, BenchmarkCase, BenchmarkResults, Measurement, Timed
from ..backends import gpu
from ..core.choices import whole
from ..core.data.counts import Size
from ..core.errors import InputError, LabError, LimitError
from ..core.number_types import DTYPES
from ..core.trace.data import Origin
from ..explore.inputs import MAX_VALUES, as_size, shape_of
from ..kernels import OPS, Algorithm, algorithm_named
from ..kernels.algorithm import WHOLE_WARPS
from ..kernels.catalogue import ALGORITHMS
from .check_and_time import WrongAnswer, time_case, usable_bytes
from .peers import CUB, PEERS
from .rivals import BLOCK, plan_of, rivals

RECORDING = Path(__file__).with_name("h100.json")

SIZES = tuple(2**k for k in range(6, 29, 2))
BLOCK_SWEEP_N = 2**24
PROBLEMS_N = 2**26
ROW = 1024
PROBLEMS = (
    BenchmarkCase("", PROBLEMS_N, op="argmax"),
    BenchmarkCase("", PROBLEMS_N, op="variance"),
    BenchmarkCase("", PROBLEMS_N, op="sum", columns=ROW),
    BenchmarkCase("", PROBLEMS_N, op="sum", columns=32_768),
    BenchmarkCase("", PROBLEMS_N, op="sum", columns=ROW, by_column=True),
    BenchmarkCase("", PROBLEMS_N, op="softmax", columns=ROW),
    BenchmarkCase("", PROBLEMS_N, op="softmax", columns=32_768),
    BenchmarkCase("", PROBLEMS_N, op="layernorm", columns=ROW),
    BenchmarkCase("", PROBLEMS_N, op="scan"),
    BenchmarkCase("", PROBLEMS_N, op="histogram"),
)
"""The problems other than the plain sum, each with no contender named yet."""
CASE_SECONDS = 180
"""Long enough for a library's first import, from a slow disk."""

Progress = Callable[[float, str], object]


@dataclass(frozen=True)
class Suite:
    by_size: tuple[BenchmarkCase, ...]
    by_block: tuple[BenchmarkCase, ...]
    by_type: tuple[BenchmarkCase, ...]
    by_problem: tuple[BenchmarkCase, ...]
    copy: BenchmarkCase

    @classmethod
    def of(cls, dtype: str, op: str, most: int, usable: int, peers: list[str]) -> "Suite":
        """Up to `most` values, or as many 8-byte ones as fit in `usable` bytes."""
        sizes = [n for n in sorted({*SIZES, most}) if n <= most and 8 * n <= usable]
        if not sizes:
            raise LimitError("The GPU has too little free memory. Close the programs that nvidia-smi lists.")
        swept, largest = min(BLOCK_SWEEP_N, sizes[-1]), sizes[-1]
        by_size = [case for n in sizes for case in rivals(BenchmarkCase("", n, None, dtype, op), peers)]
        ours = [case for case in by_size if case.n == largest and case.block]
        if op == "sum":
            counts = (n for n in sizes if n * explore.DEFAULT_WIDTH <= largest)
            by_size += [BenchmarkCase(name, n, BLOCK, dtype) for n, name in product(counts, ON_VECTORS)]
        typed = (rivals(BenchmarkCase("", largest, None, t, o), peers) for t, o in product(DTYPES, OPS))
        # A problem may need three further arrays as large as its input.
        n = max(size for size in (0, *SIZES) if size <= min(PROBLEMS_N, largest, usable // 16))
        beyond = (replace(problem, n=n) for problem in PROBLEMS if n > problem.columns)
        return cls(
            tuple(by_size),
            tuple(replace(case, n=swept, block=block) for case, block in product(ours, WHOLE_WARPS)),
            tuple(case for cases in typed for case in cases if case.name in (FASTEST, CUB)),
            tuple(case for problem in beyond for case in rivals(problem, peers)),
            BenchmarkCase(COPY, largest),
        )

    @property
    def cases(self) -> list[BenchmarkCase]:
        return list(
            dict.fromkeys((self.copy, *self.by_size, *self.by_block, *self.by_type, *self.by_problem))
        )


@cache
def recording() -> BenchmarkResults:
    return BenchmarkResults.recorded(json.loads(RECORDING.read_text(encoding="utf-8")))


def measure(case: BenchmarkCase) -> Measurement:
    """Time one case on the GPU, which must be present."""
    return gpu.call(time_case, case, plan_of(case) if case.name in ALGORITHMS else None, seconds=CASE_SECONDS)


def require_gpu() -> Origin:
    device = gpu.find_device()
    if isinstance(device, gpu.Absent):
        raise gpu.GpuError(f"A benchmark needs a GPU. {device.reason} {device.fix}")
    return Origin("gpu", device.name, date.today().isoformat())


def installed_peers() -> list[str]:
    return [name for name, peer in PEERS.items() if importlib.util.find_spec(peer.module)]


@dataclass(frozen=True)
class SuiteTimes:
    times: dict[BenchmarkCase, Measurement]
    skipped: tuple[str, ...]
    wrong: tuple[str, ...]

    def of(self, cases: Iterable[BenchmarkCase]) -> tuple[Measurement, ...]:
        return tuple(self.times[case] for case in cases if case in self.times)


def measure_all(cases: Sequence[BenchmarkCase], progress: Progress | None) -> SuiteTimes:
    """Time every case. `progress` may raise an exception to cancel."""
    measured, wrong, installed = {}, [], installed_peers()
    skipped = {name: f"{name} is not installed." for name in PEERS if name not in installed}
    for done, case in enumerate(cases):
        if progress:
            progress(done / len(cases), f"Timing {case.name}: {case.n:,} {case.dtype} values")
        if case.name in skipped:
            continue
        try:
            measured[case] = measure(case)
        except WrongAnswer as error:
            wrong.append(error.message)
        except LabError as error:
            if case.name not in PEERS and not isinstance(error, LimitError):
                raise
            skipped[case.name] = (
                f"{case.name} was left out from the {case.op} of {case.n:,} values on. {error}"
            )
    return SuiteTimes(measured, tuple(skipped.values()), tuple(wrong))


def benchmark(
    dtype: str = "float32", op: str = "sum", max_n: int = MAX_VALUES, progress: Progress | None = None
) -> BenchmarkResults:
    """Measure the ladder, and the problems beyond the sum, on this machine's GPU."""
    explore.plan(FASTEST, dtype=dtype, op=op)
    most = whole(max_n, "The largest size", SIZES[0], MAX_VALUES)
    origin = require_gpu()
    suite = Suite.of(dtype, op, most, gpu.call(usable_bytes), installed_peers())
    found = measure_all(suite.cases, progress)
    return BenchmarkResults(
        origin,
        _command(dtype, op, most),
        dtype,
        op,
        found.of(suite.by_size),
        found.of(suite.by_block),
        found.of(suite.by_type),
        found.times.get(suite.copy),
        found.skipped,
        found.wrong,
        found.of(suite.by_problem),
    )


def _command(dtype: str, op: str, most: int) -> str:
    options = ("dtype", dtype, "float32"), ("op", op, "sum"), ("max-n", most, MAX_VALUES)
    return "reduction-lab bench" + "".join(f" --{name} {v}" for name, v, usual in options if v != usual)


def time_of(
    algorithm: str, n: Size, block: int, dtype: str = "float32", op: str = "sum", backend: str = "auto"
) -> Timed | None:
    """An algorithm's time on this GPU. With no GPU, or on the model, it is the nearest recorded time."""
    asked = _case(algorithm_named(algorithm), n, block, dtype, op)
    if backend not in ("auto", "gpu", "model"):
        raise InputError(f"There is no backend {backend!r}. Choose auto, gpu or model.")
    device = None if backend == "model" else gpu.find_device()
    if isinstance(device, gpu.Device):
        return Timed(measure(asked), require_gpu(), True)
    if device and backend == "gpu":
        raise gpu.GpuError(f"{device.reason} {device.fix}")
    return nearest(recording(), asked)


def _case(algorithm: Algorithm, n: Size, block: int, dtype: str, op: str) -> BenchmarkCase:
    """A count that is long enough is timed in rows of `ROW`, where rows matter."""
    checked = explore.plan(algorithm.name, None, block, dtype, op)
    shape = shape_of(algorithm, as_size(n))
    if algorithm.name in ON_VECTORS:
        return BenchmarkCase(algorithm.name, shape[0], block, dtype)
    if algorithm.vectors:
        return BenchmarkCase(algorithm.name, math.prod(shape), block, dtype, op, shape[1], by_column=True)
    columns = 0 if not algorithm.per else ROW if isinstance(n, int) and n % ROW == 0 else shape[1]
    return BenchmarkCase(algorithm.name, math.prod(shape), block, dtype, str(checked.settings["op"]), columns)


def nearest(results: BenchmarkResults, asked: BenchmarkCase) -> Timed | None:
    """The closest measurement. With no exact match, it comes from a sweep that all algorithms share."""
    exact = [m for m in results.measurements if m.case == asked]
    same_n = [m for m in results.by_block if replace(asked, block=m.block) == m.case]
    close = exact or same_n or [m for m in (*results.by_size, *results.by_problem) if m.name == asked.name]
    if not close:
        return None

    def distance(m: Measurement) -> tuple[float, float]:
        return abs(math.log2(m.n / asked.n)), abs(math.log2((m.block or 1) / (asked.block or 1)))

    return Timed(min(close, key=distance), results.origin, bool(exact))
