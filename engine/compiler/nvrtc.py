"""CUDA C++ to PTX, by NVRTC. It needs no driver. Call it in a worker: a source can hang the compiler."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..core.errors import CompileError
from ..core.ptx.kernel import SOURCE_NAMES
from .paths import without_folders

NO_COMPILER = (
    "Checking your own kernel needs NVIDIA's compilers, which exist for Linux and Windows only. "
    'There, install them with: pip install "numba-cuda[cu13]"'
)
_PRELUDE = "prelude.cuh"


@dataclass(frozen=True)
class NvrtcOutput:
    log: str
    ptx: str = ""
    """Empty if the source did not compile."""
    entry: str = ""
    checking_ptx: str = ""
    checking_failed: bool = False
    older_card_ptx: str = ""
    """These two are as in `Kernel`."""


def compile_cuda(files: Mapping[str, str], kernel: str, prelude: str, capability: int) -> NvrtcOutput:
    """`files` are the source and its headers. `kernel` is an expression such as `sum<float, 256>`."""
    nvrtc, directories = _load()
    headers = {**files, _PRELUDE: prelude}
    source = headers.pop(SOURCE_NAMES["cuda"])
    newest = any(re.search(r"\b(concept|requires|consteval)\b", text) for text in files.values())
    options = [
        f"--gpu-architecture=compute_{capability}",
        "--generate-line-info",
        "--std=c++20" if newest else "--std=c++17",
        "--device-as-default-execution-space",
        "--disable-warnings",
        f"--pre-include={_PRELUDE}",
        *(f"--include-path={directory}" for directory in directories),
    ]
    name = SOURCE_NAMES["cuda"].encode()
    texts, names = ([each.encode() for each in group] for group in (headers.values(), headers))
    _, program = nvrtc.nvrtcCreateProgram(source.encode(), name, len(headers), texts, names)
    try:
        nvrtc.nvrtcAddNameExpression(program, kernel.encode())
        (status,) = nvrtc.nvrtcCompileProgram(program, len(options), [o.encode() for o in options])
        log = _text(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)
        if status != nvrtc.nvrtcResult.NVRTC_SUCCESS:
            return NvrtcOutput(log or status.name)
        _, entry = nvrtc.nvrtcGetLoweredName(program, kernel.encode())
        ptx = _text(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX)
        return NvrtcOutput(log, without_folders(ptx), entry.decode())
    finally:
        nvrtc.nvrtcDestroyProgram(program)


def _load() -> tuple[Any, list[str]]:
    try:
        from cuda.bindings import nvrtc
        from cuda.pathfinder import find_nvidia_header_directory

        nvrtc.nvrtcVersion()
    except (ImportError, RuntimeError, OSError) as error:
        raise CompileError(NO_COMPILER) from error
    return nvrtc, [found for name in ("cudart", "cccl") if (found := find_nvidia_header_directory(name))]


def _text(program: Any, size_of: Any, read: Any) -> str:
    buffer = bytearray(size_of(program)[1])
    read(program, buffer)
    return buffer.rstrip(b"\0").decode(errors="replace")
