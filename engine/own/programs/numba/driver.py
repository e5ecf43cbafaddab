"""The driver's functions for the card, its context, streams and events, and the way in to all of them."""

import threading
from collections.abc import Callable
from ctypes import c_void_p
from typing import Any

from cuda.bindings.driver import CUcontext, CUevent_flags, CUstream, CUstream_flags

from ....core.trace.journal import HostCall
from .. import card
from ..card_attributes import ATTRIBUTES
from .access import DeviceAccess
from .host_lines import origin
from .memory import Memory, mapped
from .streams import stream_of

CONTEXT = CUcontext(1)
_VERSION = 13_000
_RELEASES = {"cuMemFree", "cuMemFreeHost"}
_NO_EFFECT = {
    "cuDevicePrimaryCtxRelease",
    "cuProfilerStart",
    "cuProfilerStop",
    "cuStreamDestroy",
    "cuEventDestroy",
}
"""The garbage collector destroys streams and events, at any moment. They are small, and are kept."""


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
    def __init__(self, access: DeviceAccess) -> None:
        super().__init__(access.device)
        self._access, self._contexts = access, _Contexts()

    def function(self, name: str) -> Callable[..., Any]:
        """As Numba's `Driver` gives it: it returns the results, and raises the errors."""
        if hasattr(self._contexts, name):
            return getattr(self._contexts, name)
        if name in _RELEASES:
            return lambda address: self._access.released.append(mapped(int(address)))
        if name in _NO_EFFECT:
            return lambda *args: None
        if name == "cuMemHostUnregister":
            return lambda address: self._access.unregister(mapped(int(address)))
        if not hasattr(self, name):
            return lambda *args: self._access.lack(f"the driver's {name}")

        def called(*args: Any) -> Any:
            with self._access.held(name):
                values = (each.value if isinstance(each, c_void_p) else each for each in args)
                return getattr(self, name)(origin().call, *values)

        return called

    def cuDriverGetVersion(self, call: HostCall) -> int:
        return _VERSION

    def cuDeviceGetCount(self, call: HostCall) -> int:
        return 1

    def cuDeviceGetAttribute(self, call: HostCall, attribute: Any, device: int) -> int:
        return ATTRIBUTES.get(attribute.name.removeprefix("CU_DEVICE_ATTRIBUTE_"), 0)

    def cuDevicePrimaryCtxReset(self, call: HostCall, device: int) -> None:
        self._device.reset(call)

    def cuCtxSynchronize(self, call: HostCall, context: Any = None) -> None:
        self._device.synchronize()

    def cuStreamSynchronize(self, call: HostCall, stream: Any) -> None:
        self._device.synchronize(stream_of(self._device, call, stream))

    def cuStreamQuery(self, call: HostCall, stream: Any) -> None:
        self._device.query_stream(stream_of(self._device, call, stream))

    def cuStreamCreate(self, call: HostCall, flags: int) -> CUstream:
        return CUstream(self._device.create_stream(call, not flags & CUstream_flags.CU_STREAM_NON_BLOCKING))

    def cuStreamWaitEvent(self, call: HostCall, stream: Any, event: int, flags: int) -> None:
        self._device.stream_waits(call, stream_of(self._device, call, stream), event)

    def cuEventCreate(self, call: HostCall, flags: int) -> int:
        return self._device.create_event(keeps_time=not flags & CUevent_flags.CU_EVENT_DISABLE_TIMING)

    def cuEventRecord(self, call: HostCall, event: int, stream: Any) -> None:
        self._device.record(call, event, stream_of(self._device, call, stream))

    def cuEventSynchronize(self, call: HostCall, event: int) -> None:
        self._device.synchronize_event(call, event)

    def cuEventQuery(self, call: HostCall, event: int) -> None:
        self._device.query_event(call, event)

    def cuEventElapsedTime(self, call: HostCall, first: int, second: int) -> float:
        return self._device.elapsed_milliseconds(call, first, second)

    def cuOccupancyMaxActiveBlocksPerMultiprocessor(
        self, call: HostCall, shared_bytes: int, threads: int, dynamic_bytes: int
    ) -> int:
        """A kernel's handle is the size of its own shared arrays."""
        return card.resident_blocks(threads, shared_bytes + dynamic_bytes)

    def cuOccupancyMaxPotentialBlockSize(
        self, call: HostCall, kernel: Any, bytes_for_block: Any, dynamic_bytes: int, most_threads: int
    ) -> tuple[int, int]:
        """The grid that fills the card, and the largest block that the kernel allows."""
        threads = min(kernel.function.maxthreads, most_threads or card.THREADS)
        return card.resident_blocks(threads, kernel + dynamic_bytes) * card.MULTIPROCESSORS, threads
