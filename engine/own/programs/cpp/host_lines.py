"""From the return addresses of a call to the line of the user's own code that made it."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from .build import Built


class HostLines:
    def __init__(self, built: Built) -> None:
        self._reader = subprocess.Popen(
            ["addr2line", "--addresses", "--inlines", "-e", built.executable],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self._own = built.own_files
        self._known: dict[int, tuple[str, int] | None] = {}

    def close(self) -> None:
        self._reader.communicate()

    def innermost(self, offsets: Iterable[int]) -> tuple[str, int]:
        """The file and line. `offsets` are from the start of the executable, innermost first."""
        for offset in offsets:
            if offset not in self._known:
                self._known[offset] = next(iter(self._own_places(offset)), None)
            if place := self._known[offset]:
                return place
        return "", 0

    def _own_places(self, offset: int) -> list[tuple[str, int]]:
        assert self._reader.stdin and self._reader.stdout
        self._reader.stdin.write(b"%x\n0\n" % (offset % 2**64))  # the answer for 0 marks the end
        lines = map(os.fsdecode, iter(self._reader.stdout.readline, b""))
        next(lines)
        places = []
        while not (text := next(lines)).startswith("0x"):
            file, _, number = text.partition(" (discriminator")[0].strip().rpartition(":")
            if (own := self._own.get(Path(file).resolve())) and number.isdigit() and int(number):
                places.append((own, int(number)))
        next(lines)
        return places
