"""Numba's compiled kernels, as the modelled device takes them: optimised PTX, with the script's lines."""

import linecache
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from cuda.bindings.driver import CUdeviceptr
from cuda.bindings.nvjitlink import nvJitLinkError
from numba.cuda.cudadrv.driver import MemoryPointer

from ....compiler.linking import registers_of
from ....compiler.numba.facts import with_facts
from ....compiler.numba.link import linked_library
from ....core.errors import LabError
from ....core.ptx.kernel import Kernel
from ....core.ptx.parser import parse
from ....core.ptx.program import Variable
from ....core.trace.journal import HostCall
from .. import card
from ..device import Loaded
from .access import DeviceAccess
from .checking_build import checking_ptx
from .kernel_lines import with_own_file


def bind(access: DeviceAccess, compiled: Any) -> None:
    """In place of assembling it and loading it on a GPU."""
    compiled.library._cufunc_cache[0] = function = KernelFunction(access, compiled)
    if function.shared > card.SHARED_BYTES:
        compiled.library.get_cubin()  # past the card's limit, the assembler refuses it in its own words
        with access.held() as device:
            device.note(
                HostCall(""),
                f"{function.code.name} declares {function.shared:,} bytes of shared memory. "
                f"For a card older than the H100, Numba compiles at most {card.SHARED_BYTES:,}.",
            )


class Handle(int):
    """A kernel as the driver is given it. Its number is the size of the kernel's shared arrays."""

    function: "KernelFunction"

    @classmethod
    def of(cls, function: "KernelFunction") -> Self:
        handle = cls(function.shared)
        handle.function = function
        return handle


@dataclass(eq=False)
class KernelFunction:
    """Numba asks a function, its module, its kernel and their attributes. This is all of them."""

    access: DeviceAccess
    compiled: Any

    module = kernel = attrs = attributes = property(lambda self: self)
    name = property(lambda self: self.compiled.entry_name)
    shared = property(lambda self: self._declared("shared"))
    handle = property(lambda self: Handle.of(self))
    const = property(lambda self: self._declared("const"))
    local = property(lambda self: self._declared("local"))

    @property
    def maxthreads(self) -> int:
        bounds = self.compiled.launch_bounds or card.THREADS
        return min(bounds if isinstance(bounds, int) else bounds[0], card.THREADS)

    max_threads_per_block = maxthreads

    @cached_property
    def registers(self) -> int | None:
        return registers_of(self.code.ptx, self.compiled.library._max_registers)

    @property
    def regs(self) -> int:
        return self.registers or self.access.lack("a count of this kernel's registers")

    @cached_property
    def _written(self) -> Any:
        """The function as its author wrote it: `guvectorize` calls it from a kernel that has no file."""
        kernel = self.compiled.py_func
        return kernel.__globals__["__core__"].py_func if kernel.__name__.startswith("__gufunc_") else kernel

    @cached_property
    def code(self) -> Kernel:
        library, file = self.compiled.library, self._written.__code__.co_filename
        ptx = linked_library(library, card.CAPABILITY) if library._linking_files else library.get_asm_str()
        source = "".join(linecache.getlines(file, self._written.__globals__))
        ptx, checking = with_own_file(ptx, file), checking_ptx(self.compiled)
        return with_facts(
            Kernel(
                self._written.__name__,
                self.name,
                "numba",
                source,
                ptx,
                checking_ptx=checking or "",
                checking_failed=checking is None,
            )
        )

    @cached_property
    def loaded(self) -> Loaded:
        most_shared_bytes = max(card.SHARED_BYTES - self.shared, 0)
        return Loaded(self.code, self._written.__code__.co_filename, most_shared_bytes=most_shared_bytes)

    @cached_property
    def _variables(self) -> dict[str, Variable]:
        try:
            return parse(self.code.ptx, self.name).variables
        except (LabError, nvJitLinkError) as error:
            self.access.lack(f"{self.code.name} ({error})")

    def _declared(self, space: str) -> int:
        return sum(each.size or 0 for each in self._variables.values() if each.space == space)

    def get_global_symbol(self, name: str) -> tuple[MemoryPointer, int]:
        """Where a kernel with `debug=True` leaves its exception."""
        with self.access.held() as device:
            symbol = device.symbol(self.code, self._variables[name])
        return MemoryPointer(None, CUdeviceptr(symbol.address), symbol.nbytes), symbol.nbytes
