"""Run a built-in algorithm: from a user's settings to a plan, and on to a report."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np

from ..analysis.report import Report
from ..core.choices import either, quoted, whole
from ..core.errors import InputError
from ..core.number_types import DTYPES
from ..data.arrays import as_numbers, held_as, require_count
from ..data.patterns import Pattern
from ..kernels import Algorithm, algorithm_named
from ..plan import Answer, Buffer, Plan
from ..problems import problems
from ..problems.framing import Framing
from ..running.execute import execute

MAX_VALUES = 1 << 28
MAX_WIDTH = 1024
DEFAULT_N = 64
DEFAULT_WIDTH = 4


def default_block(algorithm: str, n: int) -> int:
    """The smallest block with a thread for every value, up to 256 threads."""
    chosen = algorithm_named(algorithm)
    values = n * DEFAULT_WIDTH if chosen.vectors else n
    return next(size for size in chosen.blocks if size >= min(values, 256))


def plan(
    algorithm: str = "sequential",
    n: int | None = None,
    block: int | None = None,
    dtype: str = "float32",
    op: str = "sum",
    data: str | np.ndarray = "digits",
    seed: int = 0,
    width: int = DEFAULT_WIDTH,
) -> Plan:
    """Check the settings and lay out the launches. `data` is a pattern's name, or the numbers themselves.

    For an algorithm on vectors, `n` counts vectors of `width` numbers; own data has a vector a row.
    """
    chosen = algorithm_named(algorithm)
    if not isinstance(dtype, str) or dtype not in DTYPES:
        raise InputError(f"There is no type {dtype!r}. Choose from {', '.join(DTYPES)}.")
    op = "sum" if chosen.vectors and op == "mean" else op
    if op not in chosen.ops:
        raise InputError(f"{algorithm} has no operation {op!r}. Choose {either(chosen.ops)}.")
    if isinstance(data, str):
        values = _generated(chosen, DEFAULT_N if n is None else n, width, dtype, data, seed)
    else:
        values = _own(chosen, n, dtype, data)
    n = values.shape[0]
    block = default_block(algorithm, n) if block is None else _block(chosen, block)

    all_nan = isinstance(values.contents, np.ndarray) and bool(np.isnan(values.contents).all())
    passes = chosen.passes(values, op, block, all_nan)
    settings: dict[str, str | int] = {"algorithm": algorithm, "n": n, "block": block, "dtype": dtype}
    settings["op"] = "mean" if chosen.vectors else op
    settings |= {"data": data, "seed": int(seed)} if isinstance(data, str) else {"data": "own numbers"}
    result = passes.buffers[-1]
    answer = Answer.at(result.name, "vector" if chosen.vectors else "value", result.size)
    problem = problems()[str(settings["op"])]
    framing = Framing("column", values.shape[1]) if chosen.vectors else Framing()
    buffers = (values, *passes.buffers)
    return Plan(chosen.title, buffers, passes.launches, problem, answer, settings, passes.depth, framing)


def run(
    algorithm: str = "sequential",
    n: int | None = None,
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
    """Run a built-in algorithm. `n` defaults to 64, or to all of one's own numbers."""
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


def _shape(algorithm: Algorithm, n: Any, width: Any) -> tuple[int, ...]:
    if not algorithm.vectors:
        return (whole(n, "The array size n", 1, MAX_VALUES, " (2^28 on a GPU; 2^22 on the CPU model)"),)
    width = whole(width, "The length of a vector", 1, MAX_WIDTH)
    return whole(n, f"The number n of vectors of {width}", 1, MAX_VALUES // width), width


def _generated(algorithm: Algorithm, n: Any, width: Any, dtype: str, name: str, seed: Any) -> Buffer:
    pattern = Pattern(name, whole(seed, "The seed", 0, 2**63 - 1))
    pattern.require_fit(dtype)
    return _input(algorithm, dtype, _shape(algorithm, n, width), pattern)


def _own(algorithm: Algorithm, n: int | None, dtype: str, data: Any) -> Buffer:
    numbers = as_numbers(data)
    numbers = numbers.reshape(len(numbers), -1) if algorithm.vectors else numbers.reshape(-1)
    require_count(quoted(n), len(numbers), n in (None, len(numbers)))
    return _input(
        algorithm,
        dtype,
        _shape(algorithm, len(numbers), numbers.shape[-1]),
        held_as(numbers, dtype, "Choose float64."),
    )


def _input(algorithm: Algorithm, dtype: str, shape: tuple[int, ...], data: Pattern | np.ndarray) -> Buffer:
    return Buffer("vectors" if algorithm.vectors else "values", dtype, shape, "input", data)
