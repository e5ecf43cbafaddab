"""The modelled device: all that a front end asks of the core. Every call is done by the time it returns."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from ..core.geometry import Geometry, show
from ..model.lasting.heap import Allocation, Heap, Kind, View
from ..model.lasting.launch import run_launch
from ..model.lasting.session import Work
from ..model.machine.stops import Aborted
from ..ptx.kernel import Kernel
from ..ptx.parser import parse
from ..ptx.program import Variable
from ..trace.hazards import OutOfBounds
from . import card
from .calls import Call, CallFailed, Unfinished
from .journal import Journal

__all__ = ["Allocation", "Call", "CallFailed", "Device", "Loaded", "Unfinished", "View"]


@dataclass(frozen=True)
class Loaded:
    """A kernel of the program."""

    kernel: Kernel
    """Its PTX must call the file of `kernel.source` by the name in `SOURCE_NAMES`."""
    file: str
    """What that file is really called."""
    module: Hashable = None
    """Kernels with the same share their `__device__` and `__constant__` variables. None: with no other."""
    most_shared_bytes: int | None = None
    """Of dynamic shared memory, where the program has asked for more than the default."""


class Device:
    def __init__(self, journal: Journal, seconds: float | None = None) -> None:
        self._journal, self._seconds, self._heap = journal, seconds, Heap()
        self._symbols: dict[tuple[Hashable, str], Allocation] = {}
        self._sticky: CallFailed | None = None

    def fail(self, call: Call, error: str, why: str, advice: str = "") -> NoReturn:
        """The call fails as it would on a GPU. `why` and `advice` are whole sentences."""
        self._journal.add(("failed", call, error, why, advice))
        raise CallFailed(error, why)

    def lack(self, call: Call, what: str = "") -> NoReturn:
        """We lack the call, or `what` of it: a noun phrase, such as "a stream callback"."""
        self._stop(f"Reduction Lab cannot run {what or call.name}, which line {call.line} needs.")

    def _stop(self, why: str) -> NoReturn:
        self._journal.add(("unfinished", why))
        raise Unfinished(why)

    def note(self, call: Call, words: str) -> None:
        """A sentence for the report that is no finding."""
        self._journal.add(("note", call, words))

    def timed(self, call: Call) -> None:
        """The program has asked for the time between two events, which is no GPU's."""
        self.note(call, "Times from events are the CPU model's, and no GPU's.")

    def synchronize(self, call: Call) -> None:
        """Raises the error of a kernel that has crashed, as every later call does."""
        if self._sticky:
            raise CallFailed(self._sticky.error, str(self._sticky))

    def reset(self, call: Call) -> None:
        for allocation in self._heap.live():
            self._heap.free(allocation)
        self._symbols.clear()

    @property
    def free_bytes(self) -> int:
        return card.MEMORY_BYTES - self._heap.used

    def allocate(self, call: Call, nbytes: int, name: str = "") -> Allocation:
        """`name` is the host's variable, if that is known."""
        return self._allocate(call, nbytes, "device", name)

    def share(
        self, call: Call, kind: Kind, host: np.ndarray, address: int, written: bool = False, name: str = ""
    ) -> Allocation:
        """Pinned or managed memory: `host` is its bytes, which the program has at `address`.

        Unless it is `written` already, it is filled with a pattern, by which the host's writes are told.
        """
        return self._allocate(call, len(host), kind, name, host, address, written)

    def _allocate(
        self,
        call: Call,
        nbytes: int,
        kind: Kind,
        name: str,
        host: np.ndarray | None = None,
        address: int = 0,
        written: bool = False,
    ) -> Allocation:
        self.synchronize(call)
        if nbytes > self.free_bytes:
            self.fail(call, "cudaErrorMemoryAllocation", f"It asks for {nbytes:,} bytes.")
        return self._heap.allocate(nbytes, kind, host, address, written)

    def symbol(self, module: Hashable, variable: Variable) -> Allocation:
        """A `__device__` or `__constant__` variable, from `parse(ptx, entry).variables`."""
        if (module, variable.name) not in self._symbols:
            allocation = self._heap.allocate(variable.size or 0, "symbol", written=True)
            allocation.data[: len(variable.initial)] = np.frombuffer(variable.initial, np.uint8)
            self._symbols[module, variable.name] = allocation
        return self._symbols[module, variable.name]

    def find(self, address: int) -> Allocation | None:
        """The live allocation that holds an address. None for the host's ordinary memory."""
        near = self._heap.near(address)
        return near if near and not near.freed and 0 <= address - near.address < max(near.nbytes, 1) else None

    def free(self, call: Call, address: int) -> None:
        self.synchronize(call)
        allocation = self.find(address)
        if not allocation or allocation.address != address:
            self.fail(call, "cudaErrorInvalidValue", "Its pointer is not that of an allocation.")
        self._heap.free(allocation)

    def _holder(self, call: Call, view: View) -> Allocation:
        self.synchronize(call)
        allocation = self._heap.near(view.address)
        if not allocation or allocation.freed or not allocation.holds(view):
            self.fail(call, "cudaErrorInvalidValue", "Its bytes do not lie in one allocation.")
        return allocation

    def write(self, call: Call, target: View, values: np.ndarray) -> None:
        """From the host. `values` has the target's shape and type."""
        if target.nbytes:
            self._holder(call, target).store(target, _raw(values))

    def fill(self, call: Call, target: View, value: np.ndarray) -> None:
        """With one value of the target's type."""
        self.write(call, target, value)

    def read(self, call: Call, source: View) -> np.ndarray:
        """To the host: a new array in C order."""
        if not source.nbytes:
            return np.zeros(source.shape or (), source.dtype)
        allocation = self._holder(call, source)
        allocation.pull()
        return allocation.values(source)

    def copy(self, call: Call, target: View, source: View) -> None:
        """Between two allocations, of any kind. The views have one shape."""
        if source.nbytes:
            into, out_of = self._holder(call, target), self._holder(call, source)
            out_of.pull()
            into.store(target, out_of.window(out_of.data, source).copy(), out_of.marks(source))

    def launch(
        self,
        call: Call,
        loaded: Loaded,
        geometry: Geometry,
        parameters: Sequence[bytes],
        arrays: Mapping[str, View],
    ) -> bytes:
        """Gives what the kernel prints. If it crashes, the next call fails, and not this one.

        `parameters` are those of the PTX entry. `arrays` are the arguments that are arrays or pointers, in
        order, by the kernel's names for them: they give the report its names and its types.
        """
        self.synchronize(call)
        kernel = loaded.kernel
        if geometry.threads > card.THREADS or not geometry.threads * geometry.blocks:
            self.fail(call, "cudaErrorInvalidValue", f"No block is {show(geometry.block)}.")
        parse(kernel.ptx, kernel.entry)
        module = kernel if loaded.module is None else loaded.module
        work = Work(kernel, geometry, parameters, arrays, lambda variable: self.symbol(module, variable))
        ran = run_launch(self._heap, work, self._seconds)
        self._journal.add(("launch", call, ran.hazards))
        if isinstance(ran.stop, Aborted):
            error = "cudaErrorAssert" if ran.stop.asserted else "cudaErrorLaunchFailure"
            self._sticky = CallFailed(error, str(ran.stop))
        elif ran.stop:
            self._stop(str(ran.stop))
        elif any(isinstance(h, OutOfBounds) and h.outside == "wild" for h in ran.hazards):
            self._sticky = CallFailed("cudaErrorIllegalAddress", "A kernel used an illegal address.")
        return ran.printed


def _raw(values: np.ndarray) -> np.ndarray:
    return np.array(values, order="C", copy=None)[..., None].view(np.uint8)
