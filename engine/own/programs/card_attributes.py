"""What the modelled card tells a program about itself.

The figures are those of an H100 with 80 GB, from its `deviceQuery` output and the programming guide's table
of compute capabilities. Only its name and its number of multiprocessors are the model's own.
"""

from typing import NamedTuple

from ...core.geometry import WARP
from . import card


class Attribute(NamedTuple):
    names: tuple[str, ...]
    """The driver's names, without `CU_DEVICE_ATTRIBUTE_`. There are several where the field is an array."""
    field: str
    """The member of `cudaDeviceProp`. Empty if it has none."""
    values: tuple[int, ...]


def _one(name: str, field: str, value: int) -> Attribute:
    return Attribute((name,), field, (value,))


def _sizes(name: str, field: str, ending: str = "", **sides: int) -> Attribute:
    return Attribute(tuple(f"{name}_{side.upper()}{ending}" for side in sides), field, tuple(sides.values()))


_PRESENT = {
    "CAN_MAP_HOST_MEMORY": "canMapHostMemory",
    "CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM": "canUseHostPointerForRegisteredMem",
    "CLUSTER_LAUNCH": "clusterLaunch",
    "COMPUTE_PREEMPTION_SUPPORTED": "computePreemptionSupported",
    "CONCURRENT_KERNELS": "concurrentKernels",
    "CONCURRENT_MANAGED_ACCESS": "concurrentManagedAccess",
    "COOPERATIVE_LAUNCH": "cooperativeLaunch",
    "DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED": "deferredMappingCudaArraySupported",
    "ECC_ENABLED": "ECCEnabled",
    "GLOBAL_L1_CACHE_SUPPORTED": "globalL1CacheSupported",
    "GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS": "gpuDirectRDMAFlushWritesOptions",
    "GPU_DIRECT_RDMA_SUPPORTED": "gpuDirectRDMASupported",
    "HOST_REGISTER_SUPPORTED": "hostRegisterSupported",
    "IPC_EVENT_SUPPORTED": "ipcEventSupported",
    "LOCAL_L1_CACHE_SUPPORTED": "localL1CacheSupported",
    "MANAGED_MEMORY": "managedMemory",
    "MEMORY_POOLS_SUPPORTED": "memoryPoolsSupported",
    "MEMPOOL_SUPPORTED_HANDLE_TYPES": "memoryPoolSupportedHandleTypes",
    "READ_ONLY_HOST_REGISTER_SUPPORTED": "hostRegisterReadOnlySupported",
    "SPARSE_CUDA_ARRAY_SUPPORTED": "sparseCudaArraySupported",
    "STREAM_PRIORITIES_SUPPORTED": "streamPrioritiesSupported",
    "TIMELINE_SEMAPHORE_INTEROP_SUPPORTED": "timelineSemaphoreInteropSupported",
    "UNIFIED_ADDRESSING": "unifiedAddressing",
    "UNIFIED_FUNCTION_POINTERS": "unifiedFunctionPointers",
} | dict.fromkeys(
    """CAN_TEX2D_GATHER CAN_USE_64_BIT_STREAM_MEM_OPS CAN_USE_STREAM_WAIT_VALUE_NOR
    COOPERATIVE_MULTI_DEVICE_LAUNCH GENERIC_COMPRESSION_SUPPORTED GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED
    HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED HOST_MEMORY_POOLS_SUPPORTED HOST_NUMA_MEMORY_POOLS_SUPPORTED
    HOST_NUMA_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED HOST_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED
    GPU_OVERLAP TENSOR_MAP_ACCESS_SUPPORTED VIRTUAL_ADDRESS_MANAGEMENT_SUPPORTED""".split(),
    "",
)
"""The features that the card has. Those that are not listed anywhere here are 0: it lacks them."""

