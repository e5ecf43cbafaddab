"""Reading and writing the files that users name, with errors that they can act on."""

import contextlib
import os
import shutil
from pathlib import Path

from .errors import InputError, LimitError


def read_bytes(path: str | Path, most: int, what: str) -> bytes:
    """The file's contents. It stops at `most` bytes, so a device or a pipe cannot fill the memory."""
    _require_name(path)
    try:
        with Path(path).expanduser().open("rb") as file:
            require_size(os.fstat(file.fileno()).st_size, most, what)
            content = file.read(most + 1)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"Cannot read {path}: {_reason(error)}.") from None
    require_size(len(content), most, what)
    return content


def require_size(size: int, most: int, what: str) -> None:
    if size > most:
        raise LimitError(f"This is too large: the limit for {what} is {most / 2**20:,.0f} MB.")


def require_writable(path: str | Path) -> None:
    """Refuse now what `write_file` would refuse after a long run."""
    _require_name(path)
    target = Path(os.path.expanduser(path))  # noqa: PTH111 - Path.expanduser raises on an unknown user
    if os.path.isdir(target):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        raise InputError(f"Cannot write {path}: it is a folder. Give a file name.")
    if not os.path.isdir(target.parent):  # noqa: PTH112
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}.")
    # The mode is read too, since root may write to anything.
    if os.path.isfile(target) and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):  # noqa: PTH113
        raise InputError(f"Cannot write {path}: it is read-only. Give another name.")
    if not os.path.exists(target) or target.is_file():  # noqa: PTH110
        folder = Path(os.path.realpath(target)).parent
        if not os.access(folder, os.W_OK):
            raise InputError(f"Cannot write {path}: no file can be made in {folder}.")


def write_file(path: str | Path, content: bytes) -> None:
    """Write all of it or nothing: a failure leaves an older file of that name as it was.

    The new file has the older one's mode and, where that is allowed, its owner and group.
    """
    require_writable(path)
    try:
        target = Path(path).expanduser()
        if target.exists() and not target.is_file():  # a device or a pipe is written to, never replaced
            target.write_bytes(content)
            return
        target = target.resolve()
        draft = target.with_name(f".reduction-lab-{os.getpid()}.part")
        try:
            with draft.open("wb") as file:
                if target.exists():  # before the content, which may be private
                    _copy_permissions(target, draft)
                file.write(content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"Cannot write {path}: {_reason(error)}.") from None


def from_here(file: str) -> str:
    """A path as the user would give it: from the current folder, if it lies there."""
    path, here = Path(file), Path.cwd()
    return str(path.relative_to(here)) if path.is_relative_to(here) else file


def _copy_permissions(old: Path, new: Path) -> None:
    status = old.stat()
    for owner, group in ((-1, status.st_gid), (status.st_uid, -1)) if hasattr(os, "chown") else ():
        with contextlib.suppress(OSError):
            os.chown(new, owner, group)
    with contextlib.suppress(OSError):  # a memory stick's files have no modes
        shutil.copymode(old, new)


def _require_name(path: str | Path) -> None:
    if path == "":
        raise InputError("A file's name is empty.")


def _reason(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower().rstrip(".")
