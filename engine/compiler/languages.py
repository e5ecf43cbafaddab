"""The languages that a kernel can be written in. A new one is a folder with a `Language`, listed here."""

from pathlib import PurePath
from typing import Any

from ..core.errors import InputError
from .cpp.language import CUDA
from .language import Language
from .numba.language import NUMBA
from .outline import Compiled
from .paste.repair import Paste
from .syntax.code import Code
from .triton.language import TRITON

LANGUAGES = {language.name: language for language in (CUDA, NUMBA, TRITON)}


def language_of(text: str, filename: str) -> Language:
    """The text decides, since a cell saved as .py may hold C++. The file's name breaks a tie."""
    suffix = PurePath(filename).suffix
    return max(LANGUAGES.values(), key=lambda each: (each.evidence(text), suffix in each.suffixes))


def code_of(paste: Paste, kernel: str, line: int) -> Code | None:
    """The kernel's syntax tree, or None in a language that has no fixes. `line` is near the kernel."""
    read = LANGUAGES[paste.language].read_code
    return read(paste.text, kernel, line) if read else None


def warm_compilers() -> None:
    for language in LANGUAGES.values():
        if language.warm_up:
            language.warm_up()


def source_of(kernel: Any) -> tuple[str, str]:
    """The text of a kernel that is a live Python object, and the kernel's name in that text."""
    for language in LANGUAGES.values():
        if language.source_of and (found := language.source_of(kernel)):
            return found
    raise InputError(
        f"check takes source text or a @cuda.jit or @triton.jit function, not {type(kernel).__name__}."
    )


def with_variables_as_parameters(compiled: Compiled) -> Compiled:
    """The kernel with the global variables that it uses as further parameters."""
    convert = LANGUAGES[compiled.kernel.language].with_variables_as_parameters
    return convert(compiled) if convert else compiled
