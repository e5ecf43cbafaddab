"""A plan on the GPU: its buffers, its launches and its answer. For the GPU worker only."""

import contextlib
import ctypes
import re
import time
from ctypes import c_void_p
from functools import lru_cache
from typing import Self

import numpy as np
import psutil

from ...core.errors import LimitError
from ...core.plan import ArrayArg, Launch, Plan
from ...core.problems.reference import Result
from ...core.ptx.kernel import Kernel
from ...core.trace.answer import Cells
from ...core.worker import retire
from . import driver
from .device import current
from .driver import CudaError, GpuError
from .grid_barrier import with_grid_barrier
from .module import LoadedModule, allow_shared, load
from .scrub import scrub_shared_memory

MAX_GRID = (2**31 - 1, 65535, 65535)
MAX_BLOCK = (1024, 1024, 64)

# Values of CUfunction_attribute.
_MAX_THREADS, _STATIC_SHARED_BYTES, _REGISTERS = 0, 1, 4


class KernelFailure(GpuError):
    """A kernel faulted or hung, or waits for a grid that the card cannot hold all at once."""


class PackedLaunch:
    """One launch with its arguments packed. Calling it queues the kernel, and does not wait."""

    def __init__(self, launch: Launch, module: LoadedModule, parameters: list[bytes]) -> None:
        self.module = module
        self.function = module.function(launch.kernel.entry)
        _admit(launch, self.function)
        self._values = [ctypes.create_string_buffer(p, len(p)) for p in parameters]
        self._pointers = (c_void_p * len(parameters))(*map(ctypes.addressof, self._values))
        self._shape = (*launch.grid, *launch.block, launch.shared_bytes)
        self._cooperative = syncs_grid(launch.kernel)

    def __call__(self, stream: int = 0) -> None:
        arguments = (self.function, *self._shape, c_void_p(stream), self._pointers)
        if self._cooperative:
            driver.call("cuLaunchCooperativeKernel", *arguments)
        else:
            driver.call("cuLaunchKernel", *arguments, None)


class LoadedPlan:
    """A plan's buffers in GPU memory, for the length of a `with` block. `reset` gives them their contents."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.addresses: dict[str, int] = {}
        self._sizes: dict[int, int] = {}
        self._hung = False
        self._last_answer: tuple[list[bytes], Result] = [], None
        # Generated patterns are nobody's secret, and what they leave behind is part of the lessons.
        self._private = any(isinstance(buffer.contents, np.ndarray) for buffer in plan.buffers)
        device = current()
        try:
            for buffer in plan.buffers:
                self.addresses[buffer.name] = self.allocate(buffer.nbytes)
            self.calls = [
                self.prepare(launch, load(launch.kernel.older_card_ptx or launch.kernel.ptx))
                for launch in plan.launches
            ]
            self.values = _host_values(plan)
        except BaseException as error:
            self.close()
            if isinstance(error, CudaError) and error.name == "CUDA_ERROR_OUT_OF_MEMORY":
                needed = sum(buffer.nbytes for buffer in plan.buffers)
                raise _too_large(needed, f"the {device.name}", driver.free_memory()) from None
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._private and not self._hung:
            with contextlib.suppress(GpuError):
                scrub_shared_memory()
        for address in list(self._sizes):
            self.free(address)

    def allocate(self, nbytes: int) -> int:
        address = driver.allocate(nbytes)
        self._sizes[address] = nbytes
        return address

    def free(self, address: int) -> None:
        nbytes = self._sizes.pop(address)
        if self._hung:  # Freeing waits for the running kernel. The memory goes with the process.
            return
        if self._private:
            with contextlib.suppress(GpuError):
                driver.zero(address, nbytes)
                driver.call("cuCtxSynchronize")
        driver.free(address)

    def prepare(self, launch: Launch, module: LoadedModule) -> PackedLaunch:
        return PackedLaunch(launch, module, self.plan.parameters(launch, self.addresses.__getitem__))

    def reset(self, calls: list[PackedLaunch] | None = None) -> None:
        """Set every buffer that has contents, and the __device__ variables of these calls."""
        for buffer in self.plan.buffers:
            if buffer.name in self.values:
                driver.upload(self.addresses[buffer.name], self.values[buffer.name])
            elif buffer.contents is not None:
                driver.zero(self.addresses[buffer.name], buffer.nbytes)
        for module in {call.module for call in calls or self.calls}:
            module.reset()

    def queue(self) -> None:
        """Queue every launch, without waiting for any."""
        for call in self.calls:
            call()

    def run(self, call: PackedLaunch, seconds: float) -> None:
        """Launch on the default stream, and wait."""
        try:
            call()
        except CudaError as error:
            if error.name == "CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE":
                raise KernelFailure(error.message) from None
            self.wait(seconds)  # A kernel can fault before its own launch returns.
            raise LimitError(f"The GPU refused the launch ({error}).") from None
        self.wait(seconds)

    def wait(self, seconds: float, stream: int = 0) -> None:
        """Wait until the stream is idle. This polls, since the driver's own waits have no time limit."""
        start = time.monotonic()
        while True:
            try:
                return driver.call("cuStreamQuery", c_void_p(stream))
            except CudaError as error:
                if error.name != "CUDA_ERROR_NOT_READY":
                    retire()
                    raise KernelFailure(error.message) from None
            waited = time.monotonic() - start
            if waited > seconds:
                self._hung = True
                retire()
                raise KernelFailure(f"The kernel hung: it was still running after {seconds:.2g} s.")
            if waited > 0.002:
                time.sleep(0.001)

    def read(self, array: ArrayArg, count: int) -> np.ndarray:
        """The array's first `count` cells, or as many as it has."""
        buffer = self.plan.buffer(array.buffer)
        address = self.addresses[buffer.name] + array.start * np.dtype(buffer.dtype).itemsize
        return driver.download(address, min(count, buffer.size - array.start), buffer.dtype)

    def result(self) -> Result:
        """The answer in GPU memory. A repeat of the last one is the same object, and is pickled once."""
        cells = {place: self.cells(place) for place in (self.plan.answer.places if self.plan.answer else ())}
        held = [each.tobytes() for each in cells.values()]
        if held != self._last_answer[0]:
            self._last_answer = held, self.plan.result(cells.__getitem__)
        return self._last_answer[1]

    def cells(self, cells: Cells) -> np.ndarray:
        return self.read(ArrayArg(cells.buffer), cells.end)[cells.start :: cells.step]


