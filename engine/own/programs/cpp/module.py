"""The PTX of one file, cut so that each kernel stands alone. With a library's kernels it is megabytes."""

import re
from dataclasses import dataclass

from ....compiler.paths import header_name
from ....core.ptx.kernel import SOURCE_NAMES
from ....core.ptx.lines import GROUPS
from ....core.ptx.markers import if_marked

_ENTRY = re.compile(r"^(?:\.\w+ )*\.entry ([^\s(]+)", re.M)
_FILE = re.compile(r'\.file\s+(\d+)\s+"(.*)"')
_BRACE = re.compile("[{}]")
_USAGE = re.compile(r"Compiling entry function '(\S+)'.*?Used (\d+) registers([^\n]*)", re.S)


@dataclass(frozen=True)
class Resources:
    """What NVIDIA's assembler says that a kernel takes."""

    registers: int
    shared_bytes: int


def _end_of_body(ptx: str, start: int) -> int:
    depth = 0
    for brace in _BRACE.finditer(ptx, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.end()
    return len(ptx)


def _other(path: str) -> str:
    """No other file keeps its name, except NVIDIA's cooperative groups, whose code the checks must know."""
    return name if (name := header_name(path)).startswith(GROUPS) else "other"


class Module:
    def __init__(self, ptx: str, assembler_log: str, checking_ptx: str = "") -> None:
        self._checking = Module(checking_ptx, "") if checking_ptx else None
        self.resources = {
            entry: Resources(int(registers), sum(map(int, re.findall(r"(\d+) bytes smem", rest))))
            for entry, registers, rest in _USAGE.findall(assembler_log)
        }
        """What each kernel takes, by its name."""
        self.kernels: dict[str, str] = {}
        """The text of each, by its name."""
        self.common, end = "", 0
        """Variables, functions and file names."""
        for entry in _ENTRY.finditer(ptx):
            self.common += ptx[end : entry.start()]
            end = _end_of_body(ptx, entry.start())
            self.kernels[entry[1]] = ptx[entry.start() : end]
        self.common += ptx[end:].partition(".section")[0]
        self.files: dict[str, str] = dict(_FILE.findall(self.common))
        """The paths of the source files, by their numbers in the PTX."""

    def alone(self, entry: str, file: str) -> str:
        """With the file of this number as the kernel's own source, and no path of this machine."""
        own = SOURCE_NAMES["cuda"]
        common = _FILE.sub(
            lambda each: f'.file {each[1]} "{own if each[1] == file else _other(each[2])}"', self.common
        )
        return f"{common}\n{self.kernels[entry]}\n"

    def checking_build(self, entry: str) -> str:
        """As `alone`, with the markers of `core/ptx/markers.py`. Empty if the kernel has none."""
        if not (module := self._checking) or entry not in module.kernels:
            return ""
        own = next((number for number, path in module.files.items() if path.endswith("unit.cu")), "")
        return if_marked(module.alone(entry, own))
