"""CUDA C++ to PTX, by NVRTC. It needs no driver. Call it in a worker: a source can hang the compiler."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..core.errors import CompileError
from ..ptx.kernel import SOURCE_NAMES

NO_COMPILER = (
    "Checking your own kernel needs NVIDIA's compilers, which exist for Linux and Windows only. "
    'There, install them with: pip install "numba-cuda[cu13]"'
)
_PRELUDE = "prelude.cuh"
_NEWER = (
    (90, re.compile(r"this_cluster|cluster_group|__cluster_dims__")),
    (80, re.compile(r"__reduce_\w+_sync|redux\.sync|cp\.async")),
)
_OLDEST = 75


@dataclass(frozen=True)
class Output:
    log: str
    ptx: str = ""
    """Empty if the source did not compile."""
    entry: str = ""


def compile_cuda(
    source: str, kernel: str, prelude: str = "", macros: Mapping[str, str] | None = None
) -> Output:
    """Compile for the oldest GPU that can run it. `kernel` is an expression such as `sum<float, 256>`."""
    nvrtc, directories = _load()
    capability = next((number for number, needs in _NEWER if needs.search(source)), _OLDEST)
    options = [
        f"--gpu-architecture=compute_{capability}",
        "--generate-line-info",
        "--std=c++20" if re.search(r"\b(concept|requires|consteval)\b", source) else "--std=c++17",
        "--device-as-default-execution-space",
        "--disable-warnings",
        f"--pre-include={_PRELUDE}",
        *(f"--include-path={directory}" for directory in directories),
        *(f"--define-macro={name}={value}" for name, value in (macros or {}).items()),
    ]
    name = SOURCE_NAMES["cuda"].encode()
    _, program = nvrtc.nvrtcCreateProgram(source.encode(), name, 1, [prelude.encode()], [_PRELUDE.encode()])
    try:
        nvrtc.nvrtcAddNameExpression(program, kernel.encode())
        (status,) = nvrtc.nvrtcCompileProgram(program, len(options), [o.encode() for o in options])
        log = _text(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)
        if status != nvrtc.nvrtcResult.NVRTC_SUCCESS:
            return Output(log or status.name)
        _, entry = nvrtc.nvrtcGetLoweredName(program, kernel.encode())
        return Output(log, _text(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX), entry.decode())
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
