"""The program's kernels, and what the runtime tells and lets it set about them."""

import math
import re
from dataclasses import dataclass, field, replace

from cuda.bindings.runtime import cudaFuncAttribute, cudaFuncAttributes

from ....compiler.cpp.facts import with_facts
from ....core.geometry import WARP
from ....core.ptx.kernel import Kernel
from ....core.trace.journal import HostCall
from .. import card
from ..device import Loaded
from ..source_texts import source_of
from . import signatures
from .api import INVALID_HANDLE, INVALID_VALUE, Int, Part, implements
from .build import Built
from .module import Module
from .sources import shown

_GRID_WORKSPACE = re.compile(r"%envreg[12]\b")
"""Where a cooperative launch puts the address of the grid's barrier. Any other launch leaves 0."""


class ProgramKernel:
    """One kernel of the program, with the limits on its launches."""

    def __init__(self, module: Module, entry: str) -> None:
        self._module, self.usage, text = module, module.resources[entry], module.kernels[entry]
        bound = re.search(r"\.maxntid (.*)", text)
        self.bound = math.prod(map(int, bound[1].split(","))) if bound else card.THREADS
        """The most threads per block that its `__launch_bounds__` allow."""
        self.meets_as_grid = bool(_GRID_WORKSPACE.search(text)) and "trap;" in text
        self.most_shared_bytes = card.SHARED_BYTES - self.usage.shared_bytes
        """The most dynamic shared memory that a launch may ask for."""
        file, line = module.start_of(entry)
        self._path = shown(module.files[file])
        self.name, types = signatures.demangled(entry)
        self.pointers = signatures.pointers(self.name, types, source_of(self._path), line)
        ptx, checking = module.alone(entry, file), module.checking_build(entry)
        self._cooperative = with_facts(
            Kernel(
                self.name,
                entry,
                "cuda",
                source_of(self._path),
                ptx,
                checking_ptx=checking or "",
                checking_failed=checking is None,
            )
        )
        self._plain = replace(self._cooperative, ptx=_GRID_WORKSPACE.sub("0", self._cooperative.ptx))

    def loaded(self, cooperative: bool) -> Loaded:
        return Loaded(
            self._cooperative if cooperative else self._plain,
            self._path,
            self._module,
            self.most_shared_bytes,
        )

    @property
    def most_threads(self) -> int:
        return min(self.bound, card.resident_warps(self.usage.registers) * WARP)

    def resident_blocks(self, threads: int, shared_bytes: int) -> int:
        """How many of the kernel's blocks fit on one multiprocessor."""
        if threads > card.THREADS or shared_bytes > self.most_shared_bytes:
            return 0
        return card.resident_blocks(
            threads, self.usage.shared_bytes + shared_bytes, card.resident_warps(self.usage.registers)
        )


@dataclass(eq=False)
class Kernels(Part):
    built: Built
    _registered: int = 0
    """How many files have registered their device code. Each gets its number, from 1, as its handle."""
    _entries: dict[int, tuple[Module, str]] = field(default_factory=dict)
    """By the address of the host's function of that name, which serves as its handle too."""
    _compiled: dict[int, ProgramKernel] = field(default_factory=dict)

    def find(self, call: HostCall, function: int) -> ProgramKernel:
        if function not in self._entries:
            error = INVALID_HANDLE if function else "cudaErrorInvalidDeviceFunction"
            self.device.fail(call, error, "Its function is not a __global__ kernel.")
        if function not in self._compiled:
            self._compiled[function] = ProgramKernel(*self._entries[function])
        return self._compiled[function]

    def module(self, call: HostCall, handle: int) -> Module:
        if handle > len(self.built.modules):
            self.device.lack(call, "device code from a library that is already compiled")
        return self.built.modules[handle - 1]

    @implements("__cudaRegisterFatBinary")
    def load(self, call: HostCall) -> int:
        """The PTX is known from the build."""
        self._registered += 1
        return self._registered

    @implements("__cudaRegisterLinkedBinary")
    def load_linked(self, call: HostCall, register_contents: int) -> None:
        self.process.invoke(register_contents, self.load(call))

    @implements("__cudaInitModule", "__cudaRegisterFatBinaryEnd")
    def loaded(self, call: HostCall) -> int:
        return 1

    @implements("__cudaRegisterFunction")
    def register(self, call: HostCall, handle: int, function: int, _: int, name: int) -> None:
        if (entry := self.process.text(name)) in (module := self.module(call, handle)).resources:
            self._entries[function] = module, entry

    @implements("__cudaGetKernel", "cudaGetKernel")
    def handle(self, call: HostCall, result: int, function: int) -> None:
        self.give(call, result, "Q", function)

    @implements("cudaFuncGetAttributes")
    def attributes(self, call: HostCall, result: int, function: int) -> None:
        compiled, version = self.find(call, function), 10 * card.CAPABILITY[0] + card.CAPABILITY[1]
        fields = {
            "sharedSizeBytes": compiled.usage.shared_bytes,
            "numRegs": compiled.usage.registers,
            "maxThreadsPerBlock": compiled.most_threads,
            "maxDynamicSharedSizeBytes": compiled.most_shared_bytes,
            "ptxVersion": version,
            "binaryVersion": version,
        }
        self.give_struct(
            call, result, cudaFuncAttributes, self.process.facts.function_attributes_bytes, fields
        )

    @implements("cudaFuncSetAttribute")
    def set_attribute(self, call: HostCall, function: int, attribute: Int, value: Int) -> None:
        compiled = self.find(call, function)
        if attribute == cudaFuncAttribute.cudaFuncAttributeMaxDynamicSharedMemorySize:
            most = card.MOST_SHARED_BYTES - compiled.usage.shared_bytes
            if not 0 <= value <= most:
                why = (
                    f"It asks for {value:,} bytes of dynamic shared memory, and the kernel can have {most:,}."
                )
                self.device.fail(call, INVALID_VALUE, why)
            compiled.most_shared_bytes = value
        elif attribute != cudaFuncAttribute.cudaFuncAttributePreferredSharedMemoryCarveout:
            self.device.lack(call, f"{call.name} with attribute {attribute}")

    @implements("cudaFuncSetCacheConfig", "cudaFuncSetSharedMemConfig")
    def prefer(self, call: HostCall, function: int) -> None:
        """Accepts a setting that changes no result."""
        self.find(call, function)

    @implements("cudaOccupancyMaxActiveBlocksPerMultiprocessor")
    @implements("cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags")
    def occupancy(self, call: HostCall, result: int, function: int, threads: Int, shared_bytes: int) -> None:
        compiled = self.find(call, function)
        if threads < 1:
            self.device.fail(call, INVALID_VALUE, f"No block has {threads} threads.")
        self.give(call, result, "i", compiled.resident_blocks(threads, shared_bytes))
