"""`reduction-lab doctor`: try each part for real, and say how to fix what is missing."""

import argparse
import platform
import sys
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from importlib import metadata
from pathlib import Path
from typing import Literal

import numpy as np
from rich.table import Table

from .. import explore
from ..backends import gpu
from ..compiler import cache
from ..compiler.numba.built_in import compiler_version
from ..compiler.numba.recipe import Recipe
from ..compiler.numba.to_ptx import compile_recipe
from ..compiler.nvrtc import compile_cuda
from ..core import worker
from ..core.errors import CompileError, LabError
from ..core.ptx.kernel import SOURCE_NAMES
from ..core.trace.journal import Journal
from ..own.programs.cpp.toolchain import MissingToolError, find_nvcc
from ..own.programs.parent_process import run_program
from ..own.programs.program import HostProgram, Wishes
from .options import add_json
from .output import print_json, say, show, styled

Status = Literal["ok", "absent", "broken"]
"""The app works without what is `absent`. What is `broken` is there, and fails."""

_STYLES = {"ok": "green", "absent": "yellow", "broken": "bold red"}
_REINSTALL = "Install Reduction Lab again, in a new virtual environment."
_NUMBA_TRIAL = "from numba import cuda\n\n@cuda.jit\ndef trial(out):\n    out[cuda.threadIdx.x] = 1\n"
_CUDA_TRIAL = "#include <cuda/std/cstdint>\n__global__ void trial(cuda::std::int32_t* out) { *out = 1; }\n"
_PROGRAM_TRIAL = """
__managed__ int out;
__global__ void trial() { out = 1; }
int main() { trial<<<1, 1>>>(); return cudaDeviceSynchronize() || out != 1; }
"""


@dataclass(frozen=True)
class PartStatus:
    name: str
    status: Status
    found: str
    fix: str = ""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json(parser)


def main(args: argparse.Namespace) -> int:
    """The exit status is 1 if anything is broken. Having no GPU does not count as broken."""
    device = gpu.find_device()
    checks = [_python(), *_gpu(device), _model(), _numba(), _nvrtc(), _nvcc(), _cache(), _peers()]
    broken = [check.name for check in checks if check.status == "broken"]
    if args.json:
        print_json(
            {
                "ok": not broken,
                "backend": "gpu" if isinstance(device, gpu.Device) else "model",
                "gpu": asdict(device) if isinstance(device, gpu.Device) else None,
                "checks": [asdict(check) for check in checks],
            }
        )
    else:
        _print(checks)
        where = f"the {device.name}" if isinstance(device, gpu.Device) else "the CPU model"
        say(
            f"\nThese need fixing: {', '.join(broken)}."
            if broken
            else f"\nReady. Kernels will run on {where}."
        )
    return 1 if broken else 0


def _print(checks: list[PartStatus]) -> None:
    grid = Table.grid(padding=(0, 2))
    for overflow in ("ignore", "ignore", "fold"):
        grid.add_column(overflow=overflow, no_wrap=overflow == "ignore")  # type: ignore[arg-type]
    for check in checks:
        grid.add_row(
            styled(check.name, "bold"), styled(check.status, _STYLES[check.status]), styled(check.found)
        )
        if check.fix:
            grid.add_row("", styled("fix", "dim"), styled(check.fix))
    show(grid)


def _version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return ""


def _tried(name: str, trial: Callable[[], str], fix: str) -> PartStatus:
    try:
        return PartStatus(name, "ok", trial())
    except LabError as error:
        return PartStatus(name, "broken", str(error).strip().partition("\n")[0], fix)


def _python() -> PartStatus:
    system = f"{platform.system()} {platform.machine()}"
    return PartStatus("Python", "ok", f"{platform.python_version()} on {system}, with NumPy {np.__version__}")


def _sum(backend: str) -> str:
    report = explore.run("sequential", 64, 64, "float64", data="arange", backend=backend)
    outcome = report.trace.gpu
    if outcome and outcome.error:
        raise LabError(f"A test kernel failed: {outcome.error}")
    if not report.correct:
        raise LabError(f"The sum of 0 to 63 came out as {report.result}, not {report.expected}.")
    if outcome and (not outcome.agreement or outcome.agreement.differing):
        raise LabError("The values recorded on the GPU are not those of the CPU model.")
    return f"summed 0 to 63 and got {report.result:g}"


