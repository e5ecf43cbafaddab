"""Which measurements make up the benchmark, and where a time comes from when there is no GPU."""

import importlib.util
import json
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from itertools import product
from pathlib import Path

from .. import explore, gpu
from ..core.choices import whole
from ..core.errors import InputError, LabError, LimitError
from ..core.number_types import DTYPES
from ..kernels import CATALOGUE, OPS
from ..kernels.algorithm import WHOLE_WARPS
from ..timings.ladder import FASTEST
from ..timings.results import COPY, Case, Measurement, Results, Timed
from ..trace.data import Origin
from .contest import WrongAnswer, time_case, usable_bytes
from .peers import CUB, PEERS

RECORDING = Path(__file__).with_name("h100.json")

SIZES = tuple(2**k for k in range(6, 29, 2))
BLOCK = 256
FASTEST_BLOCK = 512
BLOCK_SWEEP_N = 2**24
CASE_SECONDS = 180
"""Long enough for a library's first import, from a slow disk."""

Progress = Callable[[float, str], object]


@dataclass(frozen=True)
class Suite:
    by_size: tuple[Case, ...]
    by_block: tuple[Case, ...]
    by_type: tuple[Case, ...]
    copy: Case

    @classmethod
    def of(cls, dtype: str, op: str, most: int, usable: int, peers: list[str]) -> "Suite":
        """Up to `most` values, or as many 8-byte ones as fit in `usable` bytes."""
        sizes = [n for n in sorted({*SIZES, most}) if n <= most and 8 * n <= usable]
        if not sizes:
            raise LimitError("The GPU has too little free memory. Close the programs that nvidia-smi lists.")
        ours = [
            algorithm.name
            for algorithm in CATALOGUE.values()
            if op in algorithm.ops and (algorithm.vectors or not algorithm.problem)
        ]
        blocks = {name: FASTEST_BLOCK if name == FASTEST else BLOCK for name in ours}
        swept, largest = min(BLOCK_SWEEP_N, sizes[-1]), sizes[-1]

        def fits(name: str, n: int) -> bool:
            vectors = name in CATALOGUE and CATALOGUE[name].vectors
            return not vectors or n * explore.DEFAULT_WIDTH <= largest

        rivals = [name for name in (FASTEST, CUB) if name in (*ours, *peers)]
        return cls(
            tuple(
                Case(name, n, blocks.get(name), dtype, op)
                for n, name in product(sizes, (*ours, *peers))
                if fits(name, n)
            ),
            tuple(
                Case(name, swept, block, dtype, op)
                for name, block in product(ours, WHOLE_WARPS)
                if not CATALOGUE[name].vectors
            ),
            tuple(Case(name, largest, blocks.get(name), t, o) for t, o, name in product(DTYPES, OPS, rivals)),
            Case(COPY, largest),
        )

    @property
    def cases(self) -> list[Case]:
        return list(dict.fromkeys((self.copy, *self.by_size, *self.by_block, *self.by_type)))


@cache
def recording() -> Results:
    return Results.recorded(json.loads(RECORDING.read_text(encoding="utf-8")))


def measure(case: Case) -> Measurement:
    """On the GPU, which must be there."""
    ours = case.name in CATALOGUE
    plan = explore.plan(case.name, case.n, case.block, case.dtype, case.op) if ours else None
    return gpu.call(time_case, case, plan, seconds=CASE_SECONDS)


def benchmark(
    dtype: str = "float32", op: str = "sum", max_n: int = explore.MAX_VALUES, progress: Progress | None = None
) -> Results:
    """Measure the ladder on this machine's GPU. `progress` may raise to cancel."""
    explore.plan(FASTEST, dtype=dtype, op=op)
    most = whole(max_n, "The largest size", SIZES[0], explore.MAX_VALUES)
    device = gpu.find_device()
    if isinstance(device, gpu.Absent):
        raise gpu.GpuError(f"A benchmark needs a GPU. {device.reason} {device.fix}")
    peers = [name for name, peer in PEERS.items() if importlib.util.find_spec(peer.module)]
    suite = Suite.of(dtype, op, most, gpu.call(usable_bytes), peers)

    measured: dict[Case, Measurement] = {}
    skipped = {name: f"{name} is not installed." for name in PEERS if name not in peers}
    wrong, cases = [], suite.cases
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
            skipped[case.name] = f"{case.name} was left out from n = {case.n:,} on. {error}"

    by_size, by_block, by_type = (
        tuple(measured[case] for case in sweep if case in measured)
        for sweep in (suite.by_size, suite.by_block, suite.by_type)
    )
    origin = Origin("gpu", device.name, date.today().isoformat())
    command, copy = _command(dtype, op, most), measured.get(suite.copy)
    return Results(
        origin, command, dtype, op, by_size, by_block, by_type, copy, (*skipped.values(),), (*wrong,)
    )


def _command(dtype: str, op: str, most: int) -> str:
    options = ("dtype", dtype, "float32"), ("op", op, "sum"), ("max-n", most, explore.MAX_VALUES)
    return "reduction-lab bench" + "".join(f" --{name} {v}" for name, v, usual in options if v != usual)


def time_of(
    algorithm: str, n: int, block: int, dtype: str = "float32", op: str = "sum", backend: str = "auto"
) -> Timed | None:
    """Its time on this GPU; without one, or for the backend `model`, the recording's nearest."""
    explore.plan(algorithm, n, block, dtype, op)
    if backend not in ("auto", "gpu", "model"):
        raise InputError(f"There is no backend {backend!r}. Choose auto, gpu or model.")
    asked = Case(algorithm, n, block, dtype, "sum" if op == "mean" else op)
    device = None if backend == "model" else gpu.find_device()
    if isinstance(device, gpu.Device):
        return Timed(measure(asked), Origin("gpu", device.name, date.today().isoformat()), True)
    if device and backend == "gpu":
        raise gpu.GpuError(f"{device.reason} {device.fix}")
    return nearest(recording(), asked)


def nearest(results: Results, asked: Case) -> Timed | None:
    """Short of an exact match, only the sweep over n counts: there, any two algorithms have the same n."""
    exact = [m for m in results.measurements if m.case == asked]
    same_n = [m for m in results.by_block if replace(asked, block=m.block) == m.case]
    close = exact or same_n or [m for m in results.by_size if m.name == asked.name]
    if not close:
        return None

    def distance(m: Measurement) -> tuple[float, float]:
        return abs(math.log2(m.n / asked.n)), abs(math.log2((m.block or 1) / (asked.block or 1)))

    return Timed(min(close, key=distance), results.origin, bool(exact))
