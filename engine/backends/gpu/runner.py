"""A plan's whole visit to the GPU: the untouched run, its repeats, and the logged run."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...core.errors import LabError
from ...core.plan import Plan
from ...core.problems.reference import Reference, Result
from ...core.trace.data import HEAD, Shown
from ...core.trace.device import DeviceLog, DeviceRun
from . import driver
from .device import current
from .instrument import CURSOR, RECORD, SETTINGS, instrument
from .launch import KernelFailure, LoadedPlan
from .log import LogLayout
from .module import load

LOGGING_REGISTERS = 64
"""The registers per thread in a block of 1,024. Logging must not make a kernel too large to launch."""
LOGGING_TRIES = 3
_NO_BLOCK = 2**64 - 1


def run_here(
    plan: Plan,
    shown: Shown | None,
    repeats: int,
    seconds: float,
    progress: Callable[[float], object] = lambda fraction: None,
    with_reference: bool = True,
) -> DeviceRun:
    """`gpu.run`, in the process that holds the GPU."""
    with LoadedPlan(plan) as loaded:
        inputs = [loaded.values[buffer.name] for buffer in plan.inputs]
        head = inputs[0].reshape(-1)[:HEAD].copy() if inputs else np.empty(0)
        reference = plan.reference(inputs) if with_reference else Reference(None, 0.0)
        outcome = DeviceRun(current().name, reference, head)
        progress(0.5)
        try:
            partials = _first_run(loaded, seconds)
            answers, outputs = [loaded.result()], plan.outputs(loaded.cells)
            deadline = time.monotonic() + seconds
            while len(answers) < repeats and time.monotonic() < deadline:
                progress(0.5 + 0.5 * len(answers) / repeats)
                answers.append(_repeat(loaded, seconds))
        except KernelFailure as failure:
            return replace(outcome, error=failure.message)
        outcome = replace(
            outcome, result=answers[0], partials=partials, answers=tuple(answers), outputs=outputs
        )
        if shown is not None and not plan.launches[shown.launch].kernel.older_card_ptx:
            # The untouched kernel's answer stands, whatever becomes of the logged one.
            with contextlib.suppress(LabError):
                log = _logged_run(loaded, shown, seconds)
                outcome = replace(outcome, log=log, recorded_result=loaded.result())
        return outcome


def _first_run(loaded: LoadedPlan, seconds: float) -> tuple[np.ndarray, ...]:
    loaded.reset()
    partials = []
    for launch, call in zip(loaded.plan.launches, loaded.calls, strict=True):
        loaded.run(call, seconds)
        array = launch.partials
        count = min(HEAD, int(np.prod(loaded.plan.shape(array)))) if array else 0
        partials.append(loaded.read(array, count) if array else np.empty(0))
    return tuple(partials)


def _repeat(loaded: LoadedPlan, seconds: float) -> Result:
    loaded.reset()
    for call in loaded.calls:
        loaded.run(call, seconds)
    return loaded.result()


def _logged_run(loaded: LoadedPlan, shown: Shown, seconds: float) -> DeviceLog | None:
    """Run the whole plan again with the shown block logging. None if that block does too much to keep."""
    launches = loaded.plan.launches
    kernel = launches[shown.launch].kernel
    instrumented = instrument(kernel.ptx, kernel.entry)
    module = load(instrumented.ptx, LOGGING_REGISTERS)
    # Launches of one module share its __device__ variables, so all of them move to the instrumented one.
    calls = [
        loaded.prepare(launch, module) if launch.kernel.ptx == kernel.ptx else call
        for launch, call in zip(launches, loaded.calls, strict=True)
    ]
    settings = module.variable(SETTINGS)

    layout: LogLayout | None = LogLayout.even(launches[shown.launch].threads)
    for _ in range(LOGGING_TRIES):
        if layout is None:
            break
        address = loaded.allocate(layout.nbytes)
        try:
            driver.zero(address, layout.nbytes)
            driver.upload(address, layout.cursors(address))
            loaded.reset(calls)
            for index, call in enumerate(calls):
                if settings:
                    block = shown.block if index == shown.launch else _NO_BLOCK
                    driver.upload(settings[0], np.array([block, address], np.uint64))
                loaded.run(call, 2 * seconds)
            counts = layout.counts(address, driver.download(address, len(layout.capacity), CURSOR))
            if (counts <= layout.capacity).all():
                records = driver.download(address + layout.records_at, layout.records, RECORD)
                return layout.decode(counts, records, instrumented.slots)
        finally:
            loaded.free(address)
        layout = LogLayout.fitting(counts)
    return None
