"""Reading and writing the files that users name, with errors that they can act on."""

import os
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


def write_file(path: str | Path, content: bytes) -> None:
    """Write all of it or nothing: a failure leaves an older file of that name as it was."""
    require_writable(path)
    try:
        target = Path(path).expanduser()
        if target.exists() and not target.is_file():  # a device or a pipe is written to, never replaced
            target.write_bytes(content)
            return
        target = target.resolve()
        draft = target.with_name(f".reduction-lab-{os.getpid()}.part")
        try:
            draft.write_bytes(content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"Cannot write {path}: {_reason(error)}.") from None


def _require_name(path: str | Path) -> None:
    if path == "":
        raise InputError("A file's name is empty.")


def _reason(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower().rstrip(".")
