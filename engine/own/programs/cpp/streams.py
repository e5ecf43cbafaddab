"""The runtime's functions for streams and events, and the moments at which kernels' output appears."""

import struct
from dataclasses import dataclass, field

from ....core.trace.journal import HostCall
from .. import card
from ..device_streams import PER_THREAD
from ..ordering.clocks import Stream
from ..ordering.host_watch import HostWatch
from .api import Int, Part, implements

_NON_BLOCKING = 1
_NO_TIMING = 2


@dataclass(eq=False)
class Streams(Part):
    watch: HostWatch
    default: int = 0
    """The handle that the current call means by 0. `--default-stream per-thread` changes it."""
    printed: bytes = b""
    """What kernels have printed. It comes out when the host next waits for them."""
    _priorities: dict[int, int] = field(default_factory=dict)

    def enter(self, name: str) -> str:
        """Begins a call. Returns its name without the ending that asks for the thread's own stream."""
        is_per_thread = name.endswith(("_ptds", "_ptsz"))
        self.default = PER_THREAD if is_per_thread else 0
        return name.rpartition("_")[0] if is_per_thread else name

    def leave(self) -> None:
        """The host is about to run on. It announces its files' buffers while they may be protected."""
        self.watch.leave()
        self.process.write(self.process.facts.watched, struct.pack("2Q", *self.watch.extent))

    def find(self, call: HostCall, handle: int = 0) -> Stream:
        return self.device.stream(call, handle or self.default)

    def flush(self) -> None:
        printed, self.printed = self.printed, b""
        self.process.print(printed, self.process.facts.stdout)
        printed, self.device.failed_assertions = self.device.failed_assertions, b""
        self.process.print(printed, self.process.facts.stderr)

    @implements("cudaDeviceSynchronize")
    def synchronize(self, call: HostCall) -> None:
        self.flush()
        self.device.synchronize()

    @implements("cudaStreamSynchronize")
    def synchronize_stream(self, call: HostCall, stream: int) -> None:
        self.flush()
        self.device.synchronize(self.find(call, stream))

    @implements("cudaStreamQuery")
    def query_stream(self, call: HostCall, stream: int) -> None:
        self.flush()
        self.device.query_stream(self.find(call, stream))

    @implements("cudaEventSynchronize")
    def synchronize_event(self, call: HostCall, event: int) -> None:
        self.flush()
        self.device.synchronize_event(call, event)

    @implements("cudaEventQuery")
    def query_event(self, call: HostCall, event: int) -> None:
        self.device.query_event(call, event)

    @implements("cudaStreamCreate")
    def create_stream(self, call: HostCall, result: int) -> None:
        self.create_stream_with(call, result, Int(0))

    @implements("cudaStreamCreateWithFlags")
    def create_stream_with(self, call: HostCall, result: int, flags: Int) -> None:
        self.create_stream_with_priority(call, result, flags, Int(0))

    @implements("cudaStreamCreateWithPriority")
    def create_stream_with_priority(self, call: HostCall, result: int, flags: Int, priority: Int) -> None:
        self.device.raise_if_crashed()
        self.require_flags(call, flags, _NON_BLOCKING)
        self.give(call, result, "Q", handle := self.device.create_stream(call, blocking=not flags))
        self._priorities[handle] = min(max(priority, card.GREATEST_PRIORITY), 0)

    @implements("cudaStreamGetFlags")
    def stream_flags(self, call: HostCall, stream: int, result: int) -> None:
        self.give(call, result, "I", 0 if self.find(call, stream).blocking else _NON_BLOCKING)

    @implements("cudaStreamGetPriority")
    def stream_priority(self, call: HostCall, stream: int, result: int) -> None:
        self.find(call, stream)
        self.give(call, result, "i", self._priorities.get(stream, 0))

    @implements("cudaStreamIsCapturing")
    def is_capturing(self, call: HostCall, stream: int, result: int) -> None:
        self.find(call, stream)
        self.give(call, result, "i", 0)

    @implements("cudaStreamAttachMemAsync")
    def attach(self, call: HostCall, stream: int) -> None:
        """On this card the host and the device may use managed memory at once, so it changes nothing."""
        self.find(call, stream)

    @implements("cudaStreamDestroy")
    def destroy_stream(self, call: HostCall, stream: int) -> None:
        self.device.destroy_stream(call, stream)
        del self._priorities[stream]

    @implements("cudaStreamWaitEvent")
    def wait(self, call: HostCall, stream: int, event: int) -> None:
        self.device.stream_waits(call, self.find(call, stream), event)

    def _call_host(self, call: HostCall, stream: int, function: int, *arguments: int) -> None:
        self.flush()
        with self.device.host_function(call, self.find(call, stream)):
            self.leave()
            self.process.invoke(function, *arguments)
            self.watch.enter()

    @implements("cudaLaunchHostFunc")
    def launch_host_function(self, call: HostCall, stream: int, function: int, argument: int) -> None:
        self._call_host(call, stream, function, argument)

    @implements("cudaStreamAddCallback")
    def call_back(self, call: HostCall, stream: int, function: int, argument: int) -> None:
        self._call_host(call, stream, function, stream, 0, argument)

    @implements("cudaEventCreate")
    def create_event(self, call: HostCall, result: int) -> None:
        self.create_event_with(call, result, Int(0))

    @implements("cudaEventCreateWithFlags")
    def create_event_with(self, call: HostCall, result: int, flags: Int) -> None:
        self.device.raise_if_crashed()
        self.require_flags(call, flags, 7)
        self.give(call, result, "Q", self.device.create_event(keeps_time=not flags & _NO_TIMING))

    @implements("cudaEventRecord", "cudaEventRecordWithFlags")
    def record(self, call: HostCall, event: int, stream: int) -> None:
        self.device.record(call, event, self.find(call, stream))

    @implements("cudaEventElapsedTime")
    def elapsed(self, call: HostCall, result: int, start: int, end: int) -> None:
        self.give(call, result, "")
        self.give(call, result, "f", self.device.elapsed_milliseconds(call, start, end))

    @implements("cudaEventDestroy")
    def destroy_event(self, call: HostCall, event: int) -> None:
        self.device.destroy_event(call, event)
