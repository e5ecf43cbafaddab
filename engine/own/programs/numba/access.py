"""Access to the modelled device: one thread at a time, and no way on past what it lacks."""

import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from cuda.bindings.driver import CUresult
from cuda.bindings.runtime import cudaError_t
from numba.cuda.cudadrv.driver import CudaAPIError

from ....core.trace.journal import HostCall
from ..calls import CallFailed, Unfinished
from ..device import Device
from ..full_disk import end_now
from .from_cuda_core import DRIVER_CU_RESULT_EXPLANATIONS, CUDAError
from .host_lines import origin
from .memory import mapped
from .own_memory import OwnMemory
from .whole_pages import WholePages


class DeviceAccess:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.released: deque[int] = deque()
        """Addresses to free. The garbage collector may release an array in the middle of another call."""
        self._lock, self._depth = threading.RLock(), 0
        self._watch = OwnMemory(device, self._lock).watch
        self._whole_pages = WholePages() if OwnMemory.can_protect else None
        if self._whole_pages:
            self._whole_pages.start()

    @contextmanager
    def held(self, function: str = "") -> Iterator[Device]:
        """A failure becomes the error of the driver's `function`, or else that of a launch."""
        with self._lock, self._unwatched():
            try:
                yield self.device
            except CallFailed as failure:
                raise _as_on_a_gpu(failure, function) from None
            except Unfinished:
                # A test fails, and the others still run. A script could catch it and print a false result.
                if f"{__package__}.pytest_plugin" in sys.modules:
                    raise
                end_now()

    @contextmanager
    def _unwatched(self) -> Iterator[None]:
        """The model shares this process with the host, so no page is protected while it works."""
        self._depth += 1
        try:
            if self._depth == 1:
                if self._whole_pages:
                    self._whole_pages.stop()
                self._watch.enter()
                self._watch.open()
                self._free_released()
            yield
        finally:
            if self._depth == 1:
                self._free_released()
                self._watch.leave()
                if self._whole_pages:
                    self._whole_pages.start()
            self._depth -= 1

    def _free_released(self) -> None:
        while self.released:
            if self.device.find(address := self.released.popleft()):
                with suppress(CallFailed):  # after a kernel has crashed
                    self.device.free(HostCall(""), address)

    def pinned(self, array: object, address: int) -> None:
        """The program has just pinned this array of its own."""
        with self.held() as device:
            if self._whole_pages and (allocation := device.find(mapped(address))):
                allocation.owns_its_pages = self._whole_pages.holds(array)

    def unregister(self, address: int) -> None:
        """This waits for the device. The program may free the memory next, so it is not put off."""
        with self.held() as device, suppress(CallFailed):
            self.released.append(address)
            if self._depth == 1:
                device.synchronize()

    def lack(self, what: str) -> NoReturn:
        with self.held() as device:
            device.lack(origin().call, what)


def _as_on_a_gpu(failure: CallFailed, function: str) -> Exception:
    code = CUresult(getattr(cudaError_t, failure.error).value)  # the driver and the runtime number them alike
    if function:
        return CudaAPIError(code, f"Call to {function} results in {code.name}")
    return CUDAError(f"{code.name}: {DRIVER_CU_RESULT_EXPLANATIONS.get(code)}")
