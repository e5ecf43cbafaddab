"""Allocating and freeing: device, pitched, pinned and managed memory."""

import re
from dataclasses import dataclass, field, replace

from cuda.bindings.runtime import cudaMemoryType, cudaPointerAttributes

from ....backends.model.machine.memory import is_host_address
from ....backends.model.persistent.heap import Kind, View
from ....core.trace.journal import HostCall
from .. import card
from ..ordering.clocks import Stream
from ..source_texts import source_of
from .api import INVALID_VALUE, Int, Part, implements
from .shared_pages import SharedPages
from .streams import Streams

_PITCH = 512
_TYPES = {
    None: cudaMemoryType.cudaMemoryTypeUnregistered,
    "pinned": cudaMemoryType.cudaMemoryTypeHost,
    "device": cudaMemoryType.cudaMemoryTypeDevice,
    "symbol": cudaMemoryType.cudaMemoryTypeDevice,
    "managed": cudaMemoryType.cudaMemoryTypeManaged,
}
_ORIGINS = {
    "device": ("device memory", "Free it with cudaFree."),
    "managed": ("managed memory", "Free it with cudaFree."),
    "pinned": ("pinned host memory", "Free it with cudaFreeHost."),
    "symbol": ("a variable that the source declares", "It needs no freeing."),
}


def is_device_address(address: int) -> bool:
    """Whether it lies where the modelled device keeps its own memory, which no host can reach."""
    return 0 < address >> 32 < 1 << 31 and not is_host_address(address)


def _line(call: HostCall) -> str:
    return "".join(source_of(call.file).split("\n")[call.line - 1 : call.line])


def _variable(call: HostCall) -> str:
    """The one that is to hold the pointer, where the line makes that plain."""
    found = re.findall(r"\bcuda\w*[Aa]lloc\w*\s*\([^&,;]*&\s*\(?([\w.]+(?:->[\w.]+)*)\)*\s*,", _line(call))
    return found[0] if len(found) == 1 and call.name in _line(call) else ""


