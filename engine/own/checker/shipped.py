"""The package's own kernels, set up as a paste is. Their PTX ships, so they need no compiler."""

from typing import Any

from ...compiler.shipped import Recipe, compile_shipped, recipe_of
from ..options import Options
from ..search.survey import Survey
from .compile_paste import with_usage


def recipe_for(text: str, **settings: Any) -> Recipe:
    return recipe_of(text, Options.of(**settings).for_compiler)


def survey_shipped(text: str, **settings: Any) -> Survey:
    """`text` is executed if it has to be compiled after all, so it must be trusted."""
    options = Options.of(**settings)
    return Survey(*with_usage(compile_shipped(text, options.for_compiler)), options)
