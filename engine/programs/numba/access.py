"""Access to the modelled device: one thread at a time, and no way on past what it lacks."""

import os
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from cuda.bindings.driver import CUresult
from cuda.bindings.runtime import cudaError_t

from ..calls import Call, CallFailed, Unfinished
from ..device import Device


class Access:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.released: deque[int] = deque()
        """Addresses to free. The garbage collector may release an array in the middle of another call."""
        self._lock = threading.RLock()

    @contextmanager
    def held(self) -> Iterator[Device]:
        with self._lock:
            try:
                while self.released:
                    if self.device.find(address := self.released.popleft()):
                        self.device.free(Call(""), address)
                yield self.device
            except Unfinished:
                # A test fails, and the others still run. A script could catch it and print a false result.
                if "PYTEST_CURRENT_TEST" in os.environ:
                    raise
                _end_now()


def _end_now() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(2)


def driver_code(failure: CallFailed) -> CUresult:
    """The driver numbers its errors as the runtime does."""
    return CUresult(cudaError_t[failure.error].value)
