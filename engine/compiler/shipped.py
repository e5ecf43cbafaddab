"""The package's own Numba kernels, read as a paste is. Their PTX ships, so they need no compiler."""

from .numba.build import NumbaSource, arg_types
from .numba.built_in import kernel_of
from .numba.recipe import Recipe
from .outline import Compiled, Parameter
from .settings import CompileSettings


def recipe_of(text: str, settings: CompileSettings) -> Recipe:
    return _read(text, settings)[0]


def compile_shipped(text: str, settings: CompileSettings) -> Compiled:
    """`text` is executed if it has to be compiled after all, so it must be trusted."""
    recipe, parameters = _read(text, settings)
    return Compiled(kernel_of(recipe), parameters)


def _read(text: str, settings: CompileSettings) -> tuple[Recipe, tuple[Parameter, ...]]:
    source = NumbaSource(text)
    (kernel,) = source.kernels
    parameters = source.parameters(kernel, settings)
    return Recipe.of(text, kernel.name, arg_types(parameters)), parameters
