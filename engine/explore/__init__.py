"""Run a built-in algorithm: from a user's settings to a plan, and on to a report."""

from collections.abc import Callable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from ..analysis.report import Report
from ..backends.execute import execute
from ..core.choices import either, quoted
from ..core.data.counts import Size
from ..core.errors import InputError
from ..core.geometry import show
from ..core.number_types import HALVES
from ..core.plan import Answer, Buffer, Plan
from ..core.problems import problems
from ..core.problems.framing import Framing
from ..kernels import Algorithm, algorithm_named
from .inputs import DEFAULT_WIDTH, input_for


def default_block(algorithm: Algorithm, shape: tuple[int, ...]) -> int:
    """The smallest block with a thread for every value, or every value of a row, up to 256 threads."""
    values = shape[-1] if algorithm.per == "row" else shape[0] * DEFAULT_WIDTH ** (len(shape) - 1)
    return next(size for size in algorithm.blocks if size >= min(values, 256))


def plan(
    algorithm: str = "sequential",
    n: Size | None = None,
    block: int | None = None,
    dtype: str = "float32",
    op: str = "sum",
    data: str | np.ndarray = "digits",
    seed: int = 0,
    width: int = DEFAULT_WIDTH,
) -> Plan:
    """Check the settings and lay out the launches. `data` is a pattern's name, or the numbers themselves.

    `n` is a count, or rows and columns. For `column-mean`, a count is of vectors of `width` numbers.
    """
    chosen = algorithm_named(algorithm)
    if not isinstance(dtype, str) or dtype not in chosen.dtypes:
        raise InputError(
            f"{algorithm} does not work with the type {dtype!r}. Choose from {', '.join(chosen.dtypes)}."
        )
    choices = (chosen.problem,) if chosen.problem else chosen.ops
    if op not in (*choices, *chosen.ops):
        raise InputError(f"{algorithm} has no operation {op!r}. Choose {either(choices)}.")
    values = input_for(chosen, n, width, dtype, data, seed)
    block = default_block(chosen, values.shape) if block is None else _block(chosen, block)
    planned = lay_out(chosen, values, block, "sum" if chosen.problem else op)
    origin: dict[str, str | int] = (
        {"data": data, "seed": int(seed)} if isinstance(data, str) else {"data": "own numbers"}
    )
    return replace(planned, settings={**planned.settings, **origin})


def lay_out(algorithm: Algorithm, values: Buffer, block: int, op: str = "sum") -> Plan:
    """The plan for settings that are known to be allowed."""
    all_nan = isinstance(values.contents, np.ndarray) and bool(np.isnan(values.contents).all())
    passes = algorithm.passes(values, op, block, all_nan)
    problem, result = problems()[algorithm.problem or op], passes.buffers[-1]
    n = show(values.shape) if algorithm.per == "row" else values.shape[0]
    settings = {
        "algorithm": algorithm.name,
        "n": n,
        "block": block,
        "dtype": values.dtype,
        "op": problem.name,
    }
    several = algorithm.per or problem.answer != "one"
    answer = Answer.at(result.name, "vector" if several else "value", result.size)
    adds_in = passes.variant.dtype if values.dtype in HALVES else ""
    framing = Framing(algorithm.per, values.shape[1] if algorithm.per else 0, adds_in=adds_in)
    buffers = (values, *passes.buffers)
    return Plan(algorithm.title, buffers, passes.launches, problem, answer, settings, passes.depth, framing)


def run(
    algorithm: str = "sequential",
    n: Size | None = None,
    block: int | None = None,
    dtype: str = "float32",
    op: str = "sum",
    data: str | np.ndarray = "digits",
    seed: int = 0,
    backend: str = "auto",
    show_pass: int = 0,
    show_block: int = 0,
    progress: Callable[[float], None] | None = None,
) -> Report:
    """Run a built-in algorithm. `n` defaults to 64 or 4x32, or to all of one's own numbers."""
    planned = plan(algorithm, n, block, dtype, op, data, seed)
    shown = planned.shown(show_pass, show_block)
    return Report(execute(planned, backend=backend, shown=shown, progress=progress))


def _block(algorithm: Algorithm, block: Any) -> int:
    if isinstance(block, Integral) and block in algorithm.blocks:
        return int(block)
    why = "works on whole warps of 32 threads, and " if algorithm.blocks[0] == 32 else ""
    raise InputError(
        f"{algorithm.name} cannot run with a block of {quoted(block)}: it {why}needs a power of two up to "
        f"CUDA's limit of 1024. Choose {either(algorithm.blocks)}."
    )
