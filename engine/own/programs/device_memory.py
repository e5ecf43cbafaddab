"""The modelled device's memory as the host code uses it."""

from collections.abc import Hashable

import numpy as np

from ...analysis.words import capitalised
from ...backends.model.persistent.heap import Allocation, Heap, Kind, View
from ...core.ptx.program import Variable
from ...core.text import counted
from ...core.trace.journal import HostCall, Journal, MemoryCall
from . import card
from .device_streams import DeviceStreams
from .histories import Histories, History
from .launcher import Launcher
from .ordering.pending import Area
from .program import Wishes

MOST_BYTES = 4 << 30


class DeviceMemory(DeviceStreams):
    def __init__(self, journal: Journal, wishes: Wishes = Wishes()) -> None:  # noqa: B008 (it is frozen)
        super().__init__(journal)
        self._wishes = wishes
        self._heap, self._histories = Heap(), Histories()
        self._launcher = Launcher(journal, wishes, self._histories)
        self._symbols: dict[tuple[Hashable, str], Allocation] = {}

    def fault(self, call: HostCall, why: str, advice: str = "", headline: str = "") -> None:
        self._launcher.unwritten.excused = self._heap.newest
        super().fault(call, why, advice, headline)

    def reset(self, call: HostCall) -> None:
        self._clocks.wait(self._clocks.everything(), self.current_thread())
        for allocation in self._heap.live():
            self._release(call, allocation)
        self._symbols.clear()

    @property
    def free_bytes(self) -> int:
        return card.MEMORY_BYTES - self._heap.used

    def allocate(self, call: HostCall, nbytes: int, name: str = "") -> Allocation:
        """`name` is the host's variable, if that is known."""
        self._require_room(call, nbytes)
        return self._made(call, self._heap.allocate(nbytes, "device"), name)

    def share(
        self,
        call: HostCall,
        kind: Kind,
        host: np.ndarray,
        address: int,
        written: bool = False,
        name: str = "",
    ) -> Allocation:
        """Pinned or managed memory: `host` is its bytes, which the program has at `address`.

        Unless it is `written` already, it is filled with a pattern, by which the host's writes are told.
        """
        self._require_room(call, len(host))
        return self._made(call, self._heap.allocate(len(host), kind, host, address, written), name)

    def _require_room(self, call: HostCall, nbytes: int) -> None:
        self.raise_if_crashed()
        if nbytes > self.free_bytes:
            why = f"It asks for {nbytes:,} bytes, and the card has {self.free_bytes:,} free."
            self.fail(call, "cudaErrorMemoryAllocation", why, "Check the size: a negative one becomes huge.")
        if self._heap.used + nbytes > MOST_BYTES:
            self.lack(call, f"more than {MOST_BYTES >> 30} GB of device memory")

    def _made(self, call: HostCall, allocation: Allocation, name: str) -> Allocation:
        self._histories[allocation] = History(call, name, self._launcher.count)
        kind = "" if allocation.kind == "device" else f" of {allocation.kind} memory"
        words = counted(allocation.nbytes, "byte") + kind + (f" for {name}" if name else "")
        self._list(MemoryCall(call, "allocate", words, allocation.nbytes))
        return allocation

    def _list(self, entry: MemoryCall) -> None:
        if entry.call.name:
            self._journal.add(entry)

    def symbol(
        self, module: Hashable, variable: Variable, host: np.ndarray | None = None, address: int = 0
    ) -> Allocation:
        """One of `parse(ptx, entry).variables`. A `__managed__` one is first asked for as with `share`."""
        if (module, variable.name) not in self._symbols:
            allocation = self._heap.allocate(variable.size or 0, "symbol", host, address, written=True)
            allocation.data[: len(variable.initial)] = np.frombuffer(variable.initial, np.uint8)
            allocation.push()
            self._symbols[module, variable.name] = allocation
            self._histories[allocation] = History(HostCall(""), variable.name)
        return self._symbols[module, variable.name]

    def find(self, address: int) -> Allocation | None:
        """The live allocation that holds an address. None for the host's ordinary memory."""
        near = self._heap.near(address)
        return near if near and not near.freed and 0 <= address - near.address < max(near.nbytes, 1) else None

    def free(self, call: HostCall, address: int) -> None:
        allocation = self.holder(call, View.of_bytes(address, 0), "pointer")
        label = self._histories[allocation].label(call.file)
        if allocation.address != address:
            why = f"Its pointer is {counted(address - allocation.address, 'byte')} into {label}."
            self.fail(call, "cudaErrorInvalidValue", why, "Free the pointer that the allocation gave.")
        self._list(MemoryCall(call, "free", label, allocation.nbytes))
        self._release(call, allocation)

    def _release(self, call: HostCall, allocation: Allocation) -> None:
        self._forget(self._area(allocation))
        self._histories[allocation].freed = call
        self._heap.free(allocation)

    def _area(self, allocation: Allocation) -> Area:
        made = self._histories[allocation].made
        kind = "managed" if allocation.kind == "symbol" and allocation.host is not None else allocation.kind
        name = self._histories[allocation].label(made.file)
        shares_pages = allocation.is_registered and not allocation.owns_its_pages
        return Area(allocation.address, allocation.nbytes, kind, name, shares_pages)

    def _forget(self, area: Area) -> None:
        self._pending.forget(area)
        if self._watch:
            self._watch.forget(area)

    def holder(self, call: HostCall, view: View, role: str = "destination") -> Allocation:
        """The allocation in which all of the view lies. With none, the call fails."""
        self.raise_if_crashed()
        if (allocation := self._heap.near(view.address)) is None:
            self.fail(call, "cudaErrorInvalidValue", f"Its {role} is not in device memory.")
        history = self._histories[allocation]
        if history.freed:
            why = f"{capitalised(history.freed.place(call.file))} has freed its {role} already."
            self.fail(call, "cudaErrorInvalidValue", why, "Free memory once, after its last use.")
        if not allocation.holds(view):
            first, end = (each - allocation.address for each in (view.extent.start, view.extent.stop))
            span = f"needs {end:,} bytes" if first == 0 else f"runs from byte {first:,} to {end:,}"
            room = f"{history.name} has {allocation.nbytes:,}." if allocation.kind == "symbol" else ""
            why = f"Its {role} {span}, but {room or history.allotted(allocation.nbytes, call.file)}"
            self.fail(call, "cudaErrorInvalidValue", why, "Make the two sizes agree: both count bytes.")
        return allocation

    def _store(self, call: HostCall, target: View, values: np.ndarray, verb: str) -> str:
        allocation = self.holder(call, target)
        allocation.store(target, np.array(values, order="C", copy=None)[..., None].view(np.uint8))
        self._histories[allocation].wrote(call, verb, target.nbytes)
        return self._part(call, allocation, target)

    def _part(self, call: HostCall, allocation: Allocation, view: View) -> str:
        of = "" if view.nbytes == allocation.nbytes else f", which has {allocation.nbytes:,}"
        return self._histories[allocation].label(call.file) + of

    def write(self, call: HostCall, target: View, values: np.ndarray) -> None:
        """From the host. `values` has the target's shape and type."""
        if nbytes := target.nbytes:
            into = self._store(call, target, values, "copied")
            self._list(MemoryCall(call, "copy", f"{counted(nbytes, 'byte')} from the host to {into}", nbytes))

    def fill(self, call: HostCall, target: View, value: np.ndarray) -> None:
        """Sets every element to one value of the target's type."""
        if nbytes := target.nbytes:
            into = self._store(call, target, value, "set")
            self._list(MemoryCall(call, "fill", f"sets {counted(nbytes, 'byte')} of {into}", nbytes))

    def read(self, call: HostCall, source: View) -> np.ndarray:
        """Copies to the host, into a new array in C order."""
        if not (nbytes := source.nbytes):
            return np.zeros(source.shape or (), source.dtype)
        allocation = self.holder(call, source, "source")
        allocation.pull(source)
        out_of = self._part(call, allocation, source)
        self._list(MemoryCall(call, "copy", f"{counted(nbytes, 'byte')} to the host from {out_of}", nbytes))
        self._leaves(call, allocation, source)
        values = allocation.values(source)
        allocation.push(source)
        return values

    def _leaves(self, call: HostCall, allocation: Allocation, source: View) -> None:
        self._launcher.totals.copied_back(call, allocation, source)
        self._launcher.lost.copied_back(call, allocation)
        if (marks := allocation.marks(source)) is not None:
            history, launches = self._histories[allocation], self._launcher.count
            self._launcher.unwritten.copied_back(call, marks, allocation, history, launches)

    def copy(self, call: HostCall, target: View, source: View) -> None:
        """Between two allocations, of any kind. The views have one shape."""
        if not (nbytes := source.nbytes):
            return
        into, out_of = self.holder(call, target), self.holder(call, source, "source")
        out_of.pull(source)
        if into.host is not None and out_of.host is None:
            self._leaves(call, out_of, source)
        marks = out_of.marks(source)
        into.store(target, out_of.window(out_of.data, source).copy(), None if marks is None else marks.copy())
        out_of.push(source)
        self._launcher.lost.copied(
            out_of, into, target.address - into.address - source.address + out_of.address
        )
        self._histories[into].wrote(call, "copied", nbytes)
        route = f"from {self._histories[out_of].label(call.file)} to {self._part(call, into, target)}"
        self._list(MemoryCall(call, "copy", f"{counted(nbytes, 'byte')} {route}", nbytes))
