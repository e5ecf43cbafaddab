"""PTX assembled for the GPU at hand, and loaded."""

import ctypes
import re
from collections import OrderedDict
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p

from . import driver
from .device import Device, current
from .driver import CudaError, GpuError
from .grid_barrier import with_grid_barrier

KEPT = 128
"""How many modules stay loaded. The driver keeps their machine code on disk as well."""

_VERSION = re.compile(r"^\s*\.version\s+(\d+)\.(\d+)", re.MULTILINE)
_TARGET = re.compile(r"^\s*\.target\s+sm_(\d+)", re.MULTILINE)
_VARIABLE = re.compile(r"^\s*(?:\.\w+\s+)?\.global\s[^;=]*?([\w$]+)\s*(?:\[\d*\]\s*)*([;=])", re.MULTILINE)

# Values of CUjit_option.
_MAX_REGISTERS, _ERROR_LOG, _ERROR_LOG_SIZE = 0, 5, 6
# A value of CUfunction_attribute.
_MAX_DYNAMIC_SHARED_BYTES = 8

_loaded: OrderedDict[tuple[str, int | None], "LoadedModule"] = OrderedDict()


def newest_ptx(cuda: tuple[int, int]) -> tuple[int, int]:
    """The newest PTX version that a driver for this CUDA version reads."""
    major, minor = cuda
    return major - 4, minor - 1 if major == 12 and minor >= 6 else minor


def for_driver(ptx: str, cuda: tuple[int, int]) -> str:
    """The same PTX, claiming no newer a version than the driver knows.

    Compilers stamp their own version whatever instructions they used, and a driver refuses the stamp.
    It still refuses any instruction that really is too new.
    """

    def lower(stamp: re.Match[str]) -> str:
        major, minor = min((int(stamp[1]), int(stamp[2])), newest_ptx(cuda))
        return f"{stamp[0].partition('.')[0]}.version {major}.{minor}"

    return _VERSION.sub(lower, ptx, count=1)


def global_variables(ptx: str) -> dict[str, bool]:
    """Each __device__ variable, and whether it has an initial value."""
    return {name: end == "=" for name, end in _VARIABLE.findall(ptx)}


class LoadedModule:
    def __init__(self, ptx: str, max_registers: int | None) -> None:
        self.handle = _assemble(with_grid_barrier(ptx), current(), max_registers)
        self._initial = []
        for name, has_value in global_variables(ptx).items():
            if place := self.variable(name):
                self._initial.append((*place, driver.download(*place, "u1") if has_value else None))

    def function(self, entry: str) -> c_void_p:
        return driver.handle("cuModuleGetFunction", self.handle, entry.encode())

    def variable(self, name: str) -> tuple[int, int] | None:
        """A variable's address and size; None if the assembler dropped it as unused."""
        address, size = c_uint64(), c_size_t()
        try:
            driver.call("cuModuleGetGlobal_v2", byref(address), byref(size), self.handle, name.encode())
        except CudaError as error:
            if error.name != "CUDA_ERROR_NOT_FOUND":
                raise
            return None
        return address.value, size.value

    def reset(self) -> None:
        """Give the __device__ variables the values that a new program would find."""
        for address, size, value in self._initial:
            if value is None:
                driver.zero(address, size)
            else:
                driver.upload(address, value)


def load(ptx: str, max_registers: int | None = None) -> LoadedModule:
    key = (ptx, max_registers)
    if key not in _loaded:
        _loaded[key] = LoadedModule(ptx, max_registers)
    _loaded.move_to_end(key)
    if len(_loaded) > KEPT:
        driver.call("cuModuleUnload", _loaded.popitem(last=False)[1].handle)
    return _loaded[key]


def allow_shared(function: c_void_p, nbytes: int) -> None:
    """Raise the function's limit on dynamic shared memory, which is otherwise 48 kB."""
    driver.call("cuFuncSetAttribute", function, _MAX_DYNAMIC_SHARED_BYTES, nbytes)


def _assemble(ptx: str, device: Device, max_registers: int | None) -> c_void_p:
    major, minor = device.capability
    if (target := _TARGET.search(ptx)) and int(target[1]) > major * 10 + minor:
        raise GpuError(
            f"This kernel needs a card of compute capability {int(target[1]) / 10} or more, "
            f"and the {device.name} has {major}.{minor}."
        )
    log = ctypes.create_string_buffer(2048)
    options = {_ERROR_LOG: ctypes.addressof(log), _ERROR_LOG_SIZE: len(log)}
    if max_registers:
        options[_MAX_REGISTERS] = max_registers
    keys, values = (c_int * len(options))(*options), (c_void_p * len(options))(*options.values())
    try:
        image = for_driver(ptx, device.driver).encode()
        return driver.handle("cuModuleLoadDataEx", image, len(options), keys, values)
    except CudaError as error:
        complaint = log.value.decode(errors="replace").strip().partition("\n")[0] or error.message
    try:
        return driver.handle("cuModuleLoadData", link(ptx, device.capability, max_registers))
    except Exception:
        raise GpuError(f"The GPU's driver cannot assemble this kernel: {complaint}") from None


def link(ptx: str, capability: tuple[int, int], max_registers: int | None = None) -> bytes:
    """Machine code from the wheels' own assembler, for a driver that lacks one or has too old a one."""
    from cuda.bindings import nvjitlink

    options = [f"-arch=sm_{capability[0]}{capability[1]}"]
    options += [f"-maxrregcount={max_registers}"] if max_registers else []
    linker = nvjitlink.create(len(options), options)
    try:
        text = ptx.encode()
        nvjitlink.add_data(linker, nvjitlink.InputType.PTX, text, len(text), "kernel.ptx")
        nvjitlink.complete(linker)
        cubin = bytearray(nvjitlink.get_linked_cubin_size(linker))
        nvjitlink.get_linked_cubin(linker, cubin)
        return bytes(cubin)
    finally:
        nvjitlink.destroy(linker)
