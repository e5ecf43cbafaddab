"""From a .cu file to a program that is linked with the stand-in, and its PTX. NVIDIA's nvcc does the work."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from ....core.errors import CompileError
from .. import card
from ..program import HostProgram
from .module import Module
from .sources import own_files

_INSTALL_NVCC = f'"{sys.executable}" -m pip install "nvidia-cuda-nvcc==13.*" "nvidia-cuda-profiler-api==13.*"'
_INSTALL_TOOLS = "Install the system's C++ compiler: on Debian and Ubuntu, apt install g++"
_TOOLS = ("g++", "nm", "c++filt", "addr2line")
_STAND_IN = Path(__file__).with_name("stand_in.cpp")
_COMPILE = (
    "--compile --keep --resource-usage --generate-line-info --compiler-options=-g1,-fPIE "
    "--extended-lambda --expt-relaxed-constexpr"
).split()
_LINK = "--cudart=none --no-device-link --compiler-options=-fPIE,-pie,-pthread".split()
_CUDA_CALL = re.compile(r"^((?:__cuda|cu[a-z]*[A-Z]|nccl|nvrtc|nvml)\w+) U", re.M)
_USAGE = re.compile(r"Compiling entry function '(\S+)'.*?Used (\d+) registers([^\n]*)", re.S)
_USAGE_LINE = re.compile(r"^(ptxas info|\s+\d+ bytes stack frame).*\n", re.M)


class MissingToolError(CompileError):
    def __init__(self, what: str, fix: str) -> None:
        super().__init__(f"{what} {fix}")
        self.what, self.fix = what, fix


@dataclass(frozen=True)
class Usage:
    """What NVIDIA's assembler says that a kernel takes."""

    registers: int
    shared_bytes: int


@dataclass(frozen=True)
class Built:
    executable: Path
    module: Module
    usage: dict[str, Usage]
    """Each kernel's registers and shared memory, by its name in the PTX."""
    own_files: dict[Path, str]


def _tool(*words: str | Path) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def find_nvcc() -> tuple[str, str]:
    """Its path and version: the wheel's if there is one, or else a toolkit's."""
    if sys.platform != "linux":
        raise MissingToolError("Whole CUDA C++ programs run on Linux only.", "On Windows, use WSL.")
    try:
        from cuda.pathfinder import find_nvidia_binary_utility
    except ImportError:
        raise MissingToolError(
            "NVIDIA's packages are not installed.", "Install Reduction Lab again."
        ) from None
    nvcc = find_nvidia_binary_utility("nvcc") or shutil.which("nvcc")
    version = nvcc and re.search(rb"V(13\.[\d.]+)", _tool(nvcc, "--version").stdout)
    if not nvcc or not version:
        what = "Whole CUDA C++ programs need nvcc 13, which the extra `programs` brings."
        raise MissingToolError(what, f"Run: {_INSTALL_NVCC}")
    if absent := next((tool for tool in _TOOLS if not shutil.which(tool)), None):
        raise MissingToolError(
            f"Whole CUDA C++ programs need {absent}, which is not on PATH.", _INSTALL_TOOLS
        )
    return nvcc, version[1].decode()


def build(program: HostProgram, folder: Path) -> Built:
    nvcc, _ = find_nvcc()

    def compile_with(*words: str | Path) -> str:
        target = "-arch=sm_{}{}".format(*card.CAPABILITY)
        done = _tool(nvcc, target, "--disable-warnings", "--allow-unsupported-compiler", *words)
        log = os.fsdecode(done.stdout)
        if done.returncode:
            raise CompileError(f"{program.name} does not compile:\n{_USAGE_LINE.sub('', log).strip()}")
        return log

    compiled, stand_in, executable = folder / "program.o", folder / "stand_in.cpp", folder / "program"
    given = [*(f"-I{each}" for each in program.include), *(f"-D{each}" for each in program.defines)]
    log = compile_with(program.name, *_COMPILE, *given, "--keep-dir", folder, "-o", compiled)
    symbols = os.fsdecode(_tool("nm", "--portability", compiled).stdout)
    if not re.search("^main T", symbols, re.M):
        raise CompileError(f"{program.name} has no main(). For a kernel alone, use `reduction-lab check`.")
    calls = "".join(f"CALL({name})\n" for name in _CUDA_CALL.findall(symbols))
    stand_in.write_text(_STAND_IN.read_text() + calls)
    openmp = ["-lgomp"] if re.search(r"^omp_\w+ U", symbols, re.M) else []  # many take their timer from it
    compile_with(compiled, stand_in, *_LINK, *openmp, "-o", executable)
    usage = {
        entry: Usage(int(registers), sum(map(int, re.findall(r"(\d+) bytes smem", rest))))
        for entry, registers, rest in _USAGE.findall(log)
    }
    ptx, preprocessed = (next(folder.glob(pattern)).read_bytes() for pattern in ("*.ptx", "*.cpp4.ii"))
    return Built(executable, Module(os.fsdecode(ptx)), usage, own_files(preprocessed))
