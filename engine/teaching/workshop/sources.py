"""The tour's own kernels. They are read, never imported: Numba may not be installed."""

import ast
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...analysis.report import Report
from ...backends.execute import execute
from ...compiler.numba.built_in import kernel_of
from ...compiler.numba.recipe import Recipe
from ...core.data.patterns import Pattern
from ...core.geometry import dim3
from ...core.plan import Answer, ArrayArg, Buffer, Launch, Plan
from ...core.problems import problems

DTYPE = "float32"
CELL_BYTES = np.dtype(DTYPE).itemsize


def read(name: str) -> str:
    return (Path(__file__).parent / "kernels" / f"{name.replace('-', '_')}.py").read_text(encoding="utf-8")


def recipe(source: str) -> Recipe:
    return Recipe.of(source, _definition(source).name, (f"{DTYPE}[::1]",) * 2)


def _definition(source: str) -> ast.FunctionDef:
    return next(node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))


@dataclass(frozen=True)
class OneBlock:
    """A run of one of these kernels in a single block, with a thread for every value."""

    name: str
    title: str
    n: int
    data: str = "digits"

    def __call__(self, *, backend: str) -> Report:
        source, n = read(self.name), self.n
        first, second = (parameter.arg for parameter in _definition(source).args.args)
        buffers = (
            Buffer(first, DTYPE, (n,), "input", Pattern(self.data)),
            Buffer(second, DTYPE, (1,), "output"),
        )
        args = ArrayArg(first), ArrayArg(second)
        launch = Launch(dim3(1), dim3(n), n * CELL_BYTES, kernel_of(recipe(source)), args, args[1])
        settings: dict[str, str | int] = {"n": n, "block": n, "grid": 1}
        settings |= {"dtype": DTYPE, "op": "sum", "data": self.data}
        plan = Plan(self.title, buffers, (launch,), problems()["sum"], Answer.at(second), settings)
        return Report(execute(plan, backend=backend))
