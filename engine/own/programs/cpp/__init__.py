"""CUDA C++ programs. nvcc builds one with a stand-in for the runtime, whose calls are answered here."""

import signal
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from ....core.trace.journal import HostCall
from ..program import HostProgram

if TYPE_CHECKING:  # the command reads nvcc's flags from this package, and needs no model for that
    from ..device import Device
    from .build import Built


def run(program: HostProgram, device: "Device") -> int:
    from .build import build

    try:
        with tempfile.TemporaryDirectory(dir=device.scratch) as folder:
            built = build(program, Path(folder))
            return run_built(built, device, (str(Path(program.name).with_suffix("")), *program.arguments))
    except KeyboardInterrupt:
        return -signal.SIGINT


def run_built(built: "Built", device: "Device", arguments: tuple[str, ...]) -> int:
    from .runtime import Runtime  # it imports NVIDIA's packages, which the build has now found

    for words in built.notes:
        device.note(HostCall(""), words)
    return Runtime(built, device, arguments).run()
