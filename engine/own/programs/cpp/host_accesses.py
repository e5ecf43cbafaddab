"""The program's signals and system calls, as far as they tell of memory that queued work still uses."""

import signal
import struct
from dataclasses import dataclass

from ....backends.model.persistent.heap import View
from ....core.trace.journal import HostCall
from ..ordering.host_watch import HostWatch
from .api import Int, Part, implements
from .crashes import Crashes

_PASSAGE = struct.Struct("3Q")
_ASKING = 20
"""A question from the program takes about as long as this many single steps."""


@dataclass(eq=False)
class HostAccesses(Part):
    watch: HostWatch
    crashes: Crashes

    @implements("signalled")
    def signalled(
        self, call: HostCall, number: Int, code: Int, address: int, context: int, writes: Int, steps: int
    ) -> bool:
        """Returns whether the program may go on."""
        if number != signal.SIGSEGV or code <= 0 or address not in self.watch:
            self.crashes.signalled(call, number, code, address, context)
            return False
        if passage := self.watch.signalled(call, address, bool(writes), steps + _ASKING):
            content = _PASSAGE.pack(passage.addresses.start, passage.addresses.stop, passage.rights)
            self.process.write(self.process.facts.passages + writes * _PASSAGE.size, content)
        return True

    @implements("transferred")
    def transferred(self, call: HostCall, address: int, nbytes: int, writes: Int) -> None:
        """The program is about to read a file into these bytes, or to write them to one."""
        self.watch.handed_to_system(call, View.of_bytes(address, nbytes), bool(writes))
