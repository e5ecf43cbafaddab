"""CUDA C++, also in the strings of a CuPy or PyCUDA script."""

import re

from ..language import Language
from ..paste.prose import cpp_without_prose
from .build import read_source
from .forum import restore
from .in_python import LONG_STRING
from .read_tree import read_code
from .variables import with_variables_as_parameters

_SIGNS = re.compile(r"__global__|__device__|^\s*#\s*(include|define)\b|\b_?global[*_]*\s+void\b", re.M)


def _repair(text: str) -> tuple[str, list[str]]:
    """In a script, only the strings are C++: Python has a `global` of its own."""
    strings = list(LONG_STRING.finditer(text))
    if not strings:
        return restore(cpp_without_prose(text))
    repairs: list[str] = []
    for string in reversed(strings):
        start, end = string.span("code")
        lines_above = text.count("\n", 0, start)
        code, repaired = restore("\n" * lines_above + string["code"])
        text, repairs = text[:start] + code[lines_above:] + text[end:], repaired + repairs
    return text, repairs


CUDA = Language(
    name="cuda",
    suffixes=(".cu", ".cuh", ".cpp"),
    evidence=lambda text: 2 if _SIGNS.search(text) else 0,
    repair=_repair,
    read=read_source,
    read_code=read_code,
    with_variables_as_parameters=with_variables_as_parameters,
)
