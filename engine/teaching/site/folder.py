"""Writing the site into a folder that may hold an earlier one, and other things, which must stay.

Every file of ours proves that it is: a page or a download ends with the hash of the rest, which is its
seal, and data is named by its hash.
"""

import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from ...core.errors import InputError
from ...core.files import require_writable, write_file
from .record import DATA, data_name

_SEALS = {
    ".html": "<!-- Built by Reduction Lab: %s -->\n",
    ".whl": "Built by Reduction Lab: %s",
    ".ipynb": ',\n  "built_by_reduction_lab": "%s"\n }\n}\n',
}


def sealed(content: bytes, name: str) -> bytes:
    return content + _seal(content, name)


def _seal(content: bytes, name: str) -> bytes:
    return (_SEALS[Path(name).suffix] % hashlib.sha256(content).hexdigest()[:16]).encode()


def _is_ours(file: Path) -> bool:
    content = file.read_bytes()
    return content.endswith(_seal(content[: -len(_seal(b"", file.name))], file.name))


def prepare(name: str | Path, pages: Iterable[str]) -> Path:
    """Make the folder, and refuse now what could not be written after the long build."""
    if name == "":
        raise InputError("The folder's name is empty.")
    folder = Path(os.path.expanduser(name))  # noqa: PTH111 - Path.expanduser raises on an unknown user
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in (folder / page for page in pages):
            require_writable(file)
            if file.is_symlink() or (file.exists() and not (file.is_file() and _is_ours(file))):
                raise InputError(
                    f"{file} would be lost: it is not a file of an earlier site, or it has been edited. "
                    f"Move it, or name another folder, such as {folder / 'reductions'}."
                )
        (folder / DATA).mkdir(exist_ok=True)
    except FileExistsError as error:
        raise InputError(f"Cannot write the site: {error.filename} is a file, not a folder.") from None
    except OSError as error:
        raise InputError(f"Cannot write the site to {name}: {str(error.strerror).lower()}.") from None
    require_writable(folder / data_name(b""))
    return folder


def write(folder: Path, pages: Mapping[str, bytes], data: Mapping[str, bytes]) -> None:
    """Old data goes last, so that the folder holds a working site at every moment."""
    prepare(folder, pages)
    for name, content in (*data.items(), *pages.items()):
        write_file(folder / name, content)
    for file in (folder / DATA).glob("*.bin"):
        name = f"{DATA}/{file.name}"
        if name not in data and file.is_file() and data_name(file.read_bytes()) == name:
            file.unlink()
