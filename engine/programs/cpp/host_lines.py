"""From the return addresses of a call to the line of the user's own code that made it."""

import os
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ...core.text import text_of
from .build import Built

_SYSTEM = ("/usr/include", "/usr/lib", "/usr/local/include")


def shown(file: str) -> str:
    """Relative to the current folder, if it lies there."""
    path = Path(os.path.normpath(file))
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


@cache
def source_of(file: str) -> str:
    """Empty where a #line directive has named a file that is not there."""
    return text_of(Path(file).read_bytes()) if Path(file).is_file() else ""


class HostLines:
    def __init__(self, built: Built) -> None:
        self._reader = subprocess.Popen(
            ["addr2line", "--addresses", "--inlines", "-e", built.executable],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            process_group=0,  # out of Ctrl-C's reach: the program may handle that, and go on
        )
        self._libraries = (*_SYSTEM, built.headers, built.executable.parent)
        self._known: dict[int, tuple[str, int] | None] = {}

    def __enter__(self) -> None:
        self._reader.__enter__()

    def __exit__(self, *_: object) -> None:
        self._reader.communicate()

    def innermost(self, offsets: Iterable[int]) -> tuple[str, int]:
        """The file and line. `offsets` are from the start of the executable, innermost first."""
        for offset in offsets:
            if offset not in self._known:
                self._known[offset] = next(filter(self._is_own, self._places(offset)), None)
            if place := self._known[offset]:
                return place
        return "", 0

    def _is_own(self, place: tuple[str, int]) -> bool:
        path = Path(place[0]).resolve()
        return path.is_file() and not any(path.is_relative_to(folder) for folder in self._libraries)

    def _places(self, offset: int) -> list[tuple[str, int]]:
        assert self._reader.stdin and self._reader.stdout
        self._reader.stdin.write(b"%x\n0\n" % (offset % 2**64))  # the answer for 0 marks the end
        lines = map(os.fsdecode, iter(self._reader.stdout.readline, b""))
        next(lines)
        places = []
        while not (text := next(lines)).startswith("0x"):
            file, _, number = text.partition(" (discriminator")[0].strip().rpartition(":")
            if number.isdigit() and int(number):
                places.append((shown(file), int(number)))
        next(lines)
        return places
