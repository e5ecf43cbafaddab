"""Lists everything that was handed in: what is to be marked, and why the rest is not."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ...compiler import limits
from ...compiler.paste.several_files import has_kernel
from ...core.errors import InputError, LabError
from ...core.files import read_bytes
from ...core.text import text_of
from .archives import LINK, MOST_INNER_BYTES, Allowance, members

SOURCES = {".py", ".ipynb", ".cu", ".cpp", ".cc", ".cxx", ".c"}
_MAY_BE_SOURCES = {".txt", ".cuh", ".h", ".hpp", ""}
"""Such a file is marked if it has a kernel. Otherwise it is a note, a receipt or a helper."""
_OTHER_ARCHIVES = {".7z", ".rar", ".tar", ".gz", ".tgz", ".bz2", ".xz"}
_LONGEST_NAME = 60
"""In characters, which may take four of the 255 bytes that a file's name has."""


@dataclass(frozen=True, eq=False)
class Submission:
    file: str
    """The file's path, spelled as the teacher gave it or its folder. A zip archive counts as a folder."""
    content: bytes = b""
    error: LabError | None = None
    """Why it cannot be read."""
    skipped: str = ""
    """Why there is nothing in it to mark."""
    page: str = ""
    """The name of its feedback page."""

    @property
    def name(self) -> str:
        """The name that tells the compiler what it is: `Sum.CU.txt` is `Sum.cu`."""
        path = Path(re.sub(r"(\.\w+)\.txt$", r"\1", Path(self.file).name, flags=re.I))
        return path.stem + path.suffix.lower()


def gather(given: Sequence[str], own: Collection[Path]) -> list[Submission]:
    """One for each file, and for each folder or archive with no file. The task's `own` files are left out."""
    seen = {_place(path) for path in own}
    found: list[Submission] = []
    for name in given:
        if not os.path.lexists(path := Path(os.path.expanduser(name))) or not name:  # noqa: PTH111
            raise InputError(f"There is no file or folder {name!r}.")
        found += _on_disk(path, seen, is_named=True)
    if all(each.skipped for each in found):
        raise InputError(
            f"There is nothing to mark: no file there ends in {', '.join(sorted(SOURCES))} or .zip, and no "
            "text file has a kernel."
        )
    pages = _page_names([_place(Path(each.file)) for each in found if not each.skipped])
    return [each if each.skipped else replace(each, page=next(pages)) for each in found]


def _place(path: Path) -> Path:
    """The same for every spelling of a path, but another for a link to it."""
    return Path(os.path.realpath(path.parent)) / path.name


def _is_litter(name: str) -> bool:
    """Whether a system or a tool made it, rather than a student."""
    return name.startswith(".") or name in ("__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini")


def _on_disk(path: Path, seen: set[Path], is_named: bool = False) -> Iterator[Submission]:
    is_folder = path.is_dir() and (is_named or not path.is_symlink())
    if _place(path) in seen and not (is_named and is_folder):
        return
    seen.add(_place(path))
    if not is_folder:
        yield from _file(str(path), partial(_read_file, path), None, is_named)
        return
    try:
        entries = sorted(each for each in path.iterdir() if not _is_litter(each.name))
    except OSError as error:
        yield Submission(str(path), error=InputError(f"Cannot read this folder: {error.strerror}."))
        return
    if not entries:
        yield Submission(str(path), skipped="The folder is empty.")
    for entry in entries:
        yield from _on_disk(entry, seen)


def _read_file(path: Path, most: int) -> bytes:
    _require_plain(path)
    return read_bytes(path, most, "this kind of file")


def _require_plain(path: Path) -> Path:
    if path.is_symlink():
        raise InputError(LINK)
    if not path.is_file():
        raise InputError("This is not a plain file.")
    return path


def _file(
    file: str, read: Callable[[int], bytes], inside: Allowance | None, is_named: bool = False
) -> Iterator[Submission]:
    """A file that the teacher has named is marked whatever it is called."""
    suffix = Path(Submission(file).name).suffix
    suffix = ".txt" if suffix not in SOURCES and file.lower().endswith(".txt") else suffix
    try:
        if suffix == ".zip":
            archive = (
                read(MOST_INNER_BYTES) if inside else Path(file) if is_named else _require_plain(Path(file))
            )
            yield from _in_archive(file, archive, inside)
        elif suffix in _OTHER_ARCHIVES:
            raise InputError(f"Only zip archives are opened. Unpack this {suffix} file first.")
        elif suffix in SOURCES or is_named:
            yield Submission(file, read(limits.FILE_BYTES))
        elif suffix not in _MAY_BE_SOURCES:
            yield Submission(file, skipped=f"A {suffix} file is not source code.")
        elif has_kernel(text_of(content := read(limits.FILE_BYTES))) and b"\x7fELF" not in content[:4]:
            yield Submission(file, content)
        else:
            yield Submission(file, skipped="There is no kernel in this file.")
    except LabError as error:
        is_code = suffix not in _MAY_BE_SOURCES or is_named
        yield Submission(file, error=error) if is_code else Submission(file, skipped=str(error))


def _in_archive(file: str, archive: Path | bytes, outer: Allowance | None) -> Iterator[Submission]:
    empty: dict[tuple[str, ...], None] = {(): None}
    for member in members(archive, outer):
        own = member.parts[: next((i for i, name in enumerate(member.parts) if _is_litter(name)), None)]
        for depth in range(len(own)):
            empty.pop(own[:depth], None)
        if own == member.parts and not member.is_folder:
            yield from _file("/".join((file, *own)), member.read, member.allowance)
        elif own == member.parts:  # it comes before its files, which will show that it is not empty
            empty[own] = None
    for parts in empty:
        yield Submission(
            "/".join((file, *parts)), skipped=f"The {'folder' if parts else 'zip archive'} is empty."
        )


def _page_names(places: list[Path]) -> Iterator[str]:
    """From the folders in which the paths differ. No two are alike, even where a disk ignores case."""
    shared = len(os.path.commonprefix([place.parent.parts for place in places]))
    taken: set[str] = set()
    for place in places:
        stem = re.sub(r"[^\w.-]+", "_", "-".join(place.parts[shared:])).lstrip(".-")[:_LONGEST_NAME]
        names = (
            f"{stem}-{count}.html" if count > 1 else f"{stem}.html" for count in range(1, len(places) + 1)
        )
        taken.add((name := next(name for name in names if name.casefold() not in taken)).casefold())
        yield name
