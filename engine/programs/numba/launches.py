"""A launch, from the words in which Numba hands it to the driver."""

import os
import struct
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from cuda.core import LaunchConfig
from cuda.core._utils.cuda_utils import DRIVER_CU_RESULT_EXPLANATIONS, CUDAError

from ...core.geometry import Geometry
from ..calls import CallFailed
from ..device import View
from .access import Access, driver_code
from .host_lines import origin
from .kernels import Function
from .memory import Pointer


def configure(access: Access, is_cooperative: bool, **sizes: Any) -> Geometry:
    try:
        config = LaunchConfig(**sizes)
    except ValueError as error:
        with suppress(CallFailed), access.held() as device:
            device.fail(origin().call, "cudaErrorInvalidValue", f"{error}.")
        raise
    return Geometry(config.grid, config.block, config.shmem_size)


def launch(access: Access, stream: Any, geometry: Geometry, function: Function, *values: Any) -> None:
    call = replace(origin().call, name=function.loaded.kernel.name)
    parameters, arrays = list(map(_packed, values)), dict(_arrays(function.compiled, values))
    try:
        with access.held() as device:
            printed = device.launch(call, function.loaded, geometry, parameters, arrays)
    except CallFailed as failure:
        code = driver_code(failure)
        raise CUDAError(f"{code.name}: {DRIVER_CU_RESULT_EXPLANATIONS.get(code)}") from None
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
