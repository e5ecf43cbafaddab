"""Numba's compiled kernels, as the modelled device takes them: optimised PTX, with the script's lines."""

import linecache
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from cuda.bindings.driver import CUdeviceptr
from numba.cuda.compiler import compile_cuda
from numba.cuda.cudadrv.driver import MemoryPointer

from ...compiler.numba_link import linked_library
from ...core.errors import LabError
from ...ptx.kernel import SOURCE_NAMES, Kernel
from ...ptx.parser import parse
from ...ptx.program import Variable
from .. import card
from ..device import Loaded
from .access import Access
from .host_lines import origin


def compile_with_lines(*args: Any, nvvm_options: dict[str, Any], **options: Any) -> Any:
    """`debug=True` keeps its assertions and exceptions, but neither it nor `opt=False` stops inlining."""
    nvvm_options = {"fastmath": nvvm_options["fastmath"], "opt": 3}
    return compile_cuda(*args, **options | {"lineinfo": True}, nvvm_options=nvvm_options)


def bind(access: Access, compiled: Any) -> None:
    """In place of assembling it and loading it on a GPU."""
    compiled.library._cufunc_cache[0] = function = Function(access, compiled)
    if function.shared > card.SHARED_BYTES:
        compiled.library.get_cubin()  # the assembler refuses it, in its own words


@dataclass(eq=False)
class Function:
    """Numba asks a function, its module, its kernel and their attributes. This is all of them."""

    access: Access
    compiled: Any

    maxthreads = max_threads_per_block = card.THREADS
    module = kernel = attrs = attributes = property(lambda self: self)
    name = property(lambda self: self.compiled.entry_name)
    shared = handle = property(lambda self: self._declared("shared"))
    const = property(lambda self: self._declared("const"))
    local = property(lambda self: self._declared("local"))

    @property
    def regs(self) -> int:
        with self.access.held() as device:
            device.lack(origin().call, "a count of a kernel's registers")

    @cached_property
    def loaded(self) -> Loaded:
        function, library = self.compiled.py_func, self.compiled.library
        file = function.__code__.co_filename
        ptx = linked_library(library, card.CAPABILITY) if library._linking_files else library.get_asm_str()
        source = "".join(linecache.getlines(file, function.__globals__))
        return Loaded(Kernel(function.__name__, self.name, "numba", source, _with_own_file(ptx, file)), file)

    @cached_property
    def _variables(self) -> dict[str, Variable]:
        try:
            return parse(self.loaded.kernel.ptx, self.name).variables
        except LabError as error:
            with self.access.held() as device:
                device.lack(origin().call, f"{self.loaded.kernel.name} ({error})")

    def _declared(self, space: str) -> int:
        return sum(each.size or 0 for each in self._variables.values() if each.space == space)

    def get_global_symbol(self, name: str) -> tuple[MemoryPointer, int]:
        """Where a kernel with `debug=True` leaves its exception."""
        with self.access.held() as device:
            symbol = device.symbol(self.loaded.kernel, self._variables[name])
        return MemoryPointer(None, CUdeviceptr(symbol.address), symbol.nbytes), symbol.nbytes


def _with_own_file(ptx: str, file: str) -> str:
    """The kernel's file gets the name by which its lines are known, and no other file keeps it."""

    def renamed(match: re.Match[str]) -> str:
        own = Path(match[2]).resolve() == Path(file).resolve()
        return f'{match[1]}"{SOURCE_NAMES["numba"] if own else "library"}"'

    return re.sub(r'(\.file\s+\d+\s+)"(.*)"', renamed, ptx)
