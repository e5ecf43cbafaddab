"""The driver's functions for the card, its context, streams and events, and the way in to all of them."""

import threading
import time
from collections.abc import Callable
from itertools import count
from typing import Any

from cuda.bindings.driver import CUcontext, CUevent_flags, CUstream

from ....core.trace.journal import HostCall
from .. import card
from .access import Access
from .host_lines import origin
from .memory import Memory, mapped

CONTEXT = CUcontext(1)
_VERSION = 13_000
_RELEASES = {"cuMemFree", "cuMemFreeHost", "cuMemHostUnregister"}
_NO_EFFECT = {
    "cuDevicePrimaryCtxRelease",
    "cuProfilerStart",
    "cuProfilerStop",
    "cuStreamDestroy",
    "cuStreamWaitEvent",
}


class _Contexts(threading.local):
    """A thread's stack of contexts, on which only the one context can be."""

    depth = 0

    def cuCtxGetCurrent(self) -> CUcontext:
        return CONTEXT if self.depth else CUcontext(0)

    def cuCtxGetDevice(self) -> int:
        return 0

    def cuCtxPushCurrent(self, context: CUcontext) -> None:
        self.depth += 1

    def cuCtxPopCurrent(self) -> CUcontext:
        self.depth -= 1
        return CONTEXT


class Driver(Memory):
    """Everything is done by the time that its call returns, so no stream is ever behind."""

    def __init__(self, access: Access) -> None:
        super().__init__(access.device)
        self._access, self._contexts, self._handles = access, _Contexts(), count(16)
        self._timed: dict[int, float | None] = {}
        """When each event that keeps time was last recorded."""

    def function(self, name: str) -> Callable[..., Any]:
        """As Numba's `Driver` gives it: it returns the results, and raises the errors."""
        if hasattr(self._contexts, name):
            return getattr(self._contexts, name)
        if name in _RELEASES:
            return lambda address: self._access.released.append(mapped(int(address)))
        if name in _NO_EFFECT:
            return lambda *args: None
        if name == "cuEventDestroy":
            return lambda event: self._timed.pop(event, None)

        if not hasattr(self, name):
            return lambda *args: self._access.lack(f"the driver's {name}")

        def called(*args: Any) -> Any:
            with self._access.held(name):
                return getattr(self, name)(origin().call, *args)

        return called

    def cuDriverGetVersion(self, call: HostCall) -> int:
        return _VERSION

    def cuDeviceGetCount(self, call: HostCall) -> int:
        return 1

    def cuDeviceGetAttribute(self, call: HostCall, attribute: Any, device: int) -> int:
        name = attribute.name.removeprefix("CU_DEVICE_ATTRIBUTE_")
        if name not in card.ATTRIBUTES:
            self._device.note(
                HostCall(""), "The modelled card has no clock, bus or cache: it gives 0 for those."
            )
        return card.ATTRIBUTES.get(name, 0)

    def cuDevicePrimaryCtxReset(self, call: HostCall, device: int) -> None:
        self._device.reset(call)

    def cuCtxSynchronize(self, call: HostCall, waited_for: Any = None) -> None:
        self._device.synchronize(call)

    cuStreamSynchronize = cuEventSynchronize = cuEventQuery = cuCtxSynchronize

    def cuStreamCreate(self, call: HostCall, flags: int) -> CUstream:
        return CUstream(next(self._handles))

    def cuEventCreate(self, call: HostCall, flags: int) -> int:
        event = next(self._handles)
        if not flags & CUevent_flags.CU_EVENT_DISABLE_TIMING:
            self._timed[event] = None
        return event

    def cuEventRecord(self, call: HostCall, event: int, stream: Any) -> None:
        if event in self._timed:
            self._timed[event] = time.perf_counter()

    def cuEventElapsedTime(self, call: HostCall, first: int, second: int) -> float:
        start, end = self._timed.get(first), self._timed.get(second)
        if start is None or end is None:
            why = "One of its events was never recorded, or was made with timing=False."
            self._device.fail(call, "cudaErrorInvalidResourceHandle", why)
        self._device.timed(call)
        return (end - start) * 1e3

    def cuOccupancyMaxActiveBlocksPerMultiprocessor(
        self, call: HostCall, shared_bytes: int, threads: int, dynamic_bytes: int
    ) -> int:
        """A kernel's handle is the size of its own shared arrays."""
        return card.resident_blocks(threads, shared_bytes + dynamic_bytes)
