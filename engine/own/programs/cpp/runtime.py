"""The runtime as a whole: it hands each call to its part, and keeps each host thread's last error."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from cuda.bindings import runtime

from ....core.trace.journal import HostCall
from ..calls import CallFailed, NotReady
from ..device import Device
from .allocations import Allocations
from .api import Int, Part, implements
from .build import Built
from .copies import Copies
from .crashes import Crashes
from .host_accesses import HostAccesses
from .host_lines import HostLines
from .kernels import Kernels
from .launches import Launches
from .process import BadAddress, Process, RuntimeRequest
from .queries import Queries
from .shared_pages import SharedPages
from .streams import Streams
from .symbols import Symbols

_LINKED = "__cudaRegisterLinkedBinary"
"""With -rdc, each file calls a function of its own whose name begins like this."""
_HANDLER_FRAMES = 3
"""Above the instruction that was signalled: two of the stand-in's, and the system's."""


class Runtime(Part):
    def __init__(self, built: Built, device: Device, arguments: Sequence[str]) -> None:
        process = Process(built.executable, arguments)
        super().__init__(device, process)
        self._lines, self._pages = HostLines(built), SharedPages(process)
        device.current_thread = lambda: process.thread
        self._watch = device.watch_host(process)
        process.before_transfer = self._watch.open
        self._streams = Streams(device, process, self._watch)
        self._crashes = Crashes(device, process, self._pages)
        self._accesses = HostAccesses(device, process, self._watch, self._crashes).functions()
        shared = device, process, self._pages, self._streams
        kernels, allocations = Kernels(device, process, built), Allocations(*shared)
        copies = Copies(*shared, allocations)
        self._symbols = symbols = Symbols(device, process, self._pages, copies, kernels)
        launches = Launches(device, process, self._streams, allocations, kernels)
        parts = self, self._streams, kernels, allocations, copies, symbols, launches
        self._functions = {
            name: function
            for part in (*parts, Queries(device, process))
            for name, function in part.functions().items()
        }
        self._last_errors: dict[int, int] = {}
        self._texts: dict[bytes, int] = {}

    def run(self) -> int:
        with closing(self._lines):
            return self.process.serve(self._answer)

    def _call(self, request: RuntimeRequest) -> HostCall:
        # A return address lies after its call, and so may be on the next line.
        offsets = [frame - 1 - self.process.facts.base for frame in request.frames]
        if request.name == "signalled":
            offsets = [offset + (not index) for index, offset in enumerate(offsets[_HANDLER_FRAMES:])]
        name = _LINKED if request.name.startswith(_LINKED) else request.name
        return HostCall(name, *self._lines.innermost(offsets))

    def _answer(self, request: RuntimeRequest) -> int:
        call = self._call(request)
        if request.process != self.process.id:
            if request.name in (*self._accesses, "__cudaUnregisterFatBinary"):
                return 0
            self.device.lack(call, f"{call.name} in a forked process")
        if request.name in self._accesses:
            return self._accesses[request.name](HostCall("", call.file, call.line), request.words)
        self._watch.enter()
        result = self._perform(replace(call, name=self._streams.enter(call.name)), request)
        self._streams.leave()
        return result

    def _perform(self, call: HostCall, request: RuntimeRequest) -> int:
        if call.name not in self._functions:
            self.device.lack(call)
        try:
            return self._functions[call.name](call, request.words)
        except CallFailed as failure:
            code = int(getattr(runtime.cudaError_t, failure.error))
            if not isinstance(failure, NotReady):
                self._last_errors[request.thread] = code
            return code
        except BadAddress as bad:
            self._crashes.crash_in(call, bad.address)
            return 0

    @implements("cudaPeekAtLastError")
    def peek(self, call: HostCall) -> int:
        return self._last_errors.get(self.process.thread, 0)

    @implements("cudaGetLastError")
    def last_error(self, call: HostCall) -> int:
        return self._last_errors.pop(self.process.thread, 0)

    @implements("cudaGetErrorName", "cudaGetErrorString")
    def error_text(self, call: HostCall, code: Int) -> int:
        """NVIDIA's own library knows these without a driver."""
        _, text = getattr(runtime, call.name)(code)
        if text not in self._texts:
            self._texts[text] = self.process.keep(text + b"\0")
        return self._texts[text]

    @implements("cudaDeviceReset")
    def reset(self, call: HostCall) -> None:
        self._streams.flush()
        self.device.reset(call)
        self._symbols.managed()

    @implements("__cudaUnregisterFatBinary")
    def leave(self, call: HostCall) -> None:
        """The program is about to exit."""
        if self._streams.printed:
            words = "What a kernel printed is lost, as on a GPU: call cudaDeviceSynchronize() before the end."
            self.device.note(HostCall(""), words)