TABLE = (
    *(_one(name, field, 1) for name, field in _PRESENT.items()),
    _one("COMPUTE_CAPABILITY_MAJOR", "major", card.CAPABILITY[0]),
    _one("COMPUTE_CAPABILITY_MINOR", "minor", card.CAPABILITY[1]),
    _one("MULTIPROCESSOR_COUNT", "multiProcessorCount", card.MULTIPROCESSORS),
    _one("LOCALITY_DOMAIN_COUNT", "", 1),
    _one("LOCALITY_DOMAIN_MULTIPROCESSOR_COUNT", "", card.MULTIPROCESSORS),
    _one("WARP_SIZE", "warpSize", WARP),
    _one("MAX_THREADS_PER_BLOCK", "maxThreadsPerBlock", card.THREADS),
    _one("MAX_THREADS_PER_MULTIPROCESSOR", "maxThreadsPerMultiProcessor", card.THREADS_PER_MULTIPROCESSOR),
    _one("MAX_BLOCKS_PER_MULTIPROCESSOR", "maxBlocksPerMultiProcessor", card.BLOCKS_PER_MULTIPROCESSOR),
    Attribute(tuple(f"MAX_BLOCK_DIM_{axis}" for axis in "XYZ"), "maxThreadsDim", card.BLOCK),
    Attribute(tuple(f"MAX_GRID_DIM_{axis}" for axis in "XYZ"), "maxGridSize", card.GRID),
    _one("MAX_REGISTERS_PER_BLOCK", "regsPerBlock", card.REGISTERS),
    _one("MAX_REGISTERS_PER_MULTIPROCESSOR", "regsPerMultiprocessor", card.REGISTERS),
    _one("MAX_SHARED_MEMORY_PER_BLOCK", "sharedMemPerBlock", card.SHARED_BYTES),
    _one("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN", "sharedMemPerBlockOptin", card.MOST_SHARED_BYTES),
    _one(
        "MAX_SHARED_MEMORY_PER_MULTIPROCESSOR",
        "sharedMemPerMultiprocessor",
        card.MOST_SHARED_BYTES + card.RESERVED_SHARED_BYTES,
    ),
    _one("RESERVED_SHARED_MEMORY_PER_BLOCK", "reservedSharedMemPerBlock", card.RESERVED_SHARED_BYTES),
    _one("TOTAL_CONSTANT_MEMORY", "totalConstMem", card.CONSTANT_BYTES),
    _one("CLOCK_RATE", "", 1_980_000),
    _one("MEMORY_CLOCK_RATE", "", 2_619_000),
    _one("GLOBAL_MEMORY_BUS_WIDTH", "memoryBusWidth", 5120),
    _one("L2_CACHE_SIZE", "l2CacheSize", 50 << 20),
    _one("MAX_PERSISTING_L2_CACHE_SIZE", "persistingL2CacheMaxSize", 32_768_000),
    _one("MAX_ACCESS_POLICY_WINDOW_SIZE", "accessPolicyMaxWindowSize", 128 << 20),
    _one("ASYNC_ENGINE_COUNT", "asyncEngineCount", 3),
    _one("SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO", "", 2),
    _one("MEM_SYNC_DOMAIN_COUNT", "", 4),
    _one("GPU_DIRECT_RDMA_WRITES_ORDERING", "gpuDirectRDMAWritesOrdering", 100),
    _one("PCI_BUS_ID", "pciBusID", 1),
    _one("GPU_PCI_DEVICE_ID", "gpuPciDeviceID", 0x233010DE),
    _one("GPU_PCI_SUBSYSTEM_ID", "gpuPciSubsystemID", 0x16C110DE),
    _one("NUMA_ID", "deviceNumaId", -1),
    _one("MAX_PITCH", "memPitch", 2**31 - 1),
    _one("TEXTURE_ALIGNMENT", "textureAlignment", 512),
    _one("TEXTURE_PITCH_ALIGNMENT", "texturePitchAlignment", 32),
    _one("SURFACE_ALIGNMENT", "surfaceAlignment", 512),
    _sizes("MAXIMUM_TEXTURE1D", "maxTexture1D", width=131072),
    _sizes("MAXIMUM_TEXTURE1D_LINEAR", "", width=1 << 28),
    _sizes("MAXIMUM_TEXTURE1D_MIPMAPPED", "maxTexture1DMipmap", width=32768),
    _sizes("MAXIMUM_TEXTURE1D_LAYERED", "maxTexture1DLayered", width=32768, layers=2048),
    _sizes("MAXIMUM_TEXTURE2D", "maxTexture2D", width=131072, height=65536),
    _sizes("MAXIMUM_TEXTURE2D_LINEAR", "maxTexture2DLinear", width=131072, height=65000, pitch=2097120),
    _sizes("MAXIMUM_TEXTURE2D_MIPMAPPED", "maxTexture2DMipmap", width=32768, height=32768),
    _sizes("MAXIMUM_TEXTURE2D_GATHER", "maxTexture2DGather", width=32768, height=32768),
    _sizes("MAXIMUM_TEXTURE2D_LAYERED", "maxTexture2DLayered", width=32768, height=32768, layers=2048),
    _sizes("MAXIMUM_TEXTURE3D", "maxTexture3D", width=16384, height=16384, depth=16384),
    _sizes("MAXIMUM_TEXTURE3D", "maxTexture3DAlt", "_ALTERNATE", width=8192, height=8192, depth=32768),
    _sizes("MAXIMUM_TEXTURECUBEMAP", "maxTextureCubemap", width=32768),
    _sizes("MAXIMUM_TEXTURECUBEMAP_LAYERED", "maxTextureCubemapLayered", width=32768, layers=2046),
    _sizes("MAXIMUM_SURFACE1D", "maxSurface1D", width=32768),
    _sizes("MAXIMUM_SURFACE1D_LAYERED", "maxSurface1DLayered", width=32768, layers=2048),
    _sizes("MAXIMUM_SURFACE2D", "maxSurface2D", width=131072, height=65536),
    _sizes("MAXIMUM_SURFACE2D_LAYERED", "maxSurface2DLayered", width=32768, height=32768, layers=2048),
    _sizes("MAXIMUM_SURFACE3D", "maxSurface3D", width=16384, height=16384, depth=16384),
    _sizes("MAXIMUM_SURFACECUBEMAP", "maxSurfaceCubemap", width=32768),
    _sizes("MAXIMUM_SURFACECUBEMAP_LAYERED", "maxSurfaceCubemapLayered", width=32768, layers=2046),
)

ATTRIBUTES = {name: value for each in TABLE for name, value in zip(each.names, each.values, strict=True)}
PROPERTIES = {each.field: each.values if each.values[1:] else each.values[0] for each in TABLE if each.field}
