"""Every place at which Numba would reach a GPU, and what takes its place."""

from functools import partial
from types import SimpleNamespace
from typing import Any

from numba.cuda import debuginfo, dispatcher, lowering
from numba.cuda.core.inline_closurecall import InlineWorker
from numba.cuda.cudadrv import devicearray
from numba.cuda.cudadrv import driver as numba_driver
from numba.cuda.memory_management import nrt

from .. import card
from ..device import Device
from . import arrays, kernel_lines, kernels, launches, older_numba
from .access import DeviceAccess
from .driver import CONTEXT, Driver
from .streams import SPELLING

_CARD = SimpleNamespace(
    device_id=0,
    name=card.NAME,
    compute_capability=card.CAPABILITY,
    uuid="00000000-0000-0000-0000-000000000000",
    context=SimpleNamespace(handle=CONTEXT, _handle=CONTEXT),
    set_current=lambda: None,
)


def install(device: Device) -> None:
    device.spelling = SPELLING
    access = DeviceAccess(device)
    _replace_driver(access)
    _observe_pinning(access)
    _replace_kernels(access)
    _replace_kernel_allocator()


def _replace_driver(access: DeviceAccess) -> None:
    vars(numba_driver.driver).update(is_initialized=True, initialization_error=None)
    numba_driver._logger = numba_driver.make_logger()
    numba_driver.Driver._cuda_python_wrap_fn = Driver(access).function
    numba_driver.ExperimentalDevice = lambda number: _CARD
    numba_driver.device_pointer = arrays.pointer
    numba_driver.load_module_image = lambda *args: access.lack("a module that is loaded by hand")
    devicearray._to_strided_memory_view = partial(arrays.argument, access)
    devicearray._assign_kernel = lambda ndim: arrays.Assignment(access)


def _observe_pinning(access: DeviceAccess) -> None:
    """The driver is told only the address of what is pinned, and not the array."""
    pin = numba_driver.Context.mempin

    def mempin(context: Any, owner: object, pointer: int, size: int, mapped: bool = False) -> Any:
        memory = pin(context, owner, pointer, size, mapped)
        access.pinned(owner, pointer)
        return memory

    numba_driver.Context.mempin = mempin


def _replace_kernels(access: DeviceAccess) -> None:
    dispatcher.compile_cuda = kernel_lines.compile_with_lines
    debuginfo.CUDADIBuilder._var_type = kernel_lines.any_type
    InlineWorker.inline_ir = kernel_lines.inline_ir
    lowering.get_func_def_lineno = kernel_lines.def_line
    lowering.BaseLower._adjust_line_if_prologue = kernel_lines.line_of
    dispatcher._Kernel.bind = lambda kernel: kernels.bind(access, kernel)
    if hasattr(dispatcher, "LaunchConfig"):
        dispatcher.LaunchConfig = partial(launches.configure, access)
        dispatcher.launch = partial(launches.launch, access)
    else:
        older_numba.install(access)
    # What is compiled for the model must not reach a later run on a GPU, nor the other way round.
    dispatcher.CUDADispatcher.enable_caching = lambda dispatcher: None


def _replace_kernel_allocator() -> None:
    """The model refuses a kernel that allocates, so there is nothing to link in and nothing to count."""
    dispatcher._Kernel.maybe_link_nrt = lambda *args: None
    nrt.rtsys.memsys_enable_stats = nrt.rtsys.memsys_disable_stats = lambda stream=None: None
    nrt.rtsys.get_allocation_stats = lambda stream=None: nrt._nrt_mstats(0, 0, 0, 0)
