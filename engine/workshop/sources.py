"""The tour's own kernels. They are read, never imported: Numba may not be installed."""

import ast
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from ..analysis.report import Report
from ..compiler.numba_kernel import kernel_of
from ..compiler.numba_recipe import Recipe
from ..core.geometry import Geometry, dim3
from ..data.patterns import Pattern
from ..plan import Answer, ArrayArg, Buffer, Launch, Plan
from ..problems import problems
from ..running.execute import execute

DTYPE = "float32"
CELL_BYTES = np.dtype(DTYPE).itemsize


def read(name: str) -> str:
    return (Path(__file__).parent / "kernels" / f"{name.replace('-', '_')}.py").read_text(encoding="utf-8")


def recipe(source: str) -> Recipe:
    return Recipe.of(source, _definition(source).name, (f"{DTYPE}[::1]",) * 2)


def _definition(source: str) -> ast.FunctionDef:
    return next(node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))


def cell_a_thread(blocks: int, threads: int) -> Geometry:
    return Geometry(dim3(blocks), dim3(threads), threads * CELL_BYTES)


@dataclass(frozen=True, eq=False)
class Workload:
    """One launch of a `kernel(values, output)`."""

    n: int
    geometry: Geometry
    data: Pattern | np.ndarray
    op: str = "sum"
    result: Literal["first", "partials"] = "first"

    def plan(self, source: str, title: str) -> Plan:
        """For the package's own sources only, whose PTX comes with it."""
        sizes = self.geometry
        first, second = (parameter.arg for parameter in _definition(source).args.args)
        count = sizes.blocks if self.result == "partials" else 1
        buffers = (
            Buffer(first, DTYPE, (self.n,), "input", self.data),
            Buffer(second, DTYPE, (count,), "output"),
        )
        args = ArrayArg(first), ArrayArg(second)
        kernel = kernel_of(recipe(source))
        launch = Launch(sizes.grid, sizes.block, sizes.shared_bytes, kernel, args, args[1])
        answer = Answer.at(second, "partials" if self.result == "partials" else "value", count)
        settings: dict[str, str | int] = {"n": self.n, "block": sizes.threads, "grid": sizes.blocks}
        settings |= {"dtype": DTYPE, "op": self.op}
        settings["data"] = self.data.name if isinstance(self.data, Pattern) else "distinct values"
        return Plan(title, buffers, (launch,), problems()[self.op], answer, settings)


@dataclass(frozen=True)
class OneBlock:
    """A run of one of these kernels in a single block, with a thread for every value."""

    name: str
    title: str
    n: int
    data: str = "digits"

    def __call__(self, *, backend: str) -> Report:
        plan = Workload(self.n, cell_a_thread(1, self.n), Pattern(self.data)).plan(
            read(self.name), self.title
        )
        return Report(execute(plan, backend=backend))
