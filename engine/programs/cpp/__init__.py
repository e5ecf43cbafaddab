"""CUDA C++ programs. nvcc builds one with a stand-in for the runtime, whose calls are answered here."""

import tempfile
from pathlib import Path

from ..device import Device
from ..program import Program
from .build import build


def run(program: Program, device: Device) -> int:
    with tempfile.TemporaryDirectory(prefix="reduction-lab-") as folder:
        built = build(program, Path(folder))
        from .runtime import Runtime  # it needs NVIDIA's packages, which a machine that cannot build may lack

        return Runtime(built, device, (str(Path(program.name).with_suffix("")), *program.arguments)).run()
