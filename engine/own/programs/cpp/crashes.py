"""What a signal, or an address at which the program has no memory, says about its host code."""

import signal
from dataclasses import dataclass

import psutil

from ....analysis.words import capitalised
from ....core.trace.journal import HostCall
from .allocations import is_device_address
from .api import Part
from .shared_pages import SharedPages

_NO_ADDRESS = 0x80
"""SI_KERNEL: x86 does not say which address it refused, if that is too high for any page."""
_REGISTERS = "40x16Q"
"""In its `ucontext_t`."""
_NULL = range(1 << 16)
_CRASHES: dict[int, str] = {
    signal.SIGSEGV: "a segmentation fault",
    signal.SIGBUS: "a bus error",
    signal.SIGFPE: "an arithmetic fault, such as a whole number divided by zero",
    signal.SIGILL: "an illegal instruction",
}
_COPY_FIRST = "Copy the values with cudaMemcpy, or allocate them with cudaMallocManaged."


@dataclass(eq=False)
class Crashes(Part):
    pages: SharedPages

    def signalled(self, call: HostCall, number: int, code: int, address: int, context: int) -> None:
        """Records the crash that a signal stands for."""
        call, why, advice = HostCall("", call.file, call.line), "", ""
        if number == signal.SIGSEGV and code == _NO_ADDRESS:
            if any(map(is_device_address, self.process.unpack(context, _REGISTERS))):
                why = "It holds a pointer to device memory, which the host cannot read or write."
                advice = _COPY_FIRST
        elif number == signal.SIGSEGV and code > 0:
            why, advice = self._cause(address)
        what = f"{capitalised(call.place(call.file))} crashes with {_CRASHES[number]}. {why}"
        self.device.fault(call, what.strip(), advice, "The host code crashes")

    def crash_in(self, call: HostCall, address: int) -> None:
        """The runtime was handed an address at which NVIDIA's would crash too."""
        why, advice = self._cause(address)
        why = why or "It reaches host memory that the program does not have."
        what = f"{call.name} crashes on {call.place(call.file)}. {why}"
        self.device.fault(call, what, advice or "Check its pointers and sizes.", f"{call.name} crashes")
        self.process.invoke(self.process.facts.abort_with, signal.SIGSEGV)

    def _cause(self, address: int) -> tuple[str, str]:
        """A sentence and advice, as far as the address tells."""
        if is_device_address(address):
            return "It reads or writes device memory, which the host cannot do.", _COPY_FIRST
        if address in self.pages:
            return "It uses pinned or managed memory that is freed, or goes outside its bounds.", ""
        if address in _NULL:
            return "It uses a null pointer.", ""
        maps = psutil.Process(self.process.id).memory_maps(grouped=False)
        above = (each.path for each in maps if int(each.addr.partition("-")[2], 16) > address)
        if next(above, "") == "[stack]":
            return "The stack seems to be full.", "Allocate a large array with new, malloc or std::vector."
        return "", ""
