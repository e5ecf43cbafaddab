"""CUDA C++ programs. nvcc builds one with a stand-in for the runtime, whose calls are answered here."""

import signal
import tempfile
from pathlib import Path

from ..device import Device
from ..program import HostProgram
from .build import build


def run(program: HostProgram, device: Device) -> int:
    arguments = str(Path(program.name).with_suffix("")), *program.arguments
    try:
        with tempfile.TemporaryDirectory(prefix="reduction-lab-") as folder:
            built = build(program, Path(folder))
            from .runtime import Runtime  # it imports NVIDIA's packages, which `build` has now found

            return Runtime(built, device, arguments).run()
    except KeyboardInterrupt:
        return -signal.SIGINT
