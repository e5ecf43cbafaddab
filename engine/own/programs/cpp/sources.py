"""The files of a program, by the names that nvcc's stages give them."""

import os
import re
from pathlib import Path

from ....core.files import from_here

_ENTERED = re.compile(rb'^# \d+ "([^<\n].*)"(?: [12])?$', re.M)
"""The preprocessor's mark for a file that is no system header."""
_NON_ASCII = re.compile(b"[\x80-\xff]")


def shown(spelt: str) -> str:
    """A path that has C's escapes, as the user would give it."""
    return from_here(
        os.path.normpath(os.fsdecode(os.fsencode(spelt).decode("unicode_escape").encode("latin-1")))
    )


def own_files(preprocessed: bytes) -> dict[Path, str]:
    """The user's, by their paths in the executable's line table. There, nvcc has put octal for non-ASCII."""
    paths = {name: Path(os.fsdecode(name)).resolve() for name in set(_ENTERED.findall(preprocessed))}
    toolkit = next(path.parent for path in paths.values() if path.name == "cuda_runtime.h")
    return {
        Path(_NON_ASCII.sub(lambda byte: b"%o" % byte[0][0], name).decode()).resolve(): shown(
            os.fsdecode(name)
        )
        for name, path in paths.items()
        if not path.is_relative_to(toolkit)
    }
