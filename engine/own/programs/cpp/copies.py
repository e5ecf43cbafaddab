"""Copies and memsets, plain and in rows."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ....backends.model.persistent.heap import View
from ....core.trace.journal import HostCall
from ..ordering.clocks import Stream
from .allocations import Allocations, is_device_address
from .api import INVALID_VALUE, Int, Part, implements
from .shared_pages import SharedPages
from .streams import Streams

DIRECTIONS = ("HostToHost", "HostToDevice", "DeviceToHost", "DeviceToDevice", "Default")
_ORDER = "The destination comes first, and then the source: check their order, and the direction."
_NOT_THE_POINTER = "Check the direction, and pass the pointer that cudaMalloc gave, with no &."


def _is_async(call: HostCall) -> bool:
    """A function that is not has no stream, and the word in its place means nothing."""
    return call.name.endswith("Async")


@dataclass(eq=False)
class Copies(Part):
    pages: SharedPages
    streams: Streams
    allocations: Allocations

    def _is_cudas(self, address: int) -> bool:
        """Whether the device answers for it, as an allocation or as a pointer that has strayed from one."""
        return is_device_address(address) or address in self.pages

    def _check_direction(self, call: HostCall, target: int, source: int, direction: int) -> None:
        if direction not in range(len(DIRECTIONS)):
            self.device.fail(call, "cudaErrorInvalidMemcpyDirection", f"{direction} is not a cudaMemcpyKind.")
        named = DIRECTIONS[direction]
        ends = {
            "source": (source, named.startswith("Device")),
            "destination": (target, named.endswith("Device")),
        }
        for end, (address, said_device) in ends.items():
            if not address:
                self.device.fail(call, INVALID_VALUE, f"Its {end} is a null pointer.")
            if said_device and not self._is_cudas(address) and not self.allocations.is_registered(address):
                why = f"It says cudaMemcpy{named}, but its {end} is not device memory."
                swapped = named != "DeviceToDevice" and any(map(is_device_address, (source, target)))
                self.device.fail(call, INVALID_VALUE, why, _ORDER if swapped else _NOT_THE_POINTER)

    def copy(self, call: HostCall, target: View, source: View, direction: int, stream: int) -> None:
        if not _is_async(call):
            self.streams.flush()
        queue = self._stream(call, stream)
        if not source.nbytes:
            return
        self._check_direction(call, target.address, source.address, direction)
        to_cuda, from_cuda = self._is_cudas(target.address), self._is_cudas(source.address)
        if to_cuda and from_cuda:
            self.device.copy(call, target, source)
        elif to_cuda:
            self.device.holder(call, target)
            self.device.write(call, target, self._from_host(source))
        else:
            self._to_host(target, self.device.read(call, source) if from_cuda else self._from_host(source))
        self.device.queue_copy(call, target, source, queue, _is_async(call))

    def _stream(self, call: HostCall, handle: int) -> Stream:
        return self.streams.find(call, handle if _is_async(call) else 0)

    def _from_host(self, view: View) -> np.ndarray:
        self.process.read(view.extent.stop - 1, 1)  # a wild size fails here, before room is made for it
        return as_strided(self.process.read(view.address, len(view.extent)), view.shape, view.steps)

    def _to_host(self, view: View, content: np.ndarray) -> None:
        for index, row in enumerate(np.atleast_2d(content)):
            self.process.write(view.address + index * view.steps[0], row.data)

    def _rows(self, call: HostCall, address: int, pitch: int, width: int, height: int, error: str) -> View:
        if width > pitch and height > 1:
            why = f"Its rows are {width:,} bytes wide, but only {pitch:,} bytes apart."
            self.device.fail(call, error, why, "A width and a pitch are both in bytes.")
        return View(address, np.dtype(np.uint8), (height, width), (pitch, 1))

    @implements("cudaMemcpy", "cudaMemcpyAsync")
    def memcpy(
        self, call: HostCall, target: int, source: int, nbytes: int, direction: Int, stream: int
    ) -> None:
        self.copy(call, View.of_bytes(target, nbytes), View.of_bytes(source, nbytes), direction, stream)

    @implements("cudaMemcpy2D", "cudaMemcpy2DAsync")
    def memcpy_rows(
        self,
        call: HostCall,
        target: int,
        target_pitch: int,
        source: int,
        source_pitch: int,
        width: int,
        height: int,
        direction: Int,
        stream: int,
    ) -> None:
        into, out_of = (
            self._rows(call, address, pitch, width, height, "cudaErrorInvalidPitchValue")
            for address, pitch in ((target, target_pitch), (source, source_pitch))
        )
        self.copy(call, into, out_of, direction, stream)

    def _fill(self, call: HostCall, target: View, value: int, stream: int) -> None:
        queue = self._stream(call, stream)
        self.device.fill(call, target, np.array(value % 256, np.uint8))
        self.device.queue_fill(call, target, queue, _is_async(call))

    @implements("cudaMemset", "cudaMemsetAsync")
    def memset(self, call: HostCall, target: int, value: Int, nbytes: int, stream: int) -> None:
        self._fill(call, View.of_bytes(target, nbytes), value, stream)

    @implements("cudaMemset2D", "cudaMemset2DAsync")
    def memset_rows(
        self, call: HostCall, target: int, pitch: int, value: Int, width: int, height: int, stream: int
    ) -> None:
        self._fill(call, self._rows(call, target, pitch, width, height, INVALID_VALUE), value, stream)