def _gpu(device: gpu.Device | gpu.Absent) -> list[PartStatus]:
    if isinstance(device, gpu.Absent):
        return [
            PartStatus(
                "GPU", "absent", f"{device.reason} Kernels will run on the CPU model instead.", device.fix
            )
        ]
    card = "{}, compute capability {}.{}".format(device.name, *device.capability)
    return [
        PartStatus("Driver", "ok", "supports CUDA {}.{}".format(*device.driver)),
        _tried(
            "GPU",
            lambda: f"{card}, {device.memory / 1e9:.0f} GB: {_sum('gpu')}",
            "Update the NVIDIA driver and restart the machine. Until then, choose --backend model.",
        ),
    ]


def _model() -> PartStatus:
    return _tried("CPU model", lambda: _sum("model"), _REINSTALL)


def _compiler(name: str, package: str, trial: Callable[[], str]) -> PartStatus:
    install = f'"{sys.executable}" -m pip install "numba-cuda[cu13]>=0.30.4,<0.31" "numpy<2.5"'
    if _version(package):
        return _tried(name, trial, f"Run: {install}")
    loss = "Built-in kernels and lessons work; checking your own kernel does not."
    if sys.platform in ("linux", "win32"):
        return PartStatus(name, "absent", f"{package} is not installed. {loss}", f"Run: {install}")
    elsewhere = "Check your own kernels on Linux or Windows, or in an online notebook. No GPU is needed."
    return PartStatus(name, "absent", f"NVIDIA makes it for Linux and Windows only. {loss}", elsewhere)


def _numba() -> PartStatus:
    def trial() -> str:
        if np.lib.NumpyVersion(np.__version__) >= "2.5.0.dev0":
            raise CompileError(f"numba-cuda compiles nothing under NumPy {np.__version__}.")
        worker.COMPILER.call(compile_recipe, Recipe.of(_NUMBA_TRIAL, "trial", ("int32[::1]",), None))
        return f"numba-cuda {compiler_version()} compiled a kernel"

    return _compiler("Numba compiler", "numba-cuda", trial)


def _nvrtc() -> PartStatus:
    def trial() -> str:
        output = worker.COMPILER.call(compile_cuda, {SOURCE_NAMES["cuda"]: _CUDA_TRIAL}, "trial", "", 75)
        if not output.ptx:
            raise CompileError(output.log)
        version = _version("nvidia-cuda-nvrtc") or _version("nvidia-cuda-nvrtc-cu12") or "of the toolkit"
        return f"NVRTC {version} compiled a kernel"

    return _compiler("C++ compiler", "cuda-bindings", trial)


def _nvcc() -> PartStatus:
    name = "C++ programs"
    try:
        _, version = find_nvcc()
    except MissingToolError as missing:
        return PartStatus(name, "absent", f"{missing.what} Only exec of a .cu file is affected.", missing.fix)

    def trial() -> str:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "trial.cu")
            source.write_text(_PROGRAM_TRIAL)
            report = run_program(HostProgram("cpp", str(source)), Wishes(), Journal(Path(folder, "journal")))
        if report.exit_status or not report.launch_count:
            raise LabError(" ".join(next(iter(report.stops), report.headline).split())[:300])
        return f"nvcc {version} built a program, and it ran"

    fix = "Install the same release of nvidia-cuda-nvcc (such as 13.0) as `pip list` shows for nvidia-nvvm."
    return _tried(name, trial, fix)


def _cache() -> PartStatus:
    folder = cache.directory()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        found = f"{folder} cannot be written ({error.strerror}), so kernels are compiled after every restart."
        return PartStatus("Kernel cache", "absent", found, "Set REDUCTION_LAB_CACHE to a folder of your own.")
    return PartStatus("Kernel cache", "ok", str(folder))


def _peers() -> PartStatus:
    names = ("cupy-cuda13x", "cupy-cuda12x", "cupy", "torch")
    if found := [f"{name} {version}" for name in names if (version := _version(name))]:
        return PartStatus("Speed peers", "ok", ", ".join(found))
    return PartStatus(
        "Speed peers",
        "absent",
        "Neither CuPy nor PyTorch is installed. Only the benchmark uses them, for comparison.",
        "With a GPU, run: pip install cupy-cuda13x (for a CUDA 12 driver, cupy-cuda12x)",
    )
