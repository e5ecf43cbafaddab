"""What the runtime tells of the device, and the settings that change no result."""

from dataclasses import dataclass

from cuda.bindings.driver import CUdevice_attribute
from cuda.bindings.runtime import CUDART_VERSION, cudaDeviceAttr, cudaDeviceProp

from ....core.trace.journal import HostCall
from .. import card
from .api import INVALID_VALUE, Int, Part, implements

_ATTRIBUTES = {
    getattr(CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}"): n for name, n in card.ATTRIBUTES.items()
}
"""The runtime numbers them as the driver does."""
_FIELDS = {
    "major": "COMPUTE_CAPABILITY_MAJOR",
    "minor": "COMPUTE_CAPABILITY_MINOR",
    "multiProcessorCount": "MULTIPROCESSOR_COUNT",
    "warpSize": "WARP_SIZE",
    "maxThreadsPerBlock": "MAX_THREADS_PER_BLOCK",
    "maxThreadsPerMultiProcessor": "MAX_THREADS_PER_MULTIPROCESSOR",
    "maxBlocksPerMultiProcessor": "MAX_BLOCKS_PER_MULTIPROCESSOR",
    "regsPerBlock": "MAX_REGISTERS_PER_BLOCK",
    "regsPerMultiprocessor": "MAX_REGISTERS_PER_MULTIPROCESSOR",
    "sharedMemPerBlock": "MAX_SHARED_MEMORY_PER_BLOCK",
    "sharedMemPerBlockOptin": "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN",
    "sharedMemPerMultiprocessor": "MAX_SHARED_MEMORY_PER_MULTIPROCESSOR",
    "reservedSharedMemPerBlock": "RESERVED_SHARED_MEMORY_PER_BLOCK",
    "totalConstMem": "TOTAL_CONSTANT_MEMORY",
    "memPitch": "MAX_PITCH",
    "canMapHostMemory": "CAN_MAP_HOST_MEMORY",
    "managedMemory": "MANAGED_MEMORY",
    "concurrentManagedAccess": "CONCURRENT_MANAGED_ACCESS",
    "cooperativeLaunch": "COOPERATIVE_LAUNCH",
    "memoryPoolsSupported": "MEMORY_POOLS_SUPPORTED",
    "unifiedAddressing": "UNIFIED_ADDRESSING",
}
_PROPERTIES = {field: card.ATTRIBUTES[attribute] for field, attribute in _FIELDS.items()} | {
    "name": card.NAME.encode().ljust(256, b"\0"),
    "totalGlobalMem": card.MEMORY_BYTES,
    "maxThreadsDim": card.BLOCK,
    "maxGridSize": card.GRID,
}
_CONSTANTS = {
    "cudaGetDevice": 0,
    "cudaGetDeviceCount": 1,
    "cudaDriverGetVersion": CUDART_VERSION,
    "cudaRuntimeGetVersion": CUDART_VERSION,
}


@dataclass(eq=False)
class Queries(Part):
    @implements(*_CONSTANTS)
    def constant(self, call: HostCall, result: int) -> None:
        self.give(call, result, "i", _CONSTANTS[call.name])

    @implements("cudaSetDevice", "cudaInitDevice", waits=False)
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
            self.device.fail(call, INVALID_VALUE, f"{attribute} is no cudaDeviceAttr.")
        self.give(call, result, "i", _ATTRIBUTES.get(attribute, 0))

    @implements("cudaDeviceGetStreamPriorityRange")
    def priorities(self, call: HostCall, least: int, greatest: int) -> None:
        for result in filter(None, (least, greatest)):
            self.give(call, result, "i", 0)

    @implements("cudaSetDeviceFlags", "cudaDeviceSetCacheConfig", "cudaDeviceSetSharedMemConfig")
    @implements("cudaDeviceSetLimit", "cudaProfilerStart", "cudaProfilerStop")
    def prefer(self, call: HostCall) -> None:
        """Accepts a setting that changes no result."""
