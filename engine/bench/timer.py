"""GPU time between two events, on a cold L2 and without the host's launch cost. For the GPU worker only."""

import ctypes
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from ..backends.gpu import driver
from ..backends.gpu.device import current
from ..backends.gpu.driver import CudaError, GpuError

FEWEST_SAMPLES, MOST_SAMPLES = 3, 100
MOST_FLUSHES = 256


def flush_bytes(l2_bytes: int) -> int:
    return max(4 * l2_bytes, 32 << 20)


@dataclass(frozen=True)
class Samples:
    gpu_us: tuple[float, ...]
    host_us: tuple[float, ...]
    """How long the host took to queue the work."""


class Timer:
    """Times work that is queued on the default stream, for the length of a `with` block."""

    def __enter__(self) -> Self:
        self._nbytes = flush_bytes(current().l2_bytes)
        self._scratch = driver.allocate(self._nbytes)
        self._start, self._stop = (driver.handle("cuEventCreate", 0) for _ in range(2))
        return self

    def __exit__(self, *_: object) -> None:
        driver.free(self._scratch)
        for event in (self._start, self._stop):
            driver.library().cuEventDestroy_v2(event)

    def flush(self) -> None:
        """Push everything else out of L2."""
        driver.zero(self._scratch, self._nbytes)

    def measure(
        self, work: Callable[[], object], seconds: float, before: Callable[[], object] = lambda: None
    ) -> Samples:
        """Repeat `work` for about `seconds`. It must not wait for the GPU. `before` is not timed.

        Flushing also keeps the GPU busy while the host queues the work. A sample counts only if all of it
        was queued before the GPU reached the first event, so no sample includes a wait for the host.
        """
        gpu_us: list[float] = []
        host_us: list[float] = []
        flushes, deadline = 2, time.monotonic() + seconds
        while len(gpu_us) < FEWEST_SAMPLES or (len(gpu_us) < MOST_SAMPLES and time.monotonic() < deadline):
            before()
            for _ in range(flushes):
                self.flush()
            driver.call("cuEventRecord", self._start, None)
            began = time.perf_counter()
            work()
            queued = time.perf_counter()
            driver.call("cuEventRecord", self._stop, None)
            in_time = not self._started()
            driver.call("cuEventSynchronize", self._stop)
            if in_time:
                gpu_us.append(self._elapsed_us())
                host_us.append((queued - began) * 1e6)
            elif flushes < MOST_FLUSHES:
                flushes *= 2
            elif time.monotonic() > deadline + 1:
                raise GpuError("It waits for the GPU itself, so its time cannot be told from the host's.")
        return Samples(tuple(gpu_us), tuple(host_us))

    def _started(self) -> bool:
        try:
            driver.call("cuEventQuery", self._start)
        except CudaError as error:
            if error.name != "CUDA_ERROR_NOT_READY":
                raise
            return False
        return True

    def _elapsed_us(self) -> float:
        milliseconds = ctypes.c_float()
        driver.call("cuEventElapsedTime", ctypes.byref(milliseconds), self._start, self._stop)
        return milliseconds.value * 1e3
