"""Which files are to be marked, and what each one's feedback page is called."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...compiler import limits
from ...core.errors import InputError
from ...core.files import read_bytes

SOURCES = {".py", ".ipynb", ".cu", ".cpp", ".cc", ".cxx", ".c"}
_LONGEST_NAME = 60
"""In characters, which may take four of the 255 bytes that a file's name has."""


@dataclass(frozen=True)
class Submission:
    file: str
    """The file's path, spelled as the teacher gave it or its folder."""
    page: str

    def read(self) -> bytes:
        path = Path(self.file)
        if path.is_symlink():  # an archive can hold one that points at the reference, or at another's work
            raise InputError("This is a link to another file. Only a file of its own is marked.")
        if not path.is_file():
            raise InputError("This is not a plain file.")
        return read_bytes(path, limits.FILE_BYTES, "a source file")


def gather(given: Sequence[str], own: Collection[Path]) -> tuple[list[Submission], list[Path]]:
    """Also what the folders hold that is no source code. The task's `own` files and folders are neither."""
    ours = {_place(path) for path in own}
    files: dict[Path, Path] = {}
    others: list[Path] = []
    for name in given:
        if not os.path.lexists(path := Path(os.path.expanduser(name))) or not name:  # noqa: PTH111
            raise InputError(f"There is no file or folder {name!r}.")
        for file in _below(path, ours) if path.is_dir() else [path]:
            if _place(file) in ours:
                continue
            if file is path or Path(file.name.lower().removesuffix(".txt")).suffix in SOURCES:
                files.setdefault(_place(file), file)
            else:
                others.append(file)
    if not files:
        raise InputError(f"There is nothing to mark: no file there ends in {', '.join(sorted(SOURCES))}.")
    return list(map(Submission, map(str, files.values()), _page_names(list(files)))), others


def _place(path: Path) -> Path:
    """The same for every spelling of a path, but another for a link to it."""
    return path.parent.resolve() / path.name


def _below(folder: Path, skipped: Collection[Path]) -> Iterator[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield folder
        return
    for entry in entries:
        if not (entry.name.startswith(".") or entry.name in ("__pycache__", "__MACOSX")):
            is_folder = entry.is_dir() and not entry.is_symlink() and _place(entry) not in skipped
            yield from _below(entry, skipped) if is_folder else [entry]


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
