"""Which GPU there is, or why there is none and how to fix that."""

import ctypes
import functools
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from ...core.worker import retire
from . import driver
from .driver import CudaError, GpuError

T = TypeVar("T")

OLDEST_CARD = (7, 5)
OLDEST_DRIVER = (12, 0)

_DRIVERS = "https://www.nvidia.com/drivers"
_REMOTE = "To use another machine's GPU, run Reduction Lab there and connect over SSH (docs/gpu.md)."

# Values of CUdevice_attribute.
_MULTIPROCESSORS, _L2_BYTES, _MAJOR, _MINOR, _SHARED_BYTES_OPT_IN = 16, 38, 75, 76, 97


class ContextLost(GpuError):
    """The worker's CUDA context is unusable, through no fault of the job. A new process may have one."""


@dataclass(frozen=True)
class Device:
    name: str
    capability: tuple[int, int]
    memory: int
    multiprocessors: int
    l2_bytes: int
    shared_bytes: int
    """The most shared memory that one block can have."""
    driver: tuple[int, int]
    """The newest CUDA version that the driver supports."""
    ordinal: int = 0


@dataclass(frozen=True)
class Absent:
    reason: str
    fix: str
    persistent: bool = True
    """False where the GPU is only busy, and worth another try."""


def missing_driver() -> Absent | None:
    """Why there is no driver, if there is none. This is safe in any process: it starts nothing on a GPU."""
    if sys.platform == "darwin":
        return Absent("macOS has no driver for NVIDIA GPUs.", _REMOTE)
    try:
        driver.library()
    except OSError:
        return Absent(
            "No NVIDIA driver is installed.",
            f"If this machine has an NVIDIA card, install driver 525 or newer from {_DRIVERS} (under WSL, "
            "in Windows; in Docker, add --gpus all; in Colab, choose a GPU runtime).",
        )
    return None


def probe() -> Device | Absent:
    """Find a GPU and make its context current. For the GPU worker only."""
    return missing_driver() or _probe()


@functools.cache
def current() -> Device:
    """The GPU that this process runs on. For the GPU worker only."""
    found = probe()
    if isinstance(found, Absent):
        raise ContextLost(f"{found.reason} {found.fix}")
    return found


def in_live_context(function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    """Call `function` in the GPU worker, after checking the context: an idle death is no kernel's fault."""
    try:
        current()
        driver.call("cuCtxSynchronize")
        return function(*args, **kwargs)
    except ContextLost:
        retire()
        raise
    except CudaError as error:
        retire()
        raise ContextLost(f"The NVIDIA driver failed ({error}). Check that nvidia-smi works.") from None


def _probe() -> Device | Absent:
    try:
        number = driver.integer("cuDriverGetVersion")
        version = (number // 1000, number % 1000 // 10)
        if version < OLDEST_DRIVER:
            return Absent(
                f"The NVIDIA driver is too old: it supports CUDA {version[0]}.{version[1]}, not 12.",
                f"Install driver 525 or newer from {_DRIVERS}.",
            )
        driver.call("cuInit", 0)
        cards = [_describe(ordinal, version) for ordinal in range(driver.integer("cuDeviceGetCount"))]
        if not cards:
            return _no_card()
        card = next((card for card in cards if card.capability >= OLDEST_CARD), None)
        if card is None:
            major, minor = cards[0].capability
            return Absent(
                f"The {cards[0].name} is too old: its compute capability is {major}.{minor}.",
                f"Use a card of capability 7.5 or more (GTX 16, RTX 20, T4 or newer). {_REMOTE}",
            )
        # The primary context, which CuPy, PyTorch and Numba share with us.
        context = driver.handle("cuDevicePrimaryCtxRetain", driver.integer("cuDeviceGet", card.ordinal))
        driver.call("cuCtxSetCurrent", context)
    except CudaError as error:
        return _explain(error)
    return card


def _describe(ordinal: int, version: tuple[int, int]) -> Device:
    card = driver.integer("cuDeviceGet", ordinal)
    name, memory = ctypes.create_string_buffer(256), ctypes.c_size_t()
    driver.call("cuDeviceGetName", name, len(name), card)
    driver.call("cuDeviceTotalMem_v2", ctypes.byref(memory), card)
    major, minor, multiprocessors, l2_bytes, shared_bytes = (
        driver.integer("cuDeviceGetAttribute", attribute, card)
        for attribute in (_MAJOR, _MINOR, _MULTIPROCESSORS, _L2_BYTES, _SHARED_BYTES_OPT_IN)
    )
    return Device(
        name.value.decode(errors="replace"), (major, minor), memory.value, multiprocessors, l2_bytes,
        shared_bytes, version, ordinal,
    )  # fmt: skip


def _no_card() -> Absent:
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return Absent(
            f"CUDA_VISIBLE_DEVICES is set to {visible!r}, which leaves no GPU to use.",
            "Unset CUDA_VISIBLE_DEVICES, or set it to a number that nvidia-smi -L lists.",
        )
    return Absent(
        "The NVIDIA driver finds no GPU.",
        "Check that nvidia-smi -L lists a card. In Docker, add --gpus all; on a cluster, ask for a GPU node.",
    )


def _explain(error: CudaError) -> Absent:
    match error.name.removeprefix("CUDA_ERROR_"):
        case "NO_DEVICE" | "INVALID_DEVICE":
            return _no_card()
        case "STUB_LIBRARY" | "34":
            return Absent(
                "The CUDA toolkit's stub library was loaded in place of the NVIDIA driver.",
                "Remove the toolkit's stubs folder from LD_LIBRARY_PATH.",
            )
        case "SYSTEM_DRIVER_MISMATCH" | "COMPAT_NOT_SUPPORTED_ON_DEVICE":
            return Absent(
                "The NVIDIA driver's library and its kernel module are of different versions.",
                "Restart the machine. If that does not help, remove any cuda-compat package.",
            )
        case "OUT_OF_MEMORY" | "DEVICE_UNAVAILABLE":
            return Absent(
                "The GPU is taken by other programs, or its memory is full.",
                "Close the programs that nvidia-smi lists, or wait for them.",
                persistent=False,
            )
    return Absent(
        f"The NVIDIA driver did not start ({error}).",
        f"Restart the machine. If nvidia-smi fails too, install the driver again from {_DRIVERS}.",
    )
