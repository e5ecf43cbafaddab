"""Launches: with chevrons, by `cudaLaunchKernel` and its kin, and cooperative."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from cuda.bindings.runtime import cudaLaunchAttributeID

from ....backends.model.persistent.heap import View
from ....core.geometry import Dim3, Geometry, dim3
from ....core.ptx.parser import parse
from ....core.trace.journal import HostCall
from .. import card
from .allocations import Allocations
from .api import INVALID_VALUE, Part, implements
from .kernels import Kernels, ProgramKernel
from .streams import Streams

_ATTRIBUTE_BYTES = 72
_MOST_MULTIPROCESSORS = 256
"""More than any card has. A grid that was sized for a real one is not held to the modelled card's few."""
_HINTS = {
    getattr(cudaLaunchAttributeID, f"cudaLaunchAttribute{name}")
    for name in ("Ignore", "AccessPolicyWindow", "Priority", "ProgrammaticStreamSerialization")
}
"""They change no result."""


@dataclass(frozen=True)
class _Chevrons:
    call: HostCall
    geometry: Geometry
    stream: int


@dataclass(eq=False)
class Launches(Part):
    streams: Streams
    allocations: Allocations
    kernels: Kernels
    _pushed: dict[int, list[_Chevrons]] = field(default_factory=lambda: defaultdict(list))
    """By host thread. Working out one launch's arguments may make another launch."""

    @implements("__cudaPushCallConfiguration")
    def push(self, call: HostCall, grid: Dim3, block: Dim3, shared_bytes: int, stream: int) -> None:
        self._pushed[self.process.thread].append(_Chevrons(call, Geometry(grid, block, shared_bytes), stream))

    @implements("__cudaPopCallConfiguration")
    def pop(self, call: HostCall) -> None:
        """Its results only come back in `__cudaLaunchKernel`, which has them already."""
        if not self._pushed[self.process.thread]:
            why = "A kernel is called like a function."
            self.device.fail(call, "cudaErrorMissingConfiguration", why, "Launch it with <<<grid, block>>>.")

    @implements("__cudaLaunchKernel")
    def chevrons(self, call: HostCall, function: int, _grid: Dim3, _block: Dim3, arguments: int) -> None:
        pushed = self._pushed[self.process.thread].pop()  # its line is the launch's; `call` has the kernel's
        self._launch(pushed.call, function, pushed.geometry, arguments, pushed.stream, cooperative=False)

    @implements("cudaLaunchKernel", "cudaLaunchCooperativeKernel")
    def launch(
        self,
        call: HostCall,
        function: int,
        grid: Dim3,
        block: Dim3,
        arguments: int,
        shared_bytes: int,
        stream: int,
    ) -> None:
        geometry = Geometry(grid, block, shared_bytes)
        self._launch(call, function, geometry, arguments, stream, cooperative="Cooperative" in call.name)

    @implements("cudaLaunchKernelExC")
    def launch_configured(self, call: HostCall, configuration: int, function: int, arguments: int) -> None:
        *sizes, shared_bytes, stream, first, count = self.process.unpack(configuration, "6I3QI")
        cooperative = False
        for address in range(first, first + count * _ATTRIBUTE_BYTES, _ATTRIBUTE_BYTES):
            attribute, value = self.process.unpack(address, "i4xi")
            if attribute == cudaLaunchAttributeID.cudaLaunchAttributeCooperative:
                cooperative = bool(value)
            elif attribute not in _HINTS:
                self.device.lack(call, f"a launch with {cudaLaunchAttributeID(attribute).name}")
        geometry = Geometry(dim3(tuple(sizes[:3])), dim3(tuple(sizes[3:])), shared_bytes)
        self._launch(call, function, geometry, arguments, stream, cooperative)

    def _launch(
        self,
        call: HostCall,
        function: int,
        geometry: Geometry,
        arguments: int,
        stream: int,
        cooperative: bool,
    ) -> None:
        compiled = self.kernels.find(call, function)
        call = replace(call, name=compiled.name)
        queue = self.streams.find(call, stream)
        self._check_room(call, compiled, geometry, cooperative)
        if compiled.meets_as_grid and not cooperative:
            self.device.note(
                call, "A grid's sync() aborts, unless cudaLaunchCooperativeKernel launched the kernel."
            )
        loaded = compiled.loaded(cooperative)
        sizes = [each.size or 0 for each in parse(loaded.kernel.ptx, loaded.kernel.entry).entry.parameters]
        if sizes and not arguments:
            self.device.fail(call, INVALID_VALUE, "Its list of arguments is a null pointer.")
        places = self.process.unpack(arguments, f"{len(sizes)}Q")
        parameters = [self.process.read(*each).tobytes() for each in zip(places, sizes, strict=True)]
        arrays = {
            name: View(int.from_bytes(parameters[index], "little"), dtype)
            for index, (name, dtype) in compiled.pointers.items()
        }
        self._refuse_registered(call, parameters)
        self.streams.printed += self.device.launch(call, loaded, geometry, parameters, arrays, queue)

    def _check_room(
        self, call: HostCall, compiled: ProgramKernel, geometry: Geometry, cooperative: bool
    ) -> None:
        """What depends on the kernel. The device checks what holds for all."""
        threads = geometry.threads
        if not 0 < threads <= card.THREADS:
            return
        if threads > compiled.bound:
            why = f"Its blocks have {threads:,} threads, and its __launch_bounds__ allow {compiled.bound}."
            self.device.fail(call, INVALID_VALUE, why)
        if shortage := card.register_shortage(compiled.usage.registers, threads):
            self.device.fail(call, *shortage)
        if cooperative and (each := compiled.resident_blocks(threads, geometry.shared_bytes)):
            needed = -(-geometry.blocks // each)
            why = f"Its {geometry.blocks:,} blocks must all run at once, on {needed:,} multiprocessors."
            if needed > _MOST_MULTIPROCESSORS:
                advice = "Size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor."
                self.device.fail(call, "cudaErrorCooperativeLaunchTooLarge", why, advice)
            self.device.note_crowding(call, geometry.blocks, each)

    def _refuse_registered(self, call: HostCall, parameters: Sequence[bytes]) -> None:
        words = [
            word for each in parameters for word in np.frombuffer(each, np.uint64, len(each) // 8).tolist()
        ]
        if any(map(self.allocations.is_registered, words)):
            self.device.lack(call, "a kernel on memory from cudaHostRegister")
