"""`__device__`, `__constant__` and `__managed__` variables, which the host names by their addresses."""

from dataclasses import dataclass, field

from ....backends.model.persistent.heap import Allocation, View
from ....core.ptx.parser import variables_of
from ....core.ptx.program import Variable
from ....core.trace.journal import HostCall
from .api import INVALID_VALUE, Int, Part, implements
from .copies import DIRECTIONS, Copies
from .kernels import Kernels
from .module import Module
from .shared_pages import SharedPages


@dataclass(eq=False)
class Symbols(Part):
    pages: SharedPages
    copies: Copies
    kernels: Kernels
    _variables: dict[int, tuple[Module, Variable]] = field(default_factory=dict)
    _managed: list[int] = field(default_factory=list)

    def _allocation(self, address: int) -> Allocation:
        module, variable = self._variables[address]
        if address not in self.pages:
            return self.device.symbol(module, variable)
        return self.device.symbol(module, variable, self.pages.bytes_at(address, variable.size or 0), address)

    def managed(self) -> list[Allocation]:
        """After a reset of the device, this gives them their first values again."""
        return [self._allocation(address) for address in self._managed]

    def _declared(self, module: Module, name: int, nbytes: int) -> tuple[Module, Variable]:
        """The compiler may have left out one that no kernel uses."""
        text = self.process.text(name)
        return module, variables_of(module.common).get(text) or Variable(text, "global", nbytes, 1)

    @implements("__cudaRegisterVar")
    def register(
        self, call: HostCall, handle: int, address: int, _: int, name: int, _ext: int, nbytes: int
    ) -> None:
        self._variables[address] = self._declared(self.kernels.module(call, handle), name, nbytes)

    @implements("__cudaRegisterManagedVar")
    def register_managed(
        self, call: HostCall, handle: int, pointer: int, _: int, name: int, _ext: int, nbytes: int
    ) -> None:
        address = self.pages.take(nbytes)
        self._variables[address] = self._declared(self.kernels.module(call, handle), name, nbytes)
        self._managed.append(address)
        self._allocation(address)
        self.give(call, pointer, "Q", address)

    def _find(self, call: HostCall, symbol: int) -> Allocation:
        if symbol not in self._variables:
            self.device.fail(
                call,
                "cudaErrorInvalidSymbol",
                "Its symbol is not a __device__ or __constant__ variable.",
                "Pass the variable itself, with no & and no quotes.",
            )
        return self._allocation(symbol)

    @implements("cudaGetSymbolAddress")
    def address(self, call: HostCall, result: int, symbol: int) -> None:
        self.give(call, result, "Q", self._find(call, symbol).address)

    @implements("cudaGetSymbolSize")
    def size(self, call: HostCall, result: int, symbol: int) -> None:
        self.give(call, result, "Q", self._find(call, symbol).nbytes)

    def _part(
        self, call: HostCall, symbol: int, nbytes: int, offset: int, direction: int, usual: str
    ) -> View:
        allocation = self._find(call, symbol)
        if offset + nbytes > allocation.nbytes:
            why = f"It copies up to byte {offset + nbytes:,} of a variable that has {allocation.nbytes:,}."
            self.device.fail(call, INVALID_VALUE, why)
        if direction not in map(DIRECTIONS.index, (usual, "DeviceToDevice", "Default")):
            why = "Its direction puts the symbol on the host."
            self.device.fail(call, "cudaErrorInvalidMemcpyDirection", why, f"Use cudaMemcpy{usual}.")
        return View.of_bytes(allocation.address + offset, nbytes)

    @implements("cudaMemcpyToSymbol", "cudaMemcpyToSymbolAsync")
    def copy_to(
        self, call: HostCall, symbol: int, source: int, nbytes: int, offset: int, direction: Int, stream: int
    ) -> None:
        target = self._part(call, symbol, nbytes, offset, direction, "HostToDevice")
        self.copies.copy(call, target, View.of_bytes(source, nbytes), direction, stream)

    @implements("cudaMemcpyFromSymbol", "cudaMemcpyFromSymbolAsync")
    def copy_from(
        self, call: HostCall, target: int, symbol: int, nbytes: int, offset: int, direction: Int, stream: int
    ) -> None:
        source = self._part(call, symbol, nbytes, offset, direction, "DeviceToHost")
        self.copies.copy(call, View.of_bytes(target, nbytes), source, direction, stream)
