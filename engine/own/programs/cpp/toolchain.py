"""Finds nvcc and the system's tools, and runs them."""

import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from ....core.errors import CompileError

_INSTALL_NVCC = f'"{sys.executable}" -m pip install "nvidia-cuda-nvcc==13.*" "nvidia-cuda-profiler-api==13.*"'
_INSTALL_TOOLS = "Install the system's C++ compiler: on Debian and Ubuntu, apt install g++"
_TOOLS = ("g++", "nm", "c++filt", "addr2line")


class MissingToolError(CompileError):
    def __init__(self, what: str, fix: str) -> None:
        super().__init__(f"{what} {fix}")
        self.what, self.fix = what, fix


def run_tool(*words: str | Path) -> subprocess.CompletedProcess[bytes]:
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
    if not (bindings := metadata.version("cuda-bindings")).startswith("13."):  # they lay out CUDA's structs
        raise MissingToolError(
            f"Whole CUDA C++ programs need the packages of CUDA 13, and cuda-bindings is {bindings} here.",
            "Install Reduction Lab with the extra `programs` in a new virtual environment.",
        )
    nvcc = find_nvidia_binary_utility("nvcc") or shutil.which("nvcc")
    version = nvcc and re.search(rb"V(13\.[\d.]+)", run_tool(nvcc, "--version").stdout)
    if not nvcc or not version:
        what = "Whole CUDA C++ programs need nvcc 13, which the extra `programs` brings."
        raise MissingToolError(what, f"Run: {_INSTALL_NVCC}")
    if absent := next((tool for tool in _TOOLS if not shutil.which(tool)), None):
        raise MissingToolError(
            f"Whole CUDA C++ programs need {absent}, which is not on PATH.", _INSTALL_TOOLS
        )
    return nvcc, version[1].decode()
