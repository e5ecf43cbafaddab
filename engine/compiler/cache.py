"""Compiled kernels on disk, so that a restart compiles nothing twice. It is only ever a short cut: a
cache that is unwritable, damaged or gone costs a compilation and nothing else."""

import gzip
import json
import os
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path

from ..core.ptx.kernel import Kernel

MAX_KERNELS = 2000


def directory() -> Path:
    import platformdirs  # here, because shipped kernels also run where it is absent

    return Path(os.environ.get("REDUCTION_LAB_CACHE") or platformdirs.user_cache_dir("reduction-lab"))


def load(key: str) -> Kernel | None:
    """`key` is a hexadecimal digest of all that decides the kernel. Its facts are not kept."""
    try:
        return Kernel(**json.loads(gzip.decompress(_path(key).read_bytes())))  # gzip checks a CRC
    except (OSError, EOFError, zlib.error, ValueError, TypeError):
        return None


def store(key: str, kernel: Kernel) -> None:
    path = _path(key)
    kept_fields = {name: value for name, value in vars(kernel).items() if name != "facts"}
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        # Written aside and renamed, so that another process never reads half a file.
        with tempfile.TemporaryDirectory(dir=path.parent) as aside:
            written = Path(aside, path.name)
            written.write_bytes(gzip.compress(json.dumps(kept_fields).encode()))
            written.replace(path)
        kept = list(path.parent.glob("*.json.gz"))
        if len(kept) > MAX_KERNELS:
            for old in sorted(kept, key=lambda file: file.stat().st_mtime)[:-MAX_KERNELS]:
                old.unlink(missing_ok=True)


def _path(key: str) -> Path:
    return directory() / "kernels" / f"{key}.json.gz"
