"""Reads the files in a zip archive into memory. Nothing is written to the disk, whatever their names."""

import io
import stat
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from ...core.errors import InputError, LabError, LimitError
from ...core.files import require_size

LINK = "This is a link to another file. Only a file of its own is marked."
"""A link could point at the reference, or at the work of another student."""
MOST_DEPTH = 4
"""How many archives may lie one inside another, the outermost included."""
MOST_ENTRIES = 20_000
MOST_BYTES = 1 << 30
"""What may be unpacked from one archive that the teacher gives, with all that is inside it."""
MOST_INNER_ENTRIES = 2_000
MOST_INNER_BYTES = 64 << 20
"""The same for an archive inside it, so that one student's cannot use up what the others need."""
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError, RuntimeError)


@dataclass
class Allowance:
    """What may still be unpacked. It is taken from the allowances of the archives around it too."""

    entries: int
    nbytes: int
    outer: "Allowance | None" = None

    @property
    def depth(self) -> int:
        return 1 + (self.outer.depth if self.outer else 0)

    def spend(self, entries: int = 0, nbytes: int = 0) -> None:
        most = (MOST_INNER_ENTRIES, MOST_INNER_BYTES) if self.outer else (MOST_ENTRIES, MOST_BYTES)
        if entries > self.entries or nbytes > self.nbytes:
            limit = f"{most[0]:,} files" if entries > self.entries else f"{most[1] >> 20:,} MB"
            raise LimitError(f"The zip archive unpacks to more than the limit of {limit}.")
        if self.outer:
            self.outer.spend(entries, nbytes)
        self.entries, self.nbytes = self.entries - entries, self.nbytes - nbytes


@dataclass(frozen=True)
class Member:
    parts: tuple[str, ...]
    """Its folders and its name."""
    is_folder: bool
    read: Callable[[int], bytes]
    """Unpacks it, if it has at most so many bytes."""
    allowance: Allowance


def members(archive: Path | bytes, outer: Allowance | None) -> Iterator[Member]:
    """In the order of their names. Each can be read until the next is asked for."""
    allowance = Allowance(
        *((MOST_INNER_ENTRIES, MOST_INNER_BYTES) if outer else (MOST_ENTRIES, MOST_BYTES)), outer
    )
    if allowance.depth > MOST_DEPTH:
        raise LimitError(f"This zip archive lies inside {MOST_DEPTH} others, which is too deep to be opened.")
    try:
        opened = ZipFile(io.BytesIO(archive) if isinstance(archive, bytes) else archive)
    except _DAMAGE as error:
        raise _unreadable(error) from None
    with opened:
        allowance.spend(entries=len(opened.infolist()))
        for entry in sorted(opened.infolist(), key=_parts):
            if parts := _parts(entry):
                is_folder = entry.filename.endswith(("/", "\\"))
                yield Member(parts, is_folder, partial(_read, opened, entry, allowance), allowance)


def _parts(entry: ZipInfo) -> tuple[str, ...]:
    return tuple(part for part in entry.filename.replace("\\", "/").split("/") if part not in ("", ".", ".."))


def _read(archive: ZipFile, entry: ZipInfo, allowance: Allowance, most: int) -> bytes:
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise InputError(LINK)
    if entry.flag_bits & 1:
        raise InputError("This file is protected by a password.")
    if entry.compress_type not in (
        ZIP_STORED,
        ZIP_DEFLATED,
    ):  # the others cannot be unpacked a part at a time
        raise InputError(
            "This file is compressed by an unusual method. Zip it again with the default settings."
        )
    require_size(entry.file_size, most, "this kind of file")
    allowance.spend(nbytes=entry.file_size)
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)
    except _DAMAGE as error:
        raise _unreadable(error) from None


def _unreadable(error: Exception) -> LabError:
    return InputError(f"The zip archive is damaged, or is no zip archive ({error}).")
