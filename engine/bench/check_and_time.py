"""Check one contender's answer, then time it. For the GPU worker only.

Each call sets up all that it needs, so other users' runs take their turns between two measurements.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_size_t, c_uint, c_uint64
from dataclasses import replace
from itertools import groupby

import numpy as np

from ..analysis.timings.results import COPY, BenchmarkCase, Measurement
from ..backends.gpu import driver
from ..backends.gpu.device import current
from ..backends.gpu.driver import GpuError
from ..backends.gpu.launch import LoadedPlan
from ..core.errors import LabError
from ..core.plan import Buffer, Plan
from ..core.problems import Problem, problems
from ..core.problems.reference import Result
from ..core.trace.answer import Cells
from .exact_input import Input
from .peers import PEERS, Contender, DeviceArray
from .solved_input import solved
from .timer import Samples, Timer, flush_bytes

SAMPLING_SECONDS = 0.06
OWN_SECONDS = 0.5
HUNG_SECONDS = 30.0
_POISON = 0x7F
"""Bytes that make no right answer, for an output that a kernel fails to write."""


class WrongAnswer(LabError):
    """A contender's result was wrong, so it has no time."""


def usable_bytes() -> int:
    """What an input may take, leaving room for the flush, partial results and other programs."""
    flush = flush_bytes(current().l2_bytes)
    return int(0.75 * driver.free_memory()) - flush


def time_case(case: BenchmarkCase, plan: Plan | None) -> Measurement:
    """`plan` is that of an algorithm of ours, and None for a library or the copy."""
    op = plan.problem.name if plan and plan.problem else case.op
    data = input_of(case, plan.inputs[0].size // case.n if plan else 1)
    with _contender(case, plan, data) as contender, Timer() as timer:
        _check(case, contender, data, op)
        samples = timer.measure(contender.queue, SAMPLING_SECONDS)
        _check(case, contender, data, op)  # again, for whatever state the timed runs left behind
    written = data.nbytes if case.name == COPY else _written(problems()[op], data.nbytes)
    return _measurement(case, data.nbytes + written, samples)


def time_plan(case: BenchmarkCase, plan: Plan) -> tuple[Measurement, Result]:
    """A plan on its own data, with its last answer. Its arrays are set afresh before each sample, untimed."""
    with LoadedPlan(plan) as loaded, Timer() as timer:
        loaded.reset()
        for call in loaded.calls:
            loaded.run(call, HUNG_SECONDS)
        samples = timer.measure(loaded.queue, OWN_SECONDS, before=loaded.reset)
        read = sum(buffer.nbytes for buffer in plan.inputs)
        return _measurement(
            case, read + _written(plan.problem, plan.inputs[0].nbytes), samples
        ), loaded.result()


def input_of(case: BenchmarkCase, width: int = 1) -> Input:
    if case.columns or not problems()[case.op].plain:
        return solved(case.n, case.dtype, case.op, case.columns, case.by_column)
    return Input.of(case.n, case.dtype, case.op, width)


def _written(problem: Problem | None, read: int) -> int:
    return read if problem and problem.answer == "each" else 0


def _measurement(case: BenchmarkCase, nbytes: int, samples: Samples) -> Measurement:
    low, median, high = (round(float(t), 3) for t in np.percentile(samples.gpu_us, (25, 50, 75)))
    times = median, low, high, len(samples.gpu_us), round(float(np.median(samples.host_us)), 1)
    table = case.columns, case.by_column
    return Measurement(case.name, case.n, case.block, case.dtype, case.op, nbytes, *times, *table)


def _check(case: BenchmarkCase, contender: Contender, data: Input, op: str) -> None:
    result = contender.answer()
    op = "max" if case.name == COPY else op  # a copy answers with its last value
    if not data.accepts(result, op):
        given, wanted = (np.array2string(np.squeeze(x), threshold=6) for x in (result, data.expected(op)))
        raise WrongAnswer(
            f"{case.name} gave {given} for the {case.dtype} {op} of {case.n:,} values, not {wanted}, and so "
            "was not timed."
        )


@contextmanager
def _contender(case: BenchmarkCase, plan: Plan | None, data: Input) -> Iterator[Contender]:
    if plan is None:
        names = ("values", "copy") if case.name == COPY else ("values",)
        plan = Plan("", tuple(Buffer(name, case.dtype, (case.n,), "input") for name in names), (), None, None)
    # As unwritten scratch, the input is allocated but not made on the host.
    buffers = [replace(b, role="scratch", contents=None) if b.role == "input" else b for b in plan.buffers]
    with LoadedPlan(replace(plan, buffers=tuple(buffers))) as loaded:
        address = loaded.addresses[plan.inputs[0].name]
        loaded.reset()
        _fill(address, data)
        if plan.launches:
            yield _ours(loaded)
        elif case.name == COPY:
            yield _copier(loaded.addresses["copy"], address, data)
        else:
            try:
                shape = (case.n // case.columns, case.columns) if case.columns else (case.n,)
                yield PEERS[case.name].prepare(DeviceArray(address, shape, data.last.dtype.str), case)
            except LabError:
                raise
            except Exception as error:  # a library built for another CUDA can fail in any way
                raise GpuError(f"{type(error).__name__}: {error}".partition("\n")[0]) from None


def _copy(target: int, source: int, nbytes: int) -> None:
    driver.call("cuMemcpyDtoDAsync_v2", c_uint64(target), c_uint64(source), c_size_t(nbytes), None)


def _fill(address: int, data: Input) -> None:
    driver.upload(address, data.period)
    filled = data.period.nbytes
    while filled < data.nbytes:
        _copy(address + filled, address, min(filled, data.nbytes - filled))
        filled *= 2
    driver.upload(address + data.nbytes - data.last.nbytes, data.last)


def _to_reset(loaded: LoadedPlan) -> list[Buffer]:
    """The arrays whose starting contents every run must set again: the output, and any that it changes."""
    loaded.queue()
    loaded.wait(HUNG_SECONDS)

    def changed(buffer: Buffer) -> bool:
        return loaded.cells(Cells(buffer.name, buffer.size)).tobytes() != buffer.values().tobytes()

    return [b for b in loaded.plan.buffers if b.contents is not None and (b.role == "output" or changed(b))]


def _fills(address: int, buffer: Buffer) -> Iterator[tuple[int, int, int]]:
    """A buffer's starting contents, as runs of one 32-bit word: the address, the word and the count."""
    for word, run in groupby(buffer.values().reshape(-1).view(np.uint32).tolist()):
        count = len(list(run))
        yield address, word, count
        address += 4 * count


def _ours(loaded: LoadedPlan) -> Contender:
    output = loaded.plan.buffers[-1]
    address = loaded.addresses[output.name]
    fills = [fill for buffer in _to_reset(loaded) for fill in _fills(loaded.addresses[buffer.name], buffer)]

    def queue() -> None:
        for place, word, count in fills:
            driver.call("cuMemsetD32Async", c_uint64(place), c_uint(word), c_size_t(count), None)
        loaded.queue()

    def answer() -> np.ndarray:
        driver.upload(address, np.full(output.nbytes, _POISON, np.uint8))
        queue()
        loaded.wait(HUNG_SECONDS)
        return loaded.cells(Cells(output.name, output.size))

    return Contender(queue, answer)


def _copier(target: int, source: int, data: Input) -> Contender:
    def queue() -> None:
        _copy(target, source, data.nbytes)

    def answer() -> np.ndarray:
        queue()
        return driver.download(target + data.nbytes - data.last.nbytes, 1, data.last.dtype)

    return Contender(queue, answer)
