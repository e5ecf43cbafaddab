"""The few things that Numba does to its arrays without a plain call to the driver."""

from dataclasses import dataclass, replace
from typing import Any, Self

from cuda.bindings.driver import CUstream
from numba.cuda.cudadrv.devicearray import auto_device, is_cuda_ndarray
from numba.cuda.cudadrv.driver import Stream, device_ctypes_pointer

from .access import DeviceAccess
from .host_lines import origin
from .memory import Pointer
from .streams import stream_of


def pointer(memory: Any) -> int:
    return Pointer.to(memory) if is_cuda_ndarray(memory) else device_ctypes_pointer(memory).value


@dataclass(frozen=True)
class Argument:
    """A device array as a launch reads it, which lives for as long as this does."""

    array: Any
    ptr: Pointer

    def __getattr__(self, name: str) -> Any:
        return getattr(self.array._strided_memory_view_shim, name)


def argument(access: DeviceAccess, value: Any, stream: Any = 0, copy: bool = True) -> tuple[Argument, bool]:
    """A kernel's argument on the device, and whether it had to be copied there."""
    handle = int(getattr(stream, "handle", stream) or 0)
    array, copied = auto_device(value, Stream(CUstream(handle)) if handle else 0, copy)
    address = Pointer.to(array)
    if array is not value and not copied and array.size:
        with access.held() as device:
            if not device.find(address):
                access.lack(f"another library's GPU array ({type(value).__name__})")
    return Argument(array, address), copied


@dataclass(frozen=True)
class Assignment:
    """In place of the kernel behind `array[index] = values`, which is no launch of the program's own."""

    access: DeviceAccess
    stream: Any = None

    def forall(self, count: int, stream: Any) -> Self:
        return replace(self, stream=stream)

    def __call__(self, target: Any, source: Any) -> None:
        into, out_of = Pointer.to(target).view, Pointer.to(source).view
        steps = tuple(
            step if length > 1 else 0 for length, step in zip(source.shape, source.strides, strict=True)
        )
        out_of = replace(out_of, shape=into.shape, strides=steps)
        unlisted = origin().call
        call = replace(unlisted, name="assignment")
        with self.access.held() as device:
            if into.dtype == out_of.dtype:
                device.copy(call, into, out_of)
            else:
                device.write(call, into, device.read(unlisted, out_of).astype(into.dtype))
            device.queue(call, stream_of(device, call, self.stream), ("writes", into), ("reads", out_of))