@dataclass(eq=False)
class Allocations(Part):
    pages: SharedPages
    streams: Streams
    _ordered: set[int] = field(default_factory=set)
    """The addresses from cudaMallocAsync. Freeing one of them does not wait for the device."""

    def is_registered(self, address: int) -> bool:
        area = self.device.area_at(address)
        return bool(area and area.registered)

    def kind_at(self, address: int) -> Kind | None:
        """None for the host's ordinary memory, and for what is no longer, or not at all, memory."""
        area = self.device.area_at(address)
        return area.kind if area else None

    def _allocate(self, call: HostCall, result: int, nbytes: int, kind: Kind) -> int:
        self.give(call, result, "Q", 0)
        if not nbytes:
            return 0
        if kind == "device" or nbytes > self.device.free_bytes:  # which it refuses
            allocation = self.device.allocate(call, nbytes, _variable(call))
        else:
            address = self.pages.take(nbytes)
            allocation = self.device.share(
                call, kind, self.pages.bytes_at(address, nbytes), address, name=_variable(call)
            )
        self.give(call, result, "Q", allocation.address)
        return allocation.address

    @implements("cudaMalloc")
    def malloc(self, call: HostCall, result: int, nbytes: int) -> None:
        self._allocate(call, result, nbytes, "device")

    @implements("cudaMallocAsync")
    def malloc_async(self, call: HostCall, result: int, nbytes: int, stream: int) -> None:
        queue = self.streams.find(call, stream)
        self._ordered.add(address := self._allocate(call, result, nbytes, "device"))
        self.device.queue(call, queue, ("allocates", View.of_bytes(address, nbytes)))

    @implements("cudaMallocPitch")
    def malloc_pitch(self, call: HostCall, result: int, pitch: int, width: int, height: int) -> None:
        padded = width + -width % _PITCH
        self.malloc(call, result, padded * height)
        self.give(call, pitch, "Q", padded)

    @implements("cudaMallocManaged")
    def malloc_managed(self, call: HostCall, result: int, nbytes: int, flags: Int) -> None:
        if flags not in (1, 2):
            self.device.fail(
                call, INVALID_VALUE, "Its flags are neither cudaMemAttachGlobal nor cudaMemAttachHost."
            )
        self._allocate(call, result, nbytes, "managed")

    @implements("cudaMallocHost")
    def malloc_host(self, call: HostCall, result: int, nbytes: int) -> None:
        self._allocate(call, result, nbytes, "pinned")

    @implements("cudaHostAlloc")
    def host_alloc(self, call: HostCall, result: int, nbytes: int, flags: Int) -> None:
        if "cudaMallocHost" in _line(call):  # in C++, that is a template which calls this
            call = replace(call, name="cudaMallocHost")
        self.require_flags(call, flags, 7)
        self.malloc_host(call, result, nbytes)

    def _free(self, call: HostCall, address: int, *kinds: Kind) -> None:
        self.device.raise_if_crashed()
        self._ordered.discard(address)
        allocation = self.device.find(address)
        if allocation and allocation.kind not in kinds:
            what, advice = _ORIGINS[allocation.kind]
            self.device.fail(call, INVALID_VALUE, f"Its pointer is to {what}.", advice)
        if address:
            self.device.free(call, address)
        if allocation and address in self.pages:
            self.pages.release(address, allocation.nbytes)

    @implements("cudaFree")
    def free(self, call: HostCall, address: int) -> None:
        self.streams.flush()
        if address in self._ordered:
            self._queue_release(call, address, Stream("no stream", blocking=False))
        elif address:
            self.device.synchronize()
        self._free(call, address, "device", "managed")

    def _queue_release(self, call: HostCall, address: int, stream: Stream) -> None:
        if area := self.device.area_at(address):
            self.device.queue(call, stream, ("frees", View.of_bytes(area.address, area.nbytes)))

    @implements("cudaFreeAsync")
    def free_async(self, call: HostCall, address: int, stream: int) -> None:
        self._queue_release(call, address, self.streams.find(call, stream))
        self._free(call, address, "device", "managed")

    @implements("cudaFreeHost")
    def free_host(self, call: HostCall, address: int) -> None:
        self.streams.synchronize(call)
        self._free(call, address, "pinned")

    @implements("cudaHostRegister")
    def register(self, call: HostCall, address: int, nbytes: int) -> None:
        if not address:
            self.device.fail(call, INVALID_VALUE, "Its pointer is null.")
        if self.kind_at(address):
            self.device.fail(call, "cudaErrorHostMemoryAlreadyRegistered", "That memory is pinned already.")
        self.device.register(call, address, nbytes)

    @implements("cudaHostUnregister")
    def unregister(self, call: HostCall, address: int) -> None:
        self.device.unregister(call, address)

    @implements("cudaHostGetDevicePointer")
    def device_pointer(self, call: HostCall, result: int, address: int) -> None:
        if self.kind_at(address) not in ("pinned", "managed"):
            self.device.fail(
                call, INVALID_VALUE, "Its pointer is not to pinned memory.", "Allocate it with cudaHostAlloc."
            )
        self.give(call, result, "Q", address)

    @implements("cudaPointerGetAttributes")
    def attributes(self, call: HostCall, result: int, address: int) -> None:
        kind = self.kind_at(address)
        fields = {
            "type": _TYPES[kind],
            "device": 0 if kind else -2,
            "devicePointer": address if kind else 0,
            "hostPointer": 0 if kind in ("device", "symbol") else address,
        }
        nbytes = self.process.facts.pointer_attributes_bytes
        self.give_struct(call, result, cudaPointerAttributes, nbytes, fields)

    @implements("cudaMemPrefetchAsync", "cudaMemAdvise")
    def hint(self, call: HostCall, address: int) -> None:
        if self.kind_at(address) != "managed":
            self.device.fail(call, INVALID_VALUE, "Its pointer is not to managed memory.")

    @implements("cudaMemGetInfo")
    def room(self, call: HostCall, free: int, total: int) -> None:
        self.give(call, free, "Q", self.device.free_bytes)
        self.give(call, total, "Q", card.MEMORY_BYTES)
