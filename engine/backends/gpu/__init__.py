"""The real GPU. A fault kills a CUDA context for good, so only the GPU worker ever has one."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

from ...core.errors import LabError
from ...core.plan import Plan
from ...core.trace.data import Shown
from ...core.trace.device import DeviceRun
from ...core.worker import Worker, retire
from .device import Absent, ContextLost, Device, T, current, in_live_context, missing_driver, probe
from .driver import GpuError
from .runner import run_here

__all__ = ["WORKER", "Absent", "Device", "GpuError", "call", "find_device", "run"]

KERNEL_SECONDS = 4.0
"""The time after which a launch counts as hung. Each gigabyte of buffers adds `SECONDS_PER_GIGABYTE`."""
SECONDS_PER_GIGABYTE = 20.0
LONG_ANSWER = 1 << 15

WORKER = Worker.shared("GPU worker", warm=current)

_found: Device | Absent | None = None


def find_device() -> Device | Absent:
    """The GPU, or why there is none. It never raises. With a driver, the first call waits for the worker."""
    global _found
    if _found is not None:
        return _found
    try:
        found = missing_driver() or WORKER.call(_probe, seconds=60)
    except LabError as error:
        fix = "Check that nvidia-smi works; if it does not, restart the machine."
        found = Absent(f"The NVIDIA driver did not answer. {error}", fix, persistent=False)
    if isinstance(found, Device) or found.persistent:
        _found = found
    if isinstance(found, Absent):
        WORKER.stop()
    return found


def _probe() -> Device | Absent:
    found = probe()
    if isinstance(found, Absent) and not found.persistent:
        retire()
    return found


def call(function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    """`WORKER.call`, tried again in a new process if the context has died, as it does in a laptop's sleep."""
    try:
        return WORKER.call(in_live_context, function, *args, **kwargs)
    except ContextLost:
        return WORKER.call(in_live_context, function, *args, **kwargs)


def run(
    plan: Plan,
    shown: Shown | None = Shown(),  # noqa: B008 - frozen
    repeats: int = 1,
    seconds: float | None = None,
    progress: Callable[[float], object] | None = None,
) -> DeviceRun:
    """Run the plan `repeats` times untouched, and once more logging the shown block, if there is one.

    A fault, or a launch that outlasts `seconds`, comes back as `DeviceRun.error`; repeats stop early when
    they have taken that long together. The log is None where the block did too much to keep. Raises
    GpuError if this GPU cannot run the kernel, and LimitError if it cannot hold the arrays or the launch.
    """
    found = find_device()
    if isinstance(found, Absent):
        raise GpuError(f"{found.reason} {found.fix}")
    shown = shown and plan.shown(shown.launch, shown.block)
    for_data = SECONDS_PER_GIGABYTE * sum(buffer.nbytes for buffer in plan.buffers) / 1e9
    seconds = seconds or KERNEL_SECONDS + for_data
    # The worker watches its own kernels. This deadline is for a driver that has stopped answering.
    deadline = 60 + for_data + 8 * seconds
    on_gpu = partial(call, run_here, plan, shown, repeats, seconds, seconds=deadline, progress=progress)
    if not _has_long_answer(plan):
        return on_gpu()
    with ThreadPoolExecutor(1) as meanwhile:
        reference = meanwhile.submit(plan.reference)
        return replace(on_gpu(with_reference=False), reference=reference.result())


def _has_long_answer(plan: Plan) -> bool:
    """Whether the reference is as large as the input, so that making it here beats sending it back."""
    each = plan.problem is not None and plan.problem.answer == "each"
    return each and plan.answer is not None and plan.answer.count >= LONG_ANSWER
