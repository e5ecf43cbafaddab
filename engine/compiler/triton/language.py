"""Python with `@triton.jit`."""

import re
from functools import lru_cache

from ..language import Language
from ..paste.prose import python_without_prose
from .build import TritonSource
from .live_function import source_of

_OWN_WORDS = re.compile(r"^\s*@triton\.jit\b|^[^#\n]*\btl\.(program_id|load)\(", re.M)
_read = lru_cache(maxsize=8)(TritonSource)

TRITON = Language(
    name="triton",
    suffixes=(".py", ".ipynb"),
    evidence=lambda text: 4 if _OWN_WORDS.search(text) else 0,
    repair=lambda text: (python_without_prose(text), []),
    read=lambda text, headers, folders: _read(text),
    source_of=source_of,
)
