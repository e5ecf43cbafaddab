"""A full disk ends the run as unfinished, and is not held against the program."""

import errno
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

_FULL = {errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC)}
_UNUSED = b" " * 200


def is_full_disk(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in _FULL


def full_disk_words(reason: str | None, what: str = "The run's files") -> str:
    return (
        f"{what} could not be written ({reason}). This is no fault of the program. If the disk is full, make "
        "room. TMPDIR chooses the folder for the run's own files."
    )


def end_now() -> NoReturn:
    """Ends the program's process, so that no handler of the program's own can carry on."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(2)


class LastWords:
    """A few bytes that are set aside before the run, in which it can still say why its journal ends."""

    def __init__(self, journal: Path) -> None:
        self._path = journal.with_suffix(".failure")

    def reserve(self) -> None:
        self._path.write_bytes(_UNUSED)

    def end_with(self, error: OSError) -> NoReturn:
        try:
            with self._path.open("r+b") as file:
                file.write(str(error.strerror).encode()[: len(_UNUSED)])
        except OSError:  # some file systems need room even to overwrite
            self._path.unlink(missing_ok=True)
        end_now()

    def reason(self) -> str:
        """Empty if the journal is whole."""
        return self._path.read_text(errors="replace").strip() if self._path.exists() else "no space left"
