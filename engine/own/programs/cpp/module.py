"""The PTX of one file, cut so that each kernel stands alone. With a library's kernels it is megabytes."""

import re
from dataclasses import dataclass

from ....compiler.paths import header_name
from ....core.ptx.kernel import SOURCE_NAMES
from ....core.ptx.lines import GROUPS
from ....core.ptx.markers import if_marked

_ENTRY = re.compile(r"^(?:\.\w+ )*\.entry ([^\s(]+)", re.M)
_PRIVATE = re.compile(r"\b\w*(?:_GLOBAL__N_|_INTERNAL_|__nv_static_)\w*")
_HASH = re.compile(r"(?<=_)[0-9a-f]{8}")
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


def _with_names_of(ptx: str, checking_ptx: str) -> str:
    """The name of what is private to a file holds a hash of its path, which differs for the marked copy."""
    names = {_HASH.sub("", name): name for name in _PRIVATE.findall(ptx)}
    return _PRIVATE.sub(lambda name: names.get(_HASH.sub("", name[0]), name[0]), checking_ptx)


class Module:
    def __init__(self, ptx: str, assembler_log: str, checking_ptx: str | None = "") -> None:
        """`checking_ptx` is empty if the code needs no markers, and None if it did not compile with them."""
        self._needs_markers = checking_ptx != ""
        self._checking = Module(_with_names_of(ptx, checking_ptx), "") if checking_ptx else None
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

    def start_of(self, entry: str) -> tuple[str, int]:
        """The number of the file that has the kernel's source, and the kernel's line in it."""
        file, line = re.findall(r"\.loc\s+(\d+) (\d+)", self.kernels[entry])[0]
        return file, int(line)

    def checking_build(self, entry: str) -> str | None:
        """As `alone`, with the markers of `core/ptx/markers.py`. Empty if it has none; None on failure."""
        if not (module := self._checking) or entry not in module.kernels:
            return None if self._needs_markers else ""
        return if_marked(module.alone(entry, module.start_of(entry)[0]))
