"""CUDA C++, also in the strings of a CuPy or PyCUDA script."""

import re

from ..language import Language
from ..paste.prose import cpp_without_prose
from .build import read_source
from .forum import restore
from .read_tree import read_code
from .variables import with_variables_as_parameters

_SIGNS = re.compile(r"__global__|__device__|^\s*#\s*(include|define)\b|\b_?global[*_]*\s+void\b", re.M)


def _repair(text: str) -> tuple[str, list[str]]:
    in_python = '"""' in text or "'''" in text
    return restore(text if in_python else cpp_without_prose(text))


CUDA = Language(
    name="cuda",
    suffixes=(".cu", ".cuh", ".cpp"),
    evidence=lambda text: 2 if _SIGNS.search(text) else 0,
    repair=_repair,
    read=read_source,
    read_code=read_code,
    with_variables_as_parameters=with_variables_as_parameters,
)
