"""Python with Numba's `@cuda.jit`."""

import re
from functools import lru_cache

from ..language import Language
from ..paste.prose import python_without_prose
from .build import NumbaSource
from .compile_pasted import warm_numba
from .live_function import source_of
from .read_tree import read_code

_PYTHON = re.compile(r"^\s*(def \w+\s*\(|@[\w.]*jit\b|from [\w.]+ import |import [\w.]+)", re.M)
_OWN_WORDS = re.compile(r"\bcuda\.(jit|grid|threadIdx)\b")


_read = lru_cache(maxsize=8)(NumbaSource)


def _evidence(text: str) -> int:
    """A script that also holds C++ counts as Numba only if it uses Numba's own words."""
    if not _PYTHON.search(text):
        return 0
    return 3 if _OWN_WORDS.search(text) else 1


NUMBA = Language(
    name="numba",
    suffixes=(".py", ".ipynb"),
    evidence=_evidence,
    repair=lambda text: (python_without_prose(text), []),
    read_code=read_code,
    read=lambda text, headers, folders: _read(text),
    warm_up=warm_numba,
    source_of=source_of,
)
