"""The error of a float32 sum against n, in serial, tree and atomic order, from real executions."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np

from ...backends import model
from ...backends.model.schedule import Schedule
from ...compiler.numba.built_in import kernel_of
from ...core.data.patterns import Pattern
from ...core.plan import Buffer, Plan
from ...core.problems import problems
from ...core.problems.framing import Framing
from ...core.trace.data import Origin
from .catalogue import LESSONS
from .launching import Compile, launched

ORDERS = ("serial", "atomic", "tree")
SUMS = 16
"""Sums averaged for each point: one alone can be exact by chance."""
THREADS = 64
METHOD = f"Root mean square over {SUMS} sums of random fractions, in blocks of {THREADS}"
MODEL_SIZES = tuple(4**k for k in range(2, 7))
GPU_SIZES = tuple(4**k for k in range(2, 11))


@dataclass(frozen=True)
class RoundingSurvey:
    origin: Origin
    sizes: tuple[int, ...]
    errors: dict[str, tuple[float, ...]]
    """For each order and size, the root mean square of |sum - exact| / exact."""


def columns_plan(order: str, n: int, compile_kernel: Compile = kernel_of) -> Plan:
    values = Buffer("", "float32", (n, SUMS), "input", Pattern("uniform"))
    made = launched(LESSONS["float-order"].read("columns.py"), order, values, THREADS, compile_kernel)
    return Plan(
        f"{order} order",
        made.buffers,
        made.launches,
        problems()["sum"],
        made.answer,
        framing=Framing("column", SUMS),
    )


def survey(backend: str = "auto", progress: Callable[[float], None] | None = None) -> RoundingSurvey:
    from ...backends import gpu  # only now, because a browser shows a recorded survey

    device = None if backend == "model" else gpu.find_device()
    if backend == "gpu" and isinstance(device, gpu.Absent):
        raise gpu.GpuError(f"{device.reason} {device.fix}")
    today = date.today().isoformat()
    origin = (
        Origin("gpu", device.name, today) if isinstance(device, gpu.Device) else Origin("model", date=today)
    )
    sizes = GPU_SIZES if origin.kind == "gpu" else MODEL_SIZES
    errors: dict[str, tuple[float, ...]] = dict.fromkeys(ORDERS, ())
    for done, n in enumerate(sizes):
        if progress:
            progress(done / len(sizes))
        for order in ORDERS:
            errors[order] += (_error(order, n, origin),)
    return RoundingSurvey(origin, sizes, errors)


def _error(order: str, n: int, origin: Origin) -> float:
    plan = columns_plan(order, n)
    if origin.kind == "gpu":
        from ...backends import gpu

        run = gpu.run(plan, shown=None)
        if run.error:
            raise gpu.GpuError(f"The {order} sum of {n:,} values failed: {run.error}")
        sums, exact = run.result, run.reference.expected
    else:
        # Only atomics feel the schedule, and in lock-step they would arrive in serial order.
        sums = model.answer(plan, Schedule("random" if order == "atomic" else "lock-step"))
        exact = plan.reference().expected
    return float(np.sqrt(np.mean((np.array(sums) / np.array(exact) - 1) ** 2)))
