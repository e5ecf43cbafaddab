"""The driver's functions for memory, under the driver's own names."""

import ctypes
import mmap
from dataclasses import replace
from typing import Any, Self

import numpy as np
from cuda.bindings.driver import CUdeviceptr

from ....backends.model.persistent.heap import Kind, View
from ....core.trace.journal import HostCall
from .. import card
from ..device import Device
from .host_lines import origin
from .streams import stream_of

_GAP = 128 << 10
"""After each array in the host's memory, so that an overrun does not land in the next."""


class Pointer(int):
    """An address that remembers its array on the way through Numba's calls to the driver."""

    view: View

    @classmethod
    def to(cls, array: Any) -> Self:
        pointer = cls(array.device_ctypes_pointer.value or 0)
        pointer.view = View(int(pointer), array.dtype, array.shape, array.strides)
        return pointer


def mapped(address: int) -> int:
    """Where a kernel finds the host's memory. The lowest 4 GB are the model's own, for shared memory."""
    return address if address >> 32 else address | 1 << 48


def unmapped(address: int) -> int:
    return address & ~(1 << 48)


def _view(address: Any, nbytes: int) -> View:
    if isinstance(address, Pointer) and address.view.extent == range(address, address + nbytes):
        return address.view
    return View.of_bytes(int(address), nbytes)


def _on_host(view: View) -> np.ndarray:
    memory = (ctypes.c_char * len(view.extent)).from_address(unmapped(view.address))
    return np.ndarray(view.shape or (), view.dtype, memoryview(memory), strides=view.steps)


class Memory:
    def __init__(self, device: Device) -> None:
        self._device = device

    def cuMemGetInfo(self, call: HostCall) -> tuple[int, int]:
        return self._device.free_bytes, card.MEMORY_BYTES

    def cuMemAlloc(self, call: HostCall, nbytes: int) -> CUdeviceptr:
        return CUdeviceptr(self._device.allocate(call, nbytes, origin().array_name).address)

    def cuMemAllocManaged(self, call: HostCall, nbytes: int, flags: int) -> CUdeviceptr:
        return CUdeviceptr(self._share(call, "managed", nbytes))

    def cuMemHostAlloc(self, call: HostCall, nbytes: int, flags: int) -> int:
        return self._share(call, "pinned", nbytes)

    def _share(self, call: HostCall, kind: Kind, nbytes: int) -> int:
        host = np.frombuffer(mmap.mmap(-1, nbytes + _GAP), np.uint8, nbytes)
        return self._device.share(call, kind, host, host.ctypes.data, name=origin().array_name).address

    def cuMemHostRegister(self, call: HostCall, address: int, nbytes: int, flags: int) -> None:
        if self._device.find(mapped(address)):
            self._device.fail(call, "cudaErrorHostMemoryAlreadyRegistered", "The array is pinned already.")
        host = _on_host(View.of_bytes(address, nbytes))
        self._device.share(call, "pinned", host, mapped(address), written=True)

    def cuMemHostGetDevicePointer(self, call: HostCall, address: int, flags: int) -> CUdeviceptr:
        return CUdeviceptr(mapped(address))

    def cuMemGetAddressRange(self, call: HostCall, address: int) -> tuple[int, int]:
        if not (allocation := self._device.find(address)):
            self._device.fail(call, "cudaErrorSymbolNotFound", "Its pointer lies in no allocation.")
        return allocation.address, allocation.nbytes

    def cuMemcpyHtoD(self, call: HostCall, target: Any, source: int, nbytes: int, stream: Any = None) -> None:
        into = _view(target, nbytes)
        out_of = replace(into, address=mapped(source))
        if self._device.find(out_of.address):
            self._device.copy(call, into, out_of)
        else:
            self._device.write(call, into, _on_host(out_of))
        self._queue_copy(call, into, out_of, stream)

    def cuMemcpyDtoH(self, call: HostCall, target: int, source: Any, nbytes: int, stream: Any = None) -> None:
        out_of = _view(source, nbytes)
        into = replace(out_of, address=mapped(target))
        if self._device.find(into.address):
            self._device.copy(call, into, out_of)
        else:
            _on_host(into)[...] = self._device.read(call, out_of)
        self._queue_copy(call, into, out_of, stream)

    def cuMemcpyDtoD(self, call: HostCall, target: Any, source: Any, nbytes: int, stream: Any = None) -> None:
        into = _view(target, nbytes)
        self._device.copy(call, into, out_of := replace(into, address=int(source)))
        self._queue_copy(call, into, out_of, stream)

    def _queue_copy(self, call: HostCall, target: View, source: View, stream: Any) -> None:
        """Only the asynchronous forms of the driver's functions are given a stream."""
        queue = stream_of(self._device, call, stream)
        self._device.queue_copy(call, target, source, queue, is_async=stream is not None)

    def cuMemsetD8(self, call: HostCall, target: Any, byte: int, nbytes: int, stream: Any = None) -> None:
        view = View.of_bytes(int(target), nbytes)
        self._device.fill(call, view, np.array(byte & 0xFF, np.uint8))
        self._device.queue_fill(call, view, stream_of(self._device, call, stream), stream is not None)

    cuMemcpyHtoDAsync, cuMemcpyDtoHAsync, cuMemcpyDtoDAsync = cuMemcpyHtoD, cuMemcpyDtoH, cuMemcpyDtoD
    cuMemsetD8Async = cuMemsetD8
