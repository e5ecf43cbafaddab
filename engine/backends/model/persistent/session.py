"""A session of one launch, whose global memory is a heap's."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ....core.geometry import Geometry
from ....core.number_types import NAMED
from ....core.plan import Buffer, Launch, Plan
from ....core.ptx.kernel import Kernel
from ....core.ptx.names import array_name
from ....core.ptx.program import Program, Variable
from ....core.trace.data import Shown
from ..machine.memory import AddressMap, Region
from ..machine.session import Session
from ..schedule import Schedule
from .heap import Allocation, Heap, View
from .usage import Use


@dataclass(frozen=True, eq=False)
class LaunchWork:
    """All that the model needs to run one launch."""

    heap: Heap
    kernel: Kernel
    geometry: Geometry
    parameters: Sequence[bytes]
    arrays: Mapping[str, View]
    """The arguments that are arrays or pointers, by the kernel's names for them."""
    symbol: Callable[[Variable], Allocation]
    """Where the variables of the kernel's module live."""
    name_of: Callable[[Allocation], str]
    """Names an allocation that no argument points to."""
    seconds: float | None
    """Of processor time. With None it is stopped only if it is certain never to end."""
    progress: Callable[[float], None] | None = None


Contents = Mapping[Allocation, np.ndarray]


class _HeapMap(AddressMap):
    """An allocation becomes an array of the run when an address first falls in it."""

    def __init__(self, work: LaunchWork, contents: Contents | None) -> None:
        super().__init__()
        self.heap, self.name_of, self.contents = work.heap, work.name_of, contents
        self.regions: dict[Allocation, Region] = {}
        self.uses: dict[Region, Use] = {}

    def adopt(
        self, allocation: Allocation, name: str, views: Mapping[str, View], space: str = "global"
    ) -> Region:
        if allocation in self.regions:
            return self.regions[allocation]
        if self.contents is None:
            allocation.pull()
        region = self.regions[allocation] = Region(
            name,
            space,
            0 if allocation.freed else allocation.nbytes,
            dtype=views[name].dtype.name if views and views[name].dtype.name in NAMED else "",
            initialised=allocation.garbage is None,
            address=allocation.address,
            data=allocation.data
            if self.contents is None
            else self.contents.get(allocation, allocation.data).copy(),
            garbage=allocation.garbage,
        )
        if self.contents is None and allocation.host is not None and allocation.garbage is not None:
            region.before_access = allocation.uncover
        self.uses[region] = Use(allocation, region, views)
        return self.place(region) if space == "const" else region

    def slots(self, addresses: np.ndarray) -> np.ndarray:
        slots = super().slots(addresses)
        slots[slots == 0] = -self.heap.host_numbers(addresses[slots == 0])
        return slots

    def find(self, address: int) -> Region | None:
        if region := super().find(address):
            return region
        allocation = self.heap.near(address)
        return self.adopt(allocation, self.name_of(allocation), {}) if allocation else None


class HeapSession(Session):
    def __init__(
        self,
        work: LaunchWork,
        contents: Contents | None = None,
        block: int | None = None,
        inputs: Collection[str] = (),
    ) -> None:
        """With `contents` it is a trial, on copies of those bytes or else the heap's, and changes nothing.

        The events of `block` are kept, in which the values of `inputs` are the data.
        """
        self.work, self._map = work, _HeapMap(work, contents)
        self.uses = self._map.uses
        pointing: dict[Allocation, list[tuple[str, View]]] = {}
        for name, view in work.arrays.items():
            if allocation := work.heap.near(view.address):
                pointing.setdefault(allocation, []).append((name, view))
        for allocation, arguments in pointing.items():
            arguments.sort(key=lambda each: each[1].address)
            self._map.adopt(allocation, arguments[0][0], dict(arguments))
        self._typed = {use.name: use for use in self.uses.values() if use.region.dtype}
        size, shown = work.geometry, Shown(-1) if block is None else Shown(0, block)
        launch = Launch(size.grid, size.block, size.shared_bytes, work.kernel, ())
        plan = Plan(work.kernel.name, self._buffers(inputs or self._likely_data()), (launch,), None, None)
        super().__init__(plan, shown, Schedule(), None, work.seconds, work.progress, self._map)
        self.printed = []

    def _likely_data(self) -> list[str]:
        """Until it has run: the largest array that holds anything."""
        filled = [name for name, use in self._typed.items() if not use.allocation.is_blank]
        return sorted(filled, key=lambda name: -len(self._typed[name].bounds))[:1]

    def _buffers(self, inputs: Collection[str]) -> tuple[Buffer, ...]:
        return tuple(
            Buffer(name, use.region.dtype, (len(use.read),), "input" if name in inputs else "output", None)
            for name, use in self._typed.items()
        )

    def _region_of(self, buffer: Buffer) -> Region:
        region = self._typed[buffer.name].region
        region.role = buffer.role
        if buffer.role == "input" and self.shown.launch == 0:
            region.first_leaf = self.graph.leaves(buffer.size)
        return region

    def _arguments(self, launch: Launch) -> list[bytes]:
        return list(self.work.parameters)

    def global_regions(self) -> list[Region]:
        return list(self.uses)

    def module_variable(self, program: Program, variable: Variable) -> Region:
        name = array_name(self.work.kernel, program, variable)
        return self._map.adopt(self.work.symbol(variable), name, {}, variable.space)