@lru_cache(maxsize=128)
def syncs_grid(kernel: Kernel) -> bool:
    """Whether the kernel has a barrier for the whole grid, which finds its workspace through %envreg."""
    functions = re.split(r"(?=\.(?:entry|func)\s)", with_grid_barrier(kernel.ptx))
    others = re.compile(rf"\.entry\s+(?!{re.escape(kernel.entry)}\s*\()\S")
    return any("%envreg" in text and not others.match(text) for text in functions)


def _host_values(plan: Plan) -> dict[str, np.ndarray]:
    """The contents of the inputs, and of any other buffer that starts as more than zeros."""
    wanted = [
        b
        for b in plan.buffers
        if b.role == "input" or not (b.contents is None or (isinstance(b.contents, int) and b.contents == 0))
    ]
    # Making a pattern needs up to half as much again.
    needed, free = sum(b.nbytes for b in wanted) * 3 // 2, psutil.virtual_memory().available
    if needed > free:
        raise _too_large(needed, "this computer", free)
    return {b.name: b.values() for b in wanted}


def _too_large(needed: int, where: str, free: int) -> LimitError:
    return LimitError(
        f"These arrays need {needed / 1e9:.3g} GB of memory, and {where} has {free / 1e9:.3g} GB free. "
        "Choose a smaller size."
    )


def _admit(launch: Launch, function: c_void_p) -> None:
    """Refuse, with its cause, a launch that the driver would only call an invalid value."""
    device = current()
    for what, shape, most in (("grid", launch.grid, MAX_GRID), ("block", launch.block, MAX_BLOCK)):
        if not all(1 <= size <= limit for size, limit in zip(shape, most, strict=True)):
            raise LimitError(f"No GPU can launch a {what} of {shape}: each size must be from 1 to {most}.")
    threads, static, registers = (
        driver.integer("cuFuncGetAttribute", attribute, function)
        for attribute in (_MAX_THREADS, _STATIC_SHARED_BYTES, _REGISTERS)
    )
    if launch.threads > threads:
        raise LimitError(
            f"The {device.name} runs at most {threads} threads per block of this kernel, which uses "
            f"{registers} registers per thread. The launch asks for {launch.threads}."
        )
    if not 0 <= launch.shared_bytes <= device.shared_bytes - static:
        raise LimitError(
            f"The launch asks for {launch.shared_bytes:,} bytes of dynamic shared memory. On the "
            f"{device.name} this kernel can have from 0 to {device.shared_bytes - static:,}."
        )
    if launch.shared_bytes + static > 48 * 1024:
        allow_shared(function, device.shared_bytes - static)
