"""What the runtime tells of the device, and the settings that change no result."""

from dataclasses import dataclass, field

from cuda.bindings.driver import CUdevice_attribute
from cuda.bindings.runtime import CUDART_VERSION, cudaDeviceAttr, cudaDeviceProp, cudaLimit

from ....core.trace.journal import HostCall
from .. import card
from ..card_attributes import ATTRIBUTES, PROPERTIES
from .api import INVALID_VALUE, Int, Part, implements

_NAMES = {each.value: each.name.removeprefix("CU_DEVICE_ATTRIBUTE_") for each in CUdevice_attribute}
"""The runtime numbers the attributes as the driver does."""
_PROPERTIES = PROPERTIES | {"name": card.NAME.encode().ljust(256, b"\0"), "totalGlobalMem": card.MEMORY_BYTES}
_LIMITS = {
    cudaLimit.cudaLimitStackSize: 1 << 10,
    cudaLimit.cudaLimitPrintfFifoSize: 1 << 20,
    cudaLimit.cudaLimitMallocHeapSize: 8 << 20,
    cudaLimit.cudaLimitDevRuntimePendingLaunchCount: 2048,
    cudaLimit.cudaLimitMaxL2FetchGranularity: 64,
    cudaLimit.cudaLimitPersistingL2CacheSize: 0,
}
_CONSTANTS = {
    "cudaGetDevice": 0,
    "cudaGetDeviceCount": 1,
    "cudaDriverGetVersion": CUDART_VERSION,
    "cudaRuntimeGetVersion": CUDART_VERSION,
}


@dataclass(eq=False)
class Queries(Part):
    _limits: dict[int, int] = field(default_factory=_LIMITS.copy)

    @implements(*_CONSTANTS)
    def constant(self, call: HostCall, result: int) -> None:
        self.give(call, result, "i", _CONSTANTS[call.name])

    @implements("cudaSetDevice", "cudaInitDevice")
    def choose(self, call: HostCall, number: Int) -> None:
        if number:
            why = f"It names device {number}, and the CPU model has one device, whose number is 0."
            self.device.fail(call, "cudaErrorInvalidDevice", why)

    @implements("cudaGetDeviceProperties")
    def properties(self, call: HostCall, result: int, number: Int) -> None:
        self.choose(call, number)
        self.give_struct(call, result, cudaDeviceProp, self.process.facts.properties_bytes, _PROPERTIES)

    @implements("cudaDeviceGetAttribute")
    def attribute(self, call: HostCall, result: int, attribute: Int, number: Int) -> None:
        self.choose(call, number)
        if not 0 < attribute < cudaDeviceAttr.cudaDevAttrMax:
            self.device.fail(call, INVALID_VALUE, f"{attribute} is not a cudaDeviceAttr.")
        self.give(call, result, "i", ATTRIBUTES.get(_NAMES.get(attribute, ""), 0))

    @implements("cudaDeviceGetStreamPriorityRange")
    def priorities(self, call: HostCall, least: int, greatest: int) -> None:
        for result, priority in ((least, 0), (greatest, card.GREATEST_PRIORITY)):
            if result:
                self.give(call, result, "i", priority)

    @implements("cudaDeviceSetLimit")
    def set_limit(self, call: HostCall, limit: Int, value: int) -> None:
        self._limits[limit] = value

    @implements("cudaDeviceGetLimit")
    def limit(self, call: HostCall, result: int, limit: Int) -> None:
        if limit not in self._limits:
            self.device.fail(call, "cudaErrorUnsupportedLimit", f"This card has no limit number {limit}.")
        self.give(call, result, "Q", self._limits[limit])

    @implements("cudaDeviceGetPCIBusId")
    def bus(self, call: HostCall, result: int, room: Int, number: Int) -> None:
        self.choose(call, number)
        text = b"0000:%02X:00.0" % ATTRIBUTES["PCI_BUS_ID"]
        self.give(call, result, f"{max(min(room - 1, len(text)), 0)}sx", text)

    @implements("cudaDeviceCanAccessPeer")
    def has_peer(self, call: HostCall, result: int, number: Int, peer: Int) -> None:
        self.choose(call, Int(number or peer))
        self.give(call, result, "i", 0)

    @implements("cudaSetDeviceFlags", "cudaDeviceSetCacheConfig", "cudaDeviceSetSharedMemConfig")
    @implements("cudaProfilerStart", "cudaProfilerStop")
    def prefer(self, call: HostCall) -> None:
        """Accepts a setting that changes no result."""
