"""The package's own Numba kernels, set up as a paste is. Their PTX ships, so they need no compiler."""

from typing import Any

from ...compiler.numba.build import NumbaSource, arg_types
from ...compiler.numba.built_in import kernel_of
from ...compiler.numba.recipe import Recipe
from ...compiler.options import Options
from ...compiler.outline import Compiled, Parameter
from ..infer.survey import Survey
from .compile_paste import surveyed


def recipe_for(text: str, **settings: Any) -> Recipe:
    return _read(text, Options.of(**settings))[0]


def survey_shipped(text: str, **settings: Any) -> Survey:
    """`text` is executed if it has to be compiled after all, so it must be trusted."""
    options = Options.of(**settings)
    recipe, parameters = _read(text, options)
    return surveyed(Compiled(kernel_of(recipe), parameters), options)


def _read(text: str, options: Options) -> tuple[Recipe, tuple[Parameter, ...]]:
    source = NumbaSource(text)
    (kernel,) = source.kernels
    parameters = source.parameters(kernel, options)
    return Recipe.of(text, kernel.name, arg_types(parameters)), parameters
