"""The CUDA driver, through ctypes. It needs no wheel, so it serves CUDA 12 and 13 drivers alike."""

import ctypes
import functools
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p

import numpy as np

from ...core.errors import LabError

LIBRARY = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"


class GpuError(LabError):
    """This GPU cannot run the plan, though the CPU model may."""


class CudaError(GpuError):
    """A call of the driver failed. The message starts with the error's name."""

    @property
    def name(self) -> str:
        return self.message.partition(":")[0]


@functools.cache
def library() -> ctypes.CDLL:
    """The driver's library. Raises OSError where no driver is installed."""
    return ctypes.CDLL(LIBRARY)


def call(function: str, *args: object) -> None:
    """Call a function of the driver. A plain int passes as a C int, so wrap pointers and sizes."""
    if status := getattr(library(), function)(*args):
        name, text = c_char_p(), c_char_p()
        library().cuGetErrorName(status, byref(name))
        library().cuGetErrorString(status, byref(text))
        known = name.value and text.value and f"{name.value.decode()}: {text.value.decode()}"
        raise CudaError(known or f"CUDA_ERROR_{status}: {function} failed")


def integer(function: str, *args: object) -> int:
    """The int that the function leaves in its first argument."""
    value = c_int()
    call(function, byref(value), *args)
    return value.value


def handle(function: str, *args: object) -> c_void_p:
    """The context, module, function, stream or event that the function leaves in its first argument."""
    value = c_void_p()
    call(function, byref(value), *args)
    return value


def free_memory() -> int:
    free, total = c_size_t(), c_size_t()
    call("cuMemGetInfo_v2", byref(free), byref(total))
    return free.value


def allocate(nbytes: int) -> int:
    address = c_uint64()
    call("cuMemAlloc_v2", byref(address), c_size_t(max(nbytes, 1)))
    return address.value


def free(address: int) -> None:
    """Free GPU memory, ignoring errors: after a fault, the memory is freed when the process ends."""
    library().cuMemFree_v2(c_uint64(address))


def zero(address: int, nbytes: int) -> None:
    call("cuMemsetD8_v2", c_uint64(address), 0, c_size_t(nbytes))


def upload(address: int, values: np.ndarray) -> None:
    values = np.ascontiguousarray(values)
    call("cuMemcpyHtoD_v2", c_uint64(address), c_void_p(values.ctypes.data), c_size_t(values.nbytes))


def download(address: int, count: int, dtype: np.dtype | str) -> np.ndarray:
    values = np.empty(count, dtype)
    call("cuMemcpyDtoH_v2", c_void_p(values.ctypes.data), c_uint64(address), c_size_t(values.nbytes))
    return values
