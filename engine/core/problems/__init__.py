"""What a kernel should compute. Each file of catalogue/ is one problem, and no list names them."""

import pkgutil
from functools import cache
from importlib import import_module

from . import catalogue
from .problem import Problem


@cache
def problems() -> dict[str, Problem]:
    files = pkgutil.iter_modules(catalogue.__path__, f"{catalogue.__name__}.")
    found: list[Problem] = [import_module(file.name).PROBLEM for file in files]
    return {problem.name: problem for problem in sorted(found, key=lambda p: (p.rank, p.name))}
