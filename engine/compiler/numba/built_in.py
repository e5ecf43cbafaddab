"""A trusted Numba kernel, from wherever it is quickest: memory, the package, the disk or the compiler."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib import metadata

from ...core.errors import CompileError
from ...core.ptx.kernel import Kernel
from .. import cache as disk
from .facts import with_facts
from .recipe import Constant, Recipe
from .shipped import shipped
from .to_ptx import compile_recipe

COMPILE_SECONDS = 120


@cache
def compiler_version() -> str | None:
    """That of numba-cuda, or None where it is not installed."""
    try:
        return metadata.version("numba-cuda")
    except metadata.PackageNotFoundError:
        return None


def compile_numba(
    source: str, name: str, arg_types: Sequence[str], constants: Mapping[str, Constant] | None = None
) -> Kernel:
    """The kernel `name` of `source`, which is executed and so must be trusted. See `Recipe` for the rest."""
    return kernel_of(Recipe.of(source, name, arg_types, constants))


@lru_cache(maxsize=512)
def kernel_of(recipe: Recipe) -> Kernel:
    if ptx := shipped().get(recipe.key):
        return with_facts(recipe.kernel(ptx))
    if not (version := compiler_version()):
        raise CompileError(
            f"This version of {recipe.name} is not among the precompiled kernels, and compiling it needs "
            "numba-cuda, which is not installed. NVIDIA offers it for Linux and Windows only."
        )
    key = hashlib.sha256(f"{recipe.key} {version}".encode()).hexdigest()
    if not (kernel := disk.load(key)):
        from ...core.worker import COMPILER

        kernel = COMPILER.call(compile_recipe, recipe, seconds=COMPILE_SECONDS)
        disk.store(key, kernel)
    return with_facts(kernel)
