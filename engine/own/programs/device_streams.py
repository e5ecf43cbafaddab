"""The modelled device's streams and events, with the order that CUDA promises between them."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count

from ...core.trace.journal import HostCall, Journal, Withdrawn
from .calls import NotReady
from .device_calls import DeviceCalls
from .ordering import findings
from .ordering.clocks import LEGACY, Clock, Clocks, Stream
from .ordering.host_watch import HostMemory, HostWatch
from .ordering.pending import Operation, Pending, QueuedAccess

PER_THREAD = 2
"""The handle cudaStreamPerThread. The handles 0 and 1 are the legacy default stream."""
_INVALID_HANDLE = "cudaErrorInvalidResourceHandle"
_NO_SUCH = "Its {} has been destroyed, or was never created. NVIDIA's runtime may crash instead."
_HOST_FUNCTIONS = "host functions"
"""Stands for the thread in which CUDA runs host functions and callbacks."""


@dataclass
class _Event:
    keeps_time: bool
    recorded: float | None = None
    after: Clock | None = None
    too_soon: Withdrawn | None = None
    """The finding to take back if the program asks for the time again, and so has dealt with the failure."""


class DeviceStreams(DeviceCalls):
    def __init__(self, journal: Journal) -> None:
        super().__init__(journal)
        self.spelling = findings.CallNames()
        self.current_thread: Callable[[], int] = threading.get_ident
        """Gives the host thread that is making the call."""
        self._clocks, self._pending = Clocks(), Pending()
        self._watch: HostWatch | None = None
        self._handles, self._stream_numbers = count(0x1000, 0x10), count(1)
        self._streams: dict[int, Stream] = {0: LEGACY, 1: LEGACY}
        self._thread_streams: dict[int, Stream] = {}
        self._events: dict[int, _Event] = {}
        self._asked: dict[object, Clock] = {}
        """The work that each stream or event was last said to be busy with."""

    def watch_host(self, memory: HostMemory) -> HostWatch:
        self._watch = HostWatch(self._pending, memory, self._caught, self.unchecked)
        return self._watch

    def _caught(self, call: HostCall | None, writes: bool, footprint: QueuedAccess) -> None:
        if self._is_done({footprint.by.stream: footprint.by.number}):
            return  # this thread has waited, although the one that queued the work has not
        if footprint.unseen_wait:
            self.unchecked(findings.order_unknown(call, footprint))
        else:
            self._journal.add(findings.host_runs_ahead(call, writes, footprint, self.spelling))

    def create_stream(self, call: HostCall, blocking: bool = True) -> int:
        """Returns the new stream's handle."""
        self.raise_if_crashed()
        origin = f" (created on {call.place(call.file)})" if call.line else ""
        handle = next(self._handles)
        self._streams[handle] = Stream(f"stream {next(self._stream_numbers)}{origin}", blocking)
        return handle

    def stream(self, call: HostCall, handle: int) -> Stream:
        """The stream that this host thread means by a handle. With none, the call fails."""
        self.raise_if_crashed()
        if handle == PER_THREAD:
            name = f"the default stream of host thread {len(self._thread_streams) + 1}"
            return self._thread_streams.setdefault(self.current_thread(), Stream(name))
        if handle not in self._streams:
            self.fail(call, _INVALID_HANDLE, _NO_SUCH.format("stream"))
        return self._streams[handle]

    def destroy_stream(self, call: HostCall, handle: int) -> None:
        """The stream's work goes on, and the host does not wait for it."""
        self._asked.pop(self.stream(call, handle), None)
        if handle <= PER_THREAD:
            self.fail(call, _INVALID_HANDLE, "The default stream cannot be destroyed.")
        del self._streams[handle]

    def synchronize(self, stream: Stream | None = None) -> None:
        """The host waits for one stream, or for all."""
        self._wait(self._clocks.end_of(stream) if stream else self._clocks.everything())

    def _wait(self, clock: Clock) -> None:
        if clock:
            self._clocks.wait(clock, self.current_thread())
            self._pending.drop(clock, self.current_thread())
            for footprint in self._pending.within(clock):
                footprint.unseen_wait = (
                    "Only another host thread has waited for it, and the threads' own locks cannot be seen."
                )
        self.raise_if_crashed()

    def _is_done(self, work: Clock) -> bool:
        return self._clocks.is_done(work, self.current_thread())

    def query_stream(self, stream: Stream) -> None:
        self._query(stream, self._clocks.end_of(stream))

    def _query(self, subject: object, work: Clock) -> None:
        """Work is not ready the first time that the host asks, and is the second time, so polling ends."""
        self._wait(self._asked.pop(subject, {}))
        if not self._is_done(work):
            self._asked[subject] = work
            raise NotReady

    @contextmanager
    def host_function(self, call: HostCall, stream: Stream) -> Iterator[None]:
        """While a host function runs in the stream, it may use the results of the work before it."""
        self.raise_if_crashed()
        work = self._clocks.mark(stream)
        self._clocks.wait(work, _HOST_FUNCTIONS)
        footprints = list(self._pending.within(work))
        watched = [each for each in footprints if each.is_watched]
        for footprint in watched:
            self._pending.set_watched(footprint, False)
        yield
        for footprint in watched:
            self._pending.set_watched(footprint, True)
        for footprint in footprints:
            footprint.unseen_wait = (
                f"That is so only if the program waits for a signal from the function that {call.name} "
                f"queues on {call.place(call.file)}, and such a wait cannot be seen."
            )

    def create_event(self, keeps_time: bool) -> int:
        """Returns the new event's handle."""
        self.raise_if_crashed()
        handle = next(self._handles)
        self._events[handle] = _Event(keeps_time)
        return handle

    def _event(self, call: HostCall, handle: int) -> _Event:
        self.raise_if_crashed()
        if handle not in self._events:
            self.fail(call, _INVALID_HANDLE, _NO_SUCH.format("event"))
        return self._events[handle]

    def destroy_event(self, call: HostCall, handle: int) -> None:
        self._event(call, handle)
        self._asked.pop(handle, None)
        del self._events[handle]

    def record(self, call: HostCall, handle: int, stream: Stream) -> None:
        keeps_time = self._event(call, handle).keeps_time
        self._events[handle] = _Event(keeps_time, time.perf_counter(), self._clocks.mark(stream))

    def stream_waits(self, call: HostCall, stream: Stream, event: int) -> None:
        self._clocks.mark(stream, self._event(call, event).after)

    def synchronize_event(self, call: HostCall, handle: int) -> None:
        self._wait(self._event(call, handle).after or {})

    def query_event(self, call: HostCall, handle: int) -> None:
        self._query(handle, self._event(call, handle).after or {})

    def elapsed_milliseconds(self, call: HostCall, start: int, end: int) -> float:
        first, last = self._event(call, start), self._event(call, end)
        if not (first.keeps_time and last.keeps_time):
            self.fail(call, _INVALID_HANDLE, "One of its events was created with timing turned off.")
        if first.recorded is None or last.recorded is None:
            why = f"Its {'first' if first.recorded is None else 'second'} event was never recorded."
            self.fail(call, _INVALID_HANDLE, why, "Record the event first.")
        if last.too_soon:
            self._journal.add(last.too_soon)
            last.too_soon = None
            for event in (first, last):
                self._wait(event.after or {})
        if not all(self._clocks.is_done_for_any(event.after or {}) for event in (first, last)):
            self._journal.add(finding := findings.time_not_ready(call, self.spelling))
            last.too_soon = Withdrawn(finding)
            raise NotReady
        if not all(self._is_done(event.after or {}) for event in (first, last)):
            self.unchecked(
                f"It could not be checked that both events have happened when {call.place(call.file)} asks "
                "for their time. Only another host thread or a host function has waited for them."
            )
        self.note(HostCall(""), "The program times events. Those times are the CPU model's, not a GPU's.")
        return 1000 * (last.recorded - first.recorded)

    def _begin(self, call: HostCall, stream: Stream) -> Operation:
        thread = self.current_thread()
        return Operation(call, thread, stream, *self._clocks.queue(stream, thread))

    def _occupy(self, footprints: Sequence[QueuedAccess]) -> None:
        """Checks one operation's accesses against other streams', and keeps them until the host waits."""
        rivals = [(old, new) for new in footprints for old in self._pending.unordered_with(new)]
        partners = _partners(rivals)
        races = {old.by.call: (old, new) for old, new in rivals if old.conflicts_with(new)}
        for old, new in races.values():
            if old.by in partners:
                lock = "They run in two streams, and may share a lock made of fences and atomics."
                self.unchecked(findings.order_unknown(new.by.call, replace(old, unseen_wait=lock)))
            elif old.unseen_wait:
                self.unchecked(findings.order_unknown(new.by.call, old))
            else:
                self._journal.add(findings.stream_race(old, new, self.spelling))
        for footprint in footprints:
            if footprint.by.fence == "system" and footprint.area.is_shared_with_host:
                footprint.unseen_wait = (
                    "The kernel has a system-wide fence, so the host may be waiting for a flag that it sets."
                )
            self._pending.add(footprint)


def _partners(rivals: Iterable[tuple[QueuedAccess, QueuedAccess]]) -> set[Operation]:
    """The earlier launches that may share a lock with the new one: both have fences, and update one cell."""
    return {
        old.by
        for old, new in rivals
        if old.by.fence and new.by.fence and old.action == new.action == "updates"
        if old.spans.overlaps(new.spans)
    }
