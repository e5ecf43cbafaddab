"""A launch, from the words in which Numba hands it to the driver."""

import os
import struct
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from ....backends.model.persistent.heap import View
from ....core.geometry import Geometry
from .. import card
from .access import DeviceAccess
from .from_cuda_core import LaunchConfig
from .host_lines import origin
from .kernels import KernelFunction
from .memory import Pointer
from .streams import stream_of

_ADVICE = "Each size must be a Python int, and at least 1. Round the number of blocks up, not down."


def configure(access: DeviceAccess, is_cooperative: bool, **sizes: Any) -> Geometry:
    try:
        config = LaunchConfig(**sizes)
    except ValueError as error:
        with access.held() as device:
            call = origin().call
            device.fault(call, f"Numba refuses the launch on {call.place(call.file)}: {error}.", _ADVICE)
        raise
    return Geometry(config.grid, config.block, config.shmem_size)


def launch(
    access: DeviceAccess, stream: Any, geometry: Geometry, function: KernelFunction, *values: Any
) -> None:
    call = replace(origin().call, name=function.code.name)
    parameters, arrays = list(map(_packed, values)), dict(_arrays(function.compiled, values))
    with access.held() as device:
        if function.maxthreads < geometry.threads <= card.THREADS:
            why = (
                f"Its blocks have {geometry.threads} threads; its launch_bounds allow {function.maxthreads}."
            )
            device.fail(call, "cudaErrorInvalidValue", why)
        # Counting registers takes a moment, and a small block always has enough.
        may_be_short = card.register_shortage(card.MOST_REGISTERS_PER_THREAD, geometry.threads)
        registers = function.registers if may_be_short and geometry.threads <= card.THREADS else None
        if registers and (shortage := card.register_shortage(registers, geometry.threads)):
            device.fail(call, *shortage, "Use fewer threads per block, or pass max_registers to cuda.jit.")
        if function.compiled.cooperative:
            each = card.resident_blocks(geometry.threads, function.shared + geometry.shared_bytes)
            device.note_crowding(call, geometry.blocks, each)
        printed = device.launch(
            call, function.loaded, geometry, parameters, arrays, stream_of(device, call, stream)
        )
    if printed:
        sys.stdout.flush()
        with os.fdopen(1, "wb", closefd=False) as output:  # as on a GPU, whatever sys.stdout is by now
            output.write(printed)


def _packed(value: Any) -> bytes:
    """Numba passes truth values, addresses and an array's sizes bare, and all else as ctypes."""
    if isinstance(value, bool | np.bool_):
        return struct.pack("?", value)
    return struct.pack("q", value) if isinstance(value, int | np.integer) else bytes(value)


def _arrays(compiled: Any, values: Sequence[Any]) -> Iterator[tuple[str, View]]:
    """By the kernel's names for them. An argument takes several values, and a tuple may hold arrays."""
    left = iter(values)
    for name, kind in zip(compiled.fndesc.args, compiled.argument_types, strict=True):
        count = len(compiled.target_context.get_arg_packer([kind]).argument_types)
        views = [value.view for value in islice(left, count) if isinstance(value, Pointer)]
        for index, view in enumerate(views):
            yield f"{name}[{index}]" if len(views) > 1 else name, view
