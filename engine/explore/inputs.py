"""A built-in algorithm's input, from the size and the data that a user chose."""

import math
from typing import Any

import numpy as np

from ..core.choices import quoted, whole
from ..core.data.arrays import as_numbers, held_as, require_count
from ..core.data.counts import parse_count_or_table
from ..core.data.patterns import Pattern
from ..core.errors import InputError
from ..core.geometry import show
from ..core.plan import Buffer
from ..core.problems import problems
from ..kernels import Algorithm

MAX_VALUES = 1 << 28
MAX_RESULTS = 1 << 22
"""The most values in an answer, since each one is fetched, compared and kept."""
MAX_WIDTH = 1024
DEFAULT_N = 64
DEFAULT_TABLE = (4, 32)
DEFAULT_WIDTH = 4

_NAMES = {None: "values", "row": "rows", "column": "vectors"}


def input_for(algorithm: Algorithm, n: Any, width: Any, dtype: str, data: Any, seed: Any) -> Buffer:
    n = as_size(n)
    contents: Pattern | np.ndarray
    if isinstance(data, str):
        contents = Pattern(data, whole(seed, "The seed", 0, 2**63 - 1))
        contents.require_fit(dtype)
        usual = DEFAULT_TABLE if algorithm.per == "row" else DEFAULT_N
        shape = shape_of(algorithm, usual if n is None else n, width)
        if data == "arange":
            held_as(np.array([math.prod(shape) - 1]), dtype, "Choose float32, or a smaller n.")
    else:
        contents = held_as(as_numbers(data), dtype, "Choose float64.")
        shape = _shape_of_own(algorithm, n, contents)
    _require_few_results(algorithm, shape)
    return Buffer(_NAMES[algorithm.per], dtype, shape, "input", contents)


def as_size(n: Any) -> Any:
    return parse_count_or_table(n) if isinstance(n, str) and not n.isdigit() else n


def shape_of(algorithm: Algorithm, n: Any, width: Any = DEFAULT_WIDTH) -> tuple[int, ...]:
    """The input's shape. A plain count is one row, and an algorithm without rows takes a table flat."""
    if isinstance(n, tuple | list):
        if len(n) != 2:
            raise InputError(
                f"The array size n is a count or ROWSxCOLUMNS, such as 4x32; not {show(n)[:40]}."
            )
        n, width = (whole(size, "Each of ROWSxCOLUMNS", 1, MAX_VALUES) for size in n)
        if not algorithm.vectors:
            count = _count(n * width)
            return (n, width) if algorithm.per else (count,)
    if not algorithm.vectors:
        return (1, _count(n)) if algorithm.per else (_count(n),)
    width = whole(width, "The length of a vector", 1, MAX_WIDTH)
    return whole(n, f"The number n of vectors of {width}", 1, MAX_VALUES // width), width


def _count(n: Any) -> int:
    return whole(n, "The array size n", 1, MAX_VALUES, " (2^28 on a GPU; 2^22 on the CPU model)")


def _shape_of_own(algorithm: Algorithm, n: Any, numbers: np.ndarray) -> tuple[int, ...]:
    if isinstance(n, tuple | list):
        shape = shape_of(algorithm, n)
        require_count(show(n), numbers.size, math.prod(shape) == numbers.size)
        return shape
    table = (len(numbers), numbers[0].size)
    # A list, or a file's only column, is one row, unless the rows are vectors to average.
    has_rows = algorithm.vectors or (algorithm.per and table[1] > 1)
    count = len(numbers) if has_rows else numbers.size
    require_count(quoted(n), count, n in (None, count))
    return shape_of(algorithm, table if has_rows else count)


def _require_few_results(algorithm: Algorithm, shape: tuple[int, ...]) -> None:
    each = algorithm.problem and problems()[algorithm.problem].answer == "each"
    results = math.prod(shape) if each else shape[0] if algorithm.per == "row" else 1
    if results > MAX_RESULTS:
        raise InputError(
            f"{algorithm.name} would give {results:,} results. Every one is compared with NumPy's, so the "
            f"limit is {MAX_RESULTS:,} (2^22). Choose a smaller n."
        )
