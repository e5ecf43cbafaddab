"""From the several forms in which Numba passes a stream to the modelled device's."""

import os
from ctypes import c_void_p
from typing import Any

from ....core.trace.journal import HostCall
from ..device import Device
from ..device_streams import PER_THREAD
from ..ordering.clocks import Stream
from ..ordering.findings import CallNames

SPELLING = CallNames("cuda.synchronize()", "synchronize()", "event.wait(stream)")


def stream_of(device: Device, call: HostCall, stream: Any) -> Stream:
    """`stream` is a handle, an object that has one, or None for the default stream."""
    given = getattr(stream, "handle", stream)
    handle = int((given.value if isinstance(given, c_void_p) else given) or 0)
    if not handle and os.environ.get("CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM", "0") != "0":
        handle = PER_THREAD
    return device.stream(call, handle)
