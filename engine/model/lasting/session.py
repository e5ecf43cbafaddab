"""A session of one launch, whose global memory is a heap's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...core.geometry import Geometry
from ...core.number_types import NAMED
from ...plan import Buffer, Launch, Plan
from ...ptx.kernel import Kernel
from ...ptx.names import array_name
from ...ptx.program import Program, Variable
from ...trace.data import Shown
from ..machine.memory import AddressMap, Region
from ..machine.session import Session
from ..schedule import Schedule
from .heap import Allocation, Heap, View


@dataclass(frozen=True, eq=False)
class Work:
    """One launch."""

    kernel: Kernel
    geometry: Geometry
    parameters: Sequence[bytes]
    arrays: Mapping[str, View]
    """The arguments that are arrays or pointers, by the kernel's names for them."""
    symbol: Callable[[Variable], Allocation]
    """Where the variables of the kernel's module live."""


class _HeapMap(AddressMap):
    """An allocation becomes an array of the run when an address first falls in it."""

    def __init__(self, heap: Heap) -> None:
        super().__init__()
        self.heap = heap
        self.regions: dict[Allocation, Region] = {}

    def adopt(self, allocation: Allocation, name: str, dtype: str = "", space: str = "global") -> Region:
        if allocation not in self.regions:
            allocation.pull()
            region = self.regions[allocation] = Region(
                name,
                space,
                0 if allocation.freed else allocation.nbytes,
                dtype=dtype,
                initialised=allocation.garbage is None,
                address=allocation.address,
                data=allocation.data,
                garbage=allocation.garbage,
            )
            if space == "const":
                self.place(region)
        return self.regions[allocation]

    def slots(self, addresses: np.ndarray) -> np.ndarray:
        slots = super().slots(addresses)
        slots[slots == 0] = -self.heap.host_numbers(addresses[slots == 0])
        return slots

    def find(self, address: int) -> Region | None:
        if region := super().find(address):
            return region
        allocation = self.heap.near(address)
        return self.adopt(allocation, f"allocation{allocation.number}") if allocation else None


class HeapSession(Session):
    def __init__(self, heap: Heap, work: Work, shown: Shown, seconds: float | None) -> None:
        self.work, self.map = work, _HeapMap(heap)
        self.given: dict[str, Allocation] = {}
        for name, view in work.arrays.items():
            if (allocation := heap.near(view.address)) and allocation not in self.given.values():
                self.given[name] = allocation
        size = work.geometry
        launch = Launch(size.grid, size.block, size.shared_bytes, work.kernel, ())
        plan = Plan(work.kernel.name, self._buffers(), (launch,), None, None)
        super().__init__(plan, shown, Schedule(), None, seconds, None, self.map)
        self.printed = []

    def _buffers(self) -> tuple[Buffer, ...]:
        """Until it has run, the largest array that holds anything is taken for the data."""
        typed = {
            name: each for name, each in self.given.items() if self.work.arrays[name].dtype.name in NAMED
        }
        filled = [name for name, each in typed.items() if each.garbage is None or not each.garbage.all()]
        data = max(filled, key=lambda name: typed[name].nbytes, default=None)
        return tuple(
            Buffer(
                name,
                (dtype := self.work.arrays[name].dtype).name,
                (each.nbytes // dtype.itemsize,),
                "input" if name == data else "output",
                None,
            )
            for name, each in typed.items()
        )

    def _region_of(self, buffer: Buffer) -> Region:
        region = self.map.adopt(self.given[buffer.name], buffer.name, buffer.dtype)
        region.role = buffer.role
        if buffer.role == "input":
            region.first_leaf = self.graph.leaves(buffer.size + 1)
        return region

    def _arguments(self, launch: Launch) -> list[bytes]:
        for name, allocation in self.given.items():
            self.map.adopt(allocation, name)
        return list(self.work.parameters)

    def global_regions(self) -> list[Region]:
        return list(self.map.regions.values())

    def module_variable(self, program: Program, variable: Variable) -> Region:
        name = array_name(self.work.kernel, program, variable)
        return self.map.adopt(self.work.symbol(variable), name, space=variable.space)
