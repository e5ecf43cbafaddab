"""Every place at which Numba would reach a GPU, and what takes its place."""

from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

from numba.cuda import dispatcher
from numba.cuda.cudadrv import devicearray
from numba.cuda.cudadrv import driver as numba_driver

from .. import card
from ..device import Device
from . import kernels, launches
from .access import Access
from .driver import CONTEXT, Driver
from .host_lines import origin
from .memory import Pointer

_CARD = SimpleNamespace(
    device_id=0,
    name=card.NAME,
    compute_capability=card.CAPABILITY,
    uuid="00000000-0000-0000-0000-000000000000",
    context=SimpleNamespace(handle=CONTEXT),
    set_current=lambda: None,
)


def install(device: Device) -> None:
    access = Access(device)
    vars(numba_driver.driver).update(is_initialized=True, initialization_error=None)
    numba_driver._logger = numba_driver.make_logger()
    numba_driver.Driver._cuda_python_wrap_fn = Driver(access).function
    numba_driver.ExperimentalDevice = lambda number: _CARD
    numba_driver.device_pointer = partial(_pointer, numba_driver.device_pointer)
    devicearray._to_strided_memory_view = partial(_argument, access)
    dispatcher.compile_cuda = kernels.compile_with_lines
    dispatcher._Kernel.bind = lambda kernel: kernels.bind(access, kernel)
    dispatcher.LaunchConfig = partial(launches.configure, access)
    dispatcher.launch = partial(launches.launch, access)
    # What is compiled for the model must not reach a later run on a GPU, nor the other way round.
    dispatcher.CUDADispatcher.enable_caching = lambda dispatcher: None


def _pointer(plain: Any, memory: Any) -> int:
    return Pointer.to(memory) if devicearray.is_cuda_ndarray(memory) else plain(memory)


@dataclass(frozen=True)
class _Argument:
    """A device array, as a launch reads it. It lives for as long as this does."""

    array: Any
    ptr: Pointer

    def __getattr__(self, name: str) -> Any:
        return getattr(self.array._strided_memory_view_shim, name)


def _argument(access: Access, value: Any, stream: Any = 0, copy: bool = True) -> tuple[_Argument, bool]:
    """The kernel's argument on the device, and whether it had to be copied there."""
    array, copied = devicearray.auto_device(value, copy=copy)
    pointer = Pointer.to(array)
    if hasattr(value, "__dlpack__") and not (copied or devicearray.is_cuda_ndarray(value)):
        with access.held() as device:
            device.lack(origin().call, f"a GPU array of {type(value).__module__.partition('.')[0]}")
    return _Argument(array, pointer), copied
