"""Puts copies, memsets and stream-ordered allocations in their streams, and waits where CUDA does.

The rules are those of "API synchronization behavior" in NVIDIA's runtime documentation.
"""

from ...backends.model.persistent.heap import View
from ...core.trace.journal import HostCall, Journal
from .device_memory import DeviceMemory
from .ordering.clocks import Stream
from .ordering.pending import Action, Area, QueuedAccess
from .ordering.spans import Spans
from .program import Wishes


class DeviceTransfers(DeviceMemory):
    def __init__(self, journal: Journal, wishes: Wishes = Wishes()) -> None:  # noqa: B008 (it is frozen)
        super().__init__(journal, wishes)
        self._registered: dict[int, Area] = {}
        """The pinned memory that the model cannot reach, since it lies in another process."""

    def register(self, call: HostCall, address: int, nbytes: int) -> None:
        name = f"the memory that {call.place(call.file)} registered"
        self._registered[address] = Area(address, nbytes, "pinned", name, registered=True)

    def unregister(self, call: HostCall, address: int) -> None:
        if address not in self._registered:
            why = "Its pointer is not one that cudaHostRegister was given."
            self.fail(call, "cudaErrorHostMemoryNotRegistered", why)
        self.synchronize()
        self._forget(self._registered.pop(address))

    def area_at(self, address: int) -> Area | None:
        """None for pageable memory, which is the host's ordinary memory."""
        if allocation := self.find(address):
            return self._area(allocation)
        return next((a for a in self._registered.values() if 0 <= address - a.address < a.nbytes), None)

    def queue(self, call: HostCall, stream: Stream, *accesses: tuple[Action, View]) -> None:
        """Queues work that the front end has already done to these bytes."""
        operation = self._begin(call, stream)
        areas = ((action, view, self.area_at(view.address)) for action, view in accesses if view.nbytes)
        self._occupy(
            [
                QueuedAccess(operation, area, action, Spans.of_view(view))
                for action, view, area in areas
                if area
            ]
        )

    def queue_copy(self, call: HostCall, target: View, source: View, stream: Stream, is_async: bool) -> None:
        into, out_of = (
            area.kind if (area := self.area_at(v.address)) else "pageable" for v in (target, source)
        )
        on_device = {into, out_of} <= {"device", "symbol"}
        # Such a copy waits for its stream, and returns once the bytes are in the driver's own buffer.
        is_staged = out_of == "pageable" and into in ("device", "symbol")
        if is_staged and not is_async:
            self._wait(self._clocks.mark(stream))
        self.queue(call, stream, ("writes", target), ("reads", source))
        on_host = {into, out_of} <= {"pageable", "pinned"}
        if into == "pageable" or on_host or not (is_async or is_staged or on_device):
            self.synchronize(stream)

    def queue_fill(self, call: HostCall, target: View, stream: Stream, is_async: bool) -> None:
        self.queue(call, stream, ("writes", target))
        if not is_async and (area := self.area_at(target.address)) and area.is_shared_with_host:
            self.synchronize(stream)
