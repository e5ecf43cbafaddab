"""The languages that a kernel can be written in. A new one is a folder with a `Language`, listed here."""

from typing import Any

from ..core.errors import InputError
from .cpp.language import CUDA
from .numba.language import NUMBA
from .outline import Compiled

LANGUAGES = {language.name: language for language in (NUMBA, CUDA)}


def warm_compilers() -> None:
    for language in LANGUAGES.values():
        if language.warm_up:
            language.warm_up()


def source_of(kernel: Any) -> tuple[str, str]:
    """The text of a kernel that is a live Python object, and the kernel's name in that text."""
    for language in LANGUAGES.values():
        if language.source_of and (found := language.source_of(kernel)):
            return found
    raise InputError(f"check takes source text or a @cuda.jit function, not {type(kernel).__name__}.")


def with_variables_as_parameters(compiled: Compiled) -> Compiled:
    """The kernel with the global variables that it uses as further parameters."""
    convert = LANGUAGES[compiled.kernel.language].with_variables_as_parameters
    return convert(compiled) if convert else compiled
