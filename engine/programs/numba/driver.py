"""The driver's functions for the card, its context, streams and events, and the way in to all of them."""

import threading
import time
from collections.abc import Callable
from itertools import count
from typing import Any

from cuda.bindings.driver import CUcontext, CUevent_flags, CUstream
from numba.cuda.cudadrv.driver import CudaAPIError

from .. import card
from ..calls import Call, CallFailed
from .access import Access, driver_code
from .host_lines import origin
from .memory import Memory

CONTEXT = CUcontext(1)
_VERSION = 13_000
_RELEASES = {"cuMemFree", "cuMemFreeHost", "cuMemHostUnregister"}
_NO_EFFECT = {
    "cuDevicePrimaryCtxRelease",
    "cuEventRecordWithFlags",
    "cuProfilerStart",
    "cuProfilerStop",
    "cuStreamDestroy",
    "cuStreamWaitEvent",
}
_ATTRIBUTES = {
    "COMPUTE_CAPABILITY_MAJOR": card.CAPABILITY[0],
    "COMPUTE_CAPABILITY_MINOR": card.CAPABILITY[1],
    "MULTIPROCESSOR_COUNT": card.MULTIPROCESSORS,
    "WARP_SIZE": card.WARP,
    "MAX_THREADS_PER_BLOCK": card.THREADS,
    "MAX_THREADS_PER_MULTIPROCESSOR": card.THREADS_PER_MULTIPROCESSOR,
    "MAX_SHARED_MEMORY_PER_BLOCK": card.SHARED_BYTES,
    "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN": card.MOST_SHARED_BYTES,
    "TOTAL_CONSTANT_MEMORY": card.CONSTANT_BYTES,
    **{f"MAX_BLOCK_DIM_{axis}": most for axis, most in zip("XYZ", card.BLOCK, strict=True)},
    **{f"MAX_GRID_DIM_{axis}": most for axis, most in zip("XYZ", card.GRID, strict=True)},
    **dict.fromkeys(("CAN_MAP_HOST_MEMORY", "COOPERATIVE_LAUNCH", "MANAGED_MEMORY", "UNIFIED_ADDRESSING"), 1),
}


class _Thread(threading.local):
    contexts = 0
    """How often the one context has been pushed."""


class Driver(Memory):
    """Everything is done by the time that its call returns, so no stream is ever behind."""

    def __init__(self, access: Access) -> None:
        super().__init__(access.device)
        self._access, self._thread, self._handles = access, _Thread(), count(16)
        self._timed: dict[int, float | None] = {}
        """When each event that keeps time was last recorded."""

    def function(self, name: str) -> Callable[..., Any]:
        """As Numba's `Driver` gives it: it returns the results, and raises the errors."""
        if name in _RELEASES:
            return lambda address: self._access.released.append(int(address))
        if name in _NO_EFFECT:
            return lambda *args: None
        if name == "cuEventDestroy":
            return lambda event: self._timed.pop(event, None)

        def called(*args: Any) -> Any:
            call = origin().call
            try:
                with self._access.held() as device:
                    if not hasattr(self, name):
                        device.lack(call, f"the driver's {name}")
                    return getattr(self, name)(call, *args)
            except CallFailed as failure:
                code = driver_code(failure)
                raise CudaAPIError(code, f"Call to {name} results in {code.name}") from None

        return called

    def cuDriverGetVersion(self, call: Call) -> int:
        return _VERSION

    def cuDeviceGetCount(self, call: Call) -> int:
        return 1

    def cuDeviceGetAttribute(self, call: Call, attribute: Any, device: int) -> int:
        name = attribute.name.removeprefix("CU_DEVICE_ATTRIBUTE_")
        if name not in _ATTRIBUTES:
            self._device.note(call, f"The CPU model has no {name}, and gave 0.")
        return _ATTRIBUTES.get(name, 0)

    def cuDevicePrimaryCtxReset(self, call: Call, device: int) -> None:
        self._device.reset(call)

    def cuCtxGetCurrent(self, call: Call) -> CUcontext:
        return CONTEXT if self._thread.contexts else CUcontext(0)

    def cuCtxGetDevice(self, call: Call) -> int:
        return 0

    def cuCtxPushCurrent(self, call: Call, context: CUcontext) -> None:
        self._thread.contexts += 1

    def cuCtxPopCurrent(self, call: Call) -> CUcontext:
        self._thread.contexts -= 1
        return CONTEXT

    def cuCtxSynchronize(self, call: Call, waited_for: Any = None) -> None:
        self._device.synchronize(call)

    cuStreamSynchronize = cuEventSynchronize = cuEventQuery = cuCtxSynchronize

    def cuStreamCreate(self, call: Call, flags: int) -> CUstream:
        return CUstream(next(self._handles))

    def cuEventCreate(self, call: Call, flags: int) -> int:
        event = next(self._handles)
        if not flags & CUevent_flags.CU_EVENT_DISABLE_TIMING:
            self._timed[event] = None
        return event

    def cuEventRecord(self, call: Call, event: int, stream: Any) -> None:
        if event in self._timed:
            self._timed[event] = time.perf_counter()

    def cuEventElapsedTime(self, call: Call, first: int, second: int) -> float:
        start, end = self._timed.get(first), self._timed.get(second)
        if start is None or end is None:
            why = "One of its events was never recorded, or was made with timing=False."
            self._device.fail(call, "cudaErrorInvalidResourceHandle", why)
        self._device.timed(call)
        return (end - start) * 1e3

    def cuOccupancyMaxActiveBlocksPerMultiprocessor(
        self, call: Call, shared_bytes: int, threads: int, dynamic_bytes: int
    ) -> int:
        """A kernel's handle is the size of its own shared arrays."""
        warps = -(-threads // card.WARP)
        by_memory = card.MOST_SHARED_BYTES // max(shared_bytes + dynamic_bytes, 1)
        return min(card.THREADS_PER_MULTIPROCESSOR // card.WARP // warps, by_memory, 32)
