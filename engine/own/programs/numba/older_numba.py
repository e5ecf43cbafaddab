"""What differs under numba-cuda 0.22, which Colab has. Above all, it launches through the driver."""

from functools import partial
from typing import Any

from numba.cuda import dispatcher, lowering, types
from numba.cuda.args import wrap_arg
from numba.cuda.cudadrv import driver

from ....core.geometry import Geometry
from . import arrays, kernel_lines, launches
from .access import DeviceAccess
from .kernels import Handle
from .memory import Pointer

_DATA = 4
"""An array is passed as meminfo, parent, item count, item size, data, then its shape and strides."""

_prepare_args = dispatcher._Kernel._prepare_args


def install(access: DeviceAccess) -> None:
    dispatcher._Kernel._prepare_args = lambda *arguments: _keeping_arrays(access, *arguments)
    driver.launch_kernel = partial(_launch_kernel, access)
    lowering.BaseLower._compute_def_location = _def_location


def _def_location(lower: Any) -> Any:
    return lower.func_ir.loc.with_lineno(kernel_lines.def_line(lower.func_ir.func_id.func))


def _keeping_arrays(
    access: DeviceAccess,
    kernel: Any,
    kind: Any,
    value: Any,
    stream: Any,
    copies_back: list[Any],
    values: list[Any],
) -> None:
    """Numba turns an array's address into a plain number. It gets a `Pointer`, which knows the array."""
    if kernel.extensions or not isinstance(kind, types.Array):
        _prepare_args(kernel, kind, value, stream, copies_back, values)
        return
    if hasattr(value, "__cuda_array_interface__"):
        arrays.argument(access, value)  # refuses another library's array
    array, first = wrap_arg(value).to_device(copies_back, stream), len(values)
    _prepare_args(kernel, kind, array, stream, copies_back, values)
    values[first + _DATA] = Pointer.to(array)


def _launch_kernel(access: DeviceAccess, handle: Handle, *words: Any, cooperative: bool) -> None:
    *sizes, shared_bytes, stream, values = words
    geometry = Geometry(tuple(sizes[:3]), tuple(sizes[3:]), shared_bytes)
    launches.launch(access, stream, geometry, handle.function, *values)
