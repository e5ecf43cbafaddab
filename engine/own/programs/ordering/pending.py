"""The memory accesses of the work that the host has not waited for yet."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from ....backends.model.persistent.heap import Kind
from ....core.trace.journal import HostCall
from .clocks import Clock, Stream
from .spans import Spans

Action = Literal["reads", "writes", "updates", "allocates", "frees"]
"""To update is to use an atomic operation."""


@dataclass(frozen=True)
class Area:
    """An allocation, or host memory that the program has registered."""

    address: int
    nbytes: int
    kind: Kind
    """A `__managed__` variable counts as managed memory."""
    name: str
    registered: bool = False
    """If so, the pages at its two ends also hold other data of the program."""

    @property
    def is_shared_with_host(self) -> bool:
        return self.kind in ("pinned", "managed")


@dataclass(frozen=True, eq=False)
class Operation:
    """A launch, copy or memset in a stream."""

    call: HostCall
    thread: int
    """The host thread that queued it."""
    stream: Stream
    number: int
    after: Clock
    launch: int | None = None
    """Its number among the launches, if it is one."""
    fence: Literal["", "device", "system"] = ""
    """The widest memory fence in its kernel. With one, a kernel can hand data over while it still runs."""


@dataclass(eq=False)
class QueuedAccess:
    """The bytes of one area that one operation reads, or writes, or updates."""

    by: Operation
    area: Area
    action: Action
    spans: Spans
    parameter: str = ""
    """The kernel's name for the area."""
    is_watched: bool = True
    """Whether it is still a new finding if the host touches these bytes."""
    unseen_wait: str = ""
    """How the program may have waited for the operation in a way that cannot be seen, if it may have."""

    @property
    def changes(self) -> bool:
        return self.action != "reads"

    def conflicts_with(self, other: "QueuedAccess") -> bool:
        actions = {self.action, other.action}
        if actions in ({"reads"}, {"updates"}):
            return False
        # A compare-and-swap loop begins by reading what the other launches of its kernel update.
        twins = (self.by.call.name, self.parameter) == (other.by.call.name, other.parameter)
        return not (twins and actions == {"reads", "updates"}) and self.spans.overlaps(other.spans)


class Pending:
    def __init__(self) -> None:
        self._areas: dict[Area, dict[Stream, dict[Hashable, QueuedAccess]]] = {}
        """Each stream's footprints are in the order of their operations."""
        self.changed: set[Area] = set()
        """The areas shared with the host whose footprints have changed, until a `HostWatch` has looked."""

    def __getitem__(self, area: Area) -> list[QueuedAccess]:
        return [each for queue in self._areas.get(area, {}).values() for each in queue.values()]

    def unordered_with(self, footprint: QueuedAccess) -> Iterator[QueuedAccess]:
        """The earlier footprints in its area that are not sure to be over when it begins."""
        for stream, queue in self._areas.get(footprint.area, {}).items():
            for earlier in reversed(queue.values()):
                if earlier.by.number <= footprint.by.after.get(stream, 0):
                    break
                yield earlier

    def add(self, footprint: QueuedAccess) -> None:
        """It replaces one of the same line and stream that it covers, so that a loop takes no more room."""
        queue = self._areas.setdefault(footprint.area, {}).setdefault(footprint.by.stream, {})
        key: Hashable = footprint.by.call, footprint.by.thread, footprint.action, footprint.spans.extent
        if key in queue and footprint.spans.covers(queue[key].spans):
            del queue[key]
        queue[footprint if key in queue else key] = footprint
        self._change(footprint.area)

    def within(self, work: Clock) -> Iterator[QueuedAccess]:
        """The footprints of this work."""
        for queues in self._areas.values():
            for stream, queue in queues.items():
                yield from (queue[key] for key in _keys_up_to(queue, work.get(stream, 0)))

    def set_watched(self, footprint: QueuedAccess, is_watched: bool) -> None:
        footprint.is_watched = is_watched
        self._change(footprint.area)

    def drop(self, work: Clock, thread: int) -> None:
        """Drops the footprints of that part of the work which this thread queued."""
        for area, queues in [*self._areas.items()]:
            for stream, queue in [*queues.items()]:
                for key in _keys_up_to(queue, work.get(stream, 0)):
                    if queue[key].by.thread == thread:
                        del queue[key]
                        self._change(area)
                if not queue:
                    del queues[stream]
            if not queues:
                del self._areas[area]

    def forget(self, area: Area) -> None:
        if self._areas.pop(area, None):
            self._change(area)

    def _change(self, area: Area) -> None:
        if area.is_shared_with_host:
            self.changed.add(area)


def _keys_up_to(queue: dict[Hashable, QueuedAccess], number: int) -> list[Hashable]:
    return list(takewhile(lambda key: queue[key].by.number <= number, queue))
