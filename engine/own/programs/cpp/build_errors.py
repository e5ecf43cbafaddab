"""Says plainly why a program does not build, and lets it build without headers that it never uses."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from ....core.errors import CompileError, LabError, LimitError
from .toolchain import run_tool

_USAGE_LINE = re.compile(r"^(ptxas info|\s+\d+ bytes stack frame).*\n", re.M)
_NO_HEADER = re.compile(r"fatal error: (.+): No such file or directory")
_NO_LIBRARY = re.compile(r"cannot find -l([^\s:]+)")
_UNDEFINED = re.compile(r"undefined reference to [`'](.+)'|Unresolved extern function '(.+)'")
_NO_ROOM = re.compile("No space left on device|Disk quota exceeded|File size limit exceeded|File too large")
_LITTLE_ROOM = 8 << 20
"""With fewer free bytes, the compiler's own files may have been cut short, and its errors mean nothing."""
_MOST_LINES = 40
_LIBRARIES = {
    "cublas": "cuBLAS",
    "cudnn": "cuDNN",
    "cufft": "cuFFT",
    "curand": "cuRAND",
    "cusolver": "cuSOLVER",
    "cusparse": "cuSPARSE",
    "nccl": "NCCL",
    "npp": "NPP",
    "nvToolsExt": "NVTX",
    "nvtx3/": "NVTX",
}


class EmptyHeaders:
    """A folder of empty files in the place of headers that were not found."""

    def __init__(self, folder: Path) -> None:
        self._top = folder.resolve()
        self.folder = self._top.joinpath(*"12345678")
        """It lies deep, so that a name such as `../common/book.h` stays inside."""
        self.folder.mkdir(parents=True)
        self.names: list[str] = []

    def supply(self, log: str) -> bool:
        """Adds the header that the compiler has missed. Returns whether to try again."""
        if not (found := _NO_HEADER.search(log)):
            return False
        path = (self.folder / found[1]).resolve()
        if found[1] in self.names or not path.is_relative_to(self._top):
            return False
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        self.names.append(found[1])
        return True


def _where_from(header: str) -> str:
    if library := next((name for start, name in _LIBRARIES.items() if header.startswith(start)), None):
        return f"{header} belongs to the library {library}, which Reduction Lab does not have."
    if Path(header).name.startswith("helper_"):
        return f"{header} is in the folder Common of NVIDIA's cuda-samples. Give that folder with -I."
    return f"The header {header} was not found. Give its folder with -I."


def build_error(name: str, log: str, folder: Path, missing: Sequence[str] = ()) -> LabError:
    """`missing` are the headers that were left empty."""
    if _NO_ROOM.search(log) or shutil.disk_usage(folder).free < _LITTLE_ROOM:
        return LimitError(
            f"The disk is full: {name} could not be built in {folder.parents[1]}. This is no fault of the "
            "program. Make room, or set TMPDIR to a folder on another disk."
        )
    if libraries := dict.fromkeys(_NO_LIBRARY.findall(log)):
        return CompileError(
            f"{name} is linked with {', '.join(f'lib{each}' for each in libraries)}, which was not found. "
            "Install it, or give its folder with -L."
        )
    lines = _USAGE_LINE.sub("", log).strip().split("\n")
    told = "\n".join(lines[:_MOST_LINES] if missing else lines)
    causes = [_where_from(header) for header in missing]
    if undefined := _UNDEFINED.search(log):
        advice = "Give the file that defines it too, " + (
            "or its library with -l" if undefined[1] else "with -rdc=true"
        )
        function = undefined[1] or os.fsdecode(run_tool("c++filt", undefined[2]).stdout).strip()
        causes.append(f"It uses {function}, but does not define it. {advice}.")
    if causes:
        return CompileError(f"{name} does not build. {' '.join(causes)} The compiler says:\n{told}")
    return CompileError(f"{name} does not compile:\n{told}")
