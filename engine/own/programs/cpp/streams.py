"""Streams and events. Work is done as it is queued, so they are little more than handles to be checked."""

import time
from dataclasses import dataclass, field
from itertools import count

from ....core.trace.journal import HostCall
from .api import INVALID_HANDLE, Int, Part, implements

_DEFAULT_STREAMS = range(3)
"""0, cudaStreamLegacy and cudaStreamPerThread."""
_NO_TIMING = 2
_NO_SUCH = "Its {} has been destroyed, or was never created. NVIDIA's runtime may crash instead."


@dataclass
class _Event:
    flags: int
    recorded: float | None = None


@dataclass(eq=False)
class Streams(Part):
    _handles: count = field(default_factory=lambda: count(0x1000, 0x10))
    _streams: dict[int, int] = field(default_factory=dict)
    """The flags of each."""
    _events: dict[int, _Event] = field(default_factory=dict)
    _used: set[int] = field(default_factory=set)
    printed: bytes = b""
    """By kernels. It comes out when the host next waits for them."""

    def _stream(self, call: HostCall, stream: int) -> None:
        self.device.synchronize(call)
        if stream not in _DEFAULT_STREAMS and stream not in self._streams:
            self.device.fail(call, INVALID_HANDLE, _NO_SUCH.format("stream"))

    def _event(self, call: HostCall, event: int) -> _Event:
        self.device.synchronize(call)
        if event not in self._events:
            self.device.fail(call, INVALID_HANDLE, _NO_SUCH.format("event"))
        return self._events[event]

    def queue(self, call: HostCall, stream: int) -> None:
        """The call puts work in a stream."""
        self._stream(call, stream)
        used = 0 if stream in _DEFAULT_STREAMS else stream
        if len(self._used) == 1 and used not in self._used:
            words = "Streams ran in the order of the calls. Races between streams were not looked for."
            self.device.note(HostCall(""), words)
        self._used.add(used)

    def flush(self) -> None:
        printed, self.printed = self.printed, b""
        self.process.print(printed, self.process.facts.stdout)
        printed, self.device.failed_assertions = self.device.failed_assertions, b""
        self.process.print(printed, self.process.facts.stderr)

    @implements("cudaDeviceSynchronize")
    def synchronize(self, call: HostCall) -> None:
        self.flush()
        self.device.synchronize(call)

    @implements("cudaStreamSynchronize", "cudaStreamQuery")
    def synchronize_stream(self, call: HostCall, stream: int) -> None:
        self.flush()
        self._stream(call, stream)

    @implements("cudaEventSynchronize")
    def synchronize_event(self, call: HostCall, event: int) -> None:
        self.flush()
        self._event(call, event)

    @implements("cudaEventQuery")
    def query_event(self, call: HostCall, event: int) -> None:
        self._event(call, event)

    @implements("cudaStreamCreate")
    def create_stream(self, call: HostCall, result: int) -> None:
        self.create_stream_with(call, result, Int(0))

    @implements("cudaStreamCreateWithFlags", "cudaStreamCreateWithPriority")
    def create_stream_with(self, call: HostCall, result: int, flags: Int) -> None:
        self.device.synchronize(call)
        self.require_flags(call, flags, 1)
        self.give(call, result, "Q", handle := next(self._handles))
        self._streams[handle] = flags

    @implements("cudaStreamGetFlags")
    def stream_flags(self, call: HostCall, stream: int, result: int) -> None:
        self._stream(call, stream)
        self.give(call, result, "I", self._streams.get(stream, 0))

    @implements("cudaStreamIsCapturing")
    def is_capturing(self, call: HostCall, stream: int, result: int) -> None:
        self._stream(call, stream)
        self.give(call, result, "i", 0)

    @implements("cudaStreamDestroy")
    def destroy_stream(self, call: HostCall, stream: int) -> None:
        self._stream(call, stream)
        if self._streams.pop(stream, None) is None:
            self.device.fail(call, INVALID_HANDLE, "The default stream cannot be destroyed.")

    @implements("cudaStreamWaitEvent", waits=False)
    def wait(self, call: HostCall, stream: int, event: int) -> None:
        self._stream(call, stream)
        self._event(call, event)

    @implements("cudaLaunchHostFunc")
    def call_host(self, call: HostCall, stream: int, function: int, argument: int) -> None:
        self.synchronize_stream(call, stream)
        self.process.invoke(function, argument)

    @implements("cudaStreamAddCallback")
    def call_back(self, call: HostCall, stream: int, function: int, argument: int) -> None:
        self.synchronize_stream(call, stream)
        self.process.invoke(function, stream, 0, argument)

    @implements("cudaEventCreate")
    def create_event(self, call: HostCall, result: int) -> None:
        self.create_event_with(call, result, Int(0))

    @implements("cudaEventCreateWithFlags")
    def create_event_with(self, call: HostCall, result: int, flags: Int) -> None:
        self.device.synchronize(call)
        self.require_flags(call, flags, 7)
        self.give(call, result, "Q", handle := next(self._handles))
        self._events[handle] = _Event(flags)

    @implements("cudaEventRecord", "cudaEventRecordWithFlags", waits=False)
    def record(self, call: HostCall, event: int, stream: int) -> None:
        self._stream(call, stream)
        self._event(call, event).recorded = time.perf_counter()

    @implements("cudaEventElapsedTime")
    def elapsed(self, call: HostCall, result: int, start: int, end: int) -> None:
        self.give(call, result, "")
        first, last = self._event(call, start), self._event(call, end)
        if (first.flags | last.flags) & _NO_TIMING:
            self.device.fail(call, INVALID_HANDLE, "One of its events was made with cudaEventDisableTiming.")
        if first.recorded is None or last.recorded is None:
            why = f"Its {'first' if first.recorded is None else 'second'} event was never recorded."
            self.device.fail(call, INVALID_HANDLE, why, "Call cudaEventRecord on it first.")
        self.device.timed(call)
        self.give(call, result, "f", 1000 * (last.recorded - first.recorded))

    @implements("cudaEventDestroy")
    def destroy_event(self, call: HostCall, event: int) -> None:
        self._event(call, event)
        del self._events[event]
