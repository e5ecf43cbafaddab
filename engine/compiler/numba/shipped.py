"""PTX that comes with the package: built-in kernels start at once, and run where no compiler exists."""

import json
import lzma
from collections.abc import Mapping
from functools import cache
from pathlib import Path

ARCHIVE = Path(__file__).with_name("shipped-ptx.json.xz")


@cache
def shipped() -> dict[str, str]:
    """PTX by `Recipe.key`."""
    try:
        return json.loads(lzma.decompress(ARCHIVE.read_bytes()))
    except (OSError, lzma.LZMAError, ValueError):
        return {}


def write(ptx_by_key: Mapping[str, str]) -> None:
    """Keeps the order given: similar kernels side by side compress far better."""
    aside = ARCHIVE.with_suffix(".new")
    aside.write_bytes(lzma.compress(json.dumps(ptx_by_key, indent=0).encode()))
    aside.replace(ARCHIVE)
    shipped.cache_clear()
