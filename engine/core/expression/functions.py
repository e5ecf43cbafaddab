"""The NumPy functions that an expression may call, each with the size of its result and its work, known
before it runs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Estimate = Callable[..., float]
"""Takes the arguments of a call, and returns an upper bound."""


def size_of(value: Any) -> int:
    """How many cells a value has.

    An empty axis counts as one cell, because a sum along it fills the other axes.
    """
    if isinstance(value, type):
        return 1
    if isinstance(value, tuple | list):
        return sum(map(size_of, value))
    return math.prod(max(1, length) for length in np.shape(value))


def all_cells(*arguments: Any, **options: Any) -> int:
    return size_of([*arguments, *options.values()])


def _broadcast(*arguments: Any, **options: Any) -> int:
    shape = np.broadcast_shapes(*map(np.shape, [*arguments, *options.values()]))
    return math.prod(max(1, length) for length in shape)


def _product(*arguments: Any, **_: Any) -> int:
    return math.prod(map(size_of, arguments[:2]))


def _shape(shape: Any, *_: Any, **__: Any) -> float:
    return math.prod(max(1, abs(float(length))) for length in np.ravel(shape)[:64])


def _range(*bounds: Any, dtype: Any = None) -> float:
    start, stop, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    return abs((float(stop) - float(start)) / float(step)) + 1


def _square(rows: int, columns: int | None = None, *_: Any, **__: Any) -> float:
    return (abs(float(rows)) + 1) * (abs(float(rows if columns is None else columns)) + 1)


def _padded(array: Any, pad_width: Any, *_: Any, **__: Any) -> float:
    widths = np.broadcast_to(pad_width, (np.ndim(array), 2)).astype(float)
    return float(np.prod(np.shape(array) + np.abs(widths).sum(axis=1)))


def _bins(values: Any, weights: Any = None, minlength: int = 0) -> float:
    return max(float(np.max(values, initial=0)) + 1, float(minlength))


def _histogram(values: Any, bins: Any = 10, range: Any = None, weights: Any = None) -> float:
    return abs(float(bins)) if np.ndim(bins) == 0 else size_of(bins)


def _taken(array: Any, indices: Any, axis: int | None = None) -> float:
    return size_of(indices) * (1 if axis is None else size_of(array) / max(1, np.shape(array)[axis]))


def _matmul_cells(left: Any, right: Any) -> int:
    first, second = np.shape(left), np.shape(right)
    columns = second[-1] if len(second) > 1 else 1
    return math.prod(np.broadcast_shapes(first[:-2], second[:-2])) * math.prod(first[-2:-1]) * columns


def _matmul_work(left: Any, right: Any) -> float:
    # Floats go through BLAS, which is far quicker per multiplication than NumPy's own loops.
    speed = 64 if np.result_type(np.asarray(left), np.asarray(right)) in (np.float32, np.float64) else 1
    return _matmul_cells(left, right) * np.shape(left)[-1] / speed


def _remainder_work(left: Any, right: Any) -> float:
    # The C library takes one step for each bit by which the dividend is larger than the divisor.
    bits = np.max(np.frexp(left)[1], initial=0) - np.min(np.frexp(right)[1], initial=0)
    return _broadcast(left, right) * (2 + int(bits) / 8)


def _joined(join: Callable[..., Any]) -> Callable[..., Any]:
    def call(arrays: Any, *arguments: Any, **options: Any) -> Any:
        if not isinstance(arrays, tuple | list):
            raise TypeError("give it a list of arrays, such as [a, b]")
        return join(arrays, *arguments, **options)

    return call


def _dot(left: Any, right: Any) -> Any:
    return np.multiply(left, right) if 0 in (np.ndim(left), np.ndim(right)) else np.matmul(left, right)


def _einsum_work(subscripts: str, *operands: Any) -> float:
    if "." in subscripts:
        raise ValueError("give every axis a letter, in place of the dots")
    lengths: dict[str, int] = {}
    for letters, operand in zip(subscripts.replace(" ", "").split("->")[0].split(","), operands, strict=True):
        for letter, length in zip(letters, np.shape(operand), strict=True):
            lengths[letter] = max(length, lengths.get(letter, 1))
    return math.prod(lengths.values()) * len(operands) / 8


def _einsum_cells(subscripts: str, *operands: Any) -> float:
    inputs, arrow, kept = subscripts.replace(" ", "").partition("->")
    lengths = list(
        zip(
            inputs.replace(",", ""),
            (length for operand in operands for length in np.shape(operand)),
            strict=False,
        )
    )
    letters = set(kept) if arrow else {letter for letter, _ in lengths if inputs.count(letter) == 1}
    return math.prod(
        max((length for name, length in lengths if name == letter), default=1) for letter in letters
    )


@dataclass(frozen=True)
class AllowedFunction:
    call: Callable[..., Any]
    cells: Estimate = all_cells
    """The size of the result. Unless it is given, the result is no larger than the arguments together."""
    work: Estimate | None = None
    """Operations on cells, where they are more than one pass over the arguments and the result."""
    positional: int = 3
    """How many arguments may be given without a name. NumPy takes the next one as an array to write into."""


def _slow(
    call: Callable[..., Any], times: int, cells: Estimate = all_cells, positional: int = 3
) -> AllowedFunction:
    """A function that takes about as long as `times` passes over its cells."""
    return AllowedFunction(
        call, cells, lambda *arguments, **options: times * cells(*arguments, **options), positional
    )


def _view(call: Callable[..., Any]) -> AllowedFunction:
    """A function that only looks at the same cells in another way.

    Its result is measured once it is there.
    """
    return AllowedFunction(call, lambda *_, **__: 0, positional=5)


_ELEMENTWISE = """
    add subtract multiply divide true_divide negative positive abs absolute fabs sign signbit copysign sqrt
    square reciprocal maximum minimum fmax fmin floor ceil rint trunc isnan isinf isfinite heaviside equal
    not_equal less less_equal greater greater_equal logical_and logical_or logical_not logical_xor
    bitwise_and bitwise_or bitwise_xor bitwise_count invert left_shift right_shift
"""
_SLOW_ELEMENTWISE = """
    power exp exp2 expm1 log log2 log10 log1p logaddexp cbrt hypot sin cos tan arcsin arccos arctan arctan2
    sinh cosh tanh arcsinh arccosh arctanh
"""
_REDUCING = """
    sum prod mean std var max min amax amin argmax argmin any all ptp nansum nanmax nanmin nanmean
    count_nonzero cumsum cumprod
"""
_MOVING = """
    array asarray copy ravel append flip fliplr flipud rot90 trace diagonal zeros_like ones_like full_like
    nonzero flatnonzero
"""
_ALSO_METHODS = """
    sum prod mean std var max min argmax argmin any all cumsum cumprod clip round dot ravel copy squeeze
    swapaxes repeat take trace diagonal argsort nonzero
"""
_OPTIONS = """
    axis axes keepdims dtype ddof initial mode constant_values minlength weights bins range ord k side
    decimals
"""

FUNCTIONS: dict[str, AllowedFunction] = {
    **{
        name: AllowedFunction(getattr(np, name), _broadcast, positional=getattr(np, name).nin)
        for name in _ELEMENTWISE.split()
    },
    **{
        name: _slow(getattr(np, name), 2, _broadcast, getattr(np, name).nin)
        for name in _SLOW_ELEMENTWISE.split()
    },
    **{name: AllowedFunction(getattr(np, name), positional=2) for name in _REDUCING.split()},
    **{name: AllowedFunction(getattr(np, name), positional=2) for name in _MOVING.split()},
    **{
        name: _view(getattr(np, name))
        for name in ("transpose", "swapaxes", "moveaxis", "squeeze", "expand_dims", "broadcast_to")
    },
    **{
        name: _slow(getattr(np, name), 8, positional=2)
        for name in ("sort", "argsort", "median", "searchsorted")
    },
    **{name: AllowedFunction(getattr(np, name), _shape) for name in ("zeros", "ones", "full")},
    **{name: AllowedFunction(getattr(np, name), _square) for name in ("eye", "tri")},
    **{
        name: AllowedFunction(
            getattr(np, name), lambda array, *_, **__: size_of(array) ** (2 if np.ndim(array) < 2 else 1)
        )
        for name in ("tril", "triu")
    },
    **{
        name: _slow(np.vectorize(getattr(math, name), otypes=[float]), 24, positional=1)
        for name in ("erf", "erfc")
    },
    **{
        name: AllowedFunction(getattr(np, name), work=lambda a, v, *_, **__: _product(a, v) / 4)
        for name in ("convolve", "correlate")
    },
    **{
        f"{name}.{method}": AllowedFunction(getattr(getattr(np, name), method), positional=2)
        for name in (
            "add",
            "multiply",
            "maximum",
            "minimum",
            "logaddexp",
            "bitwise_and",
            "bitwise_or",
            "bitwise_xor",
        )
        for method in ("reduce", "accumulate")
    },
    **{
        f"{name}.reduceat": AllowedFunction(
            getattr(np, name).reduceat,
            lambda array, indices, axis=0: _taken(array, indices, axis),
            lambda array, indices, axis=0: size_of(array) * (1 + int(np.count_nonzero(np.diff(indices) < 0))),
        )
        for name in ("add", "maximum", "minimum")
    },
    **{
        name: AllowedFunction(getattr(np, name), _broadcast, _remainder_work, 2)
        for name in ("floor_divide", "mod", "remainder", "fmod")
    },
    **{
        name: AllowedFunction(_joined(getattr(np, name)), positional=2)
        for name in ("concatenate", "stack", "hstack", "vstack", "column_stack")
    },
    "unique": _slow(lambda array: np.unique(array), 8),
    "where": AllowedFunction(np.where, _broadcast),
    "clip": AllowedFunction(np.clip, _broadcast),
    "round": AllowedFunction(np.round, work=lambda array, decimals=0: abs(float(decimals)), positional=2),
    "roll": AllowedFunction(
        lambda array, shift, axis=None: np.roll(array, shift, axis),
        work=lambda array, *_, **__: size_of(array) + 4 ** np.ndim(array),
    ),
    "reshape": AllowedFunction(np.reshape, positional=2),
    "diff": AllowedFunction(lambda array, axis=-1: np.diff(array, axis=axis), positional=1),
    "diag": AllowedFunction(
        lambda array: np.diag(array), lambda array: size_of(array) ** (2 if np.ndim(array) < 2 else 1)
    ),
    "arange": AllowedFunction(np.arange, _range),
    "pad": _slow(np.pad, 4, _padded),
    "repeat": AllowedFunction(
        np.repeat, lambda array, repeats, axis=None: size_of(array) * float(np.max(repeats))
    ),
    "tile": AllowedFunction(np.tile, lambda array, reps: size_of(array) * _shape(reps)),
    "outer": AllowedFunction(np.outer, _product, positional=2),
    "take": AllowedFunction(np.take, _taken),
    "take_along_axis": AllowedFunction(np.take_along_axis, _taken),
    "bincount": AllowedFunction(np.bincount, _bins),
    "histogram": AllowedFunction(np.histogram, _histogram, lambda values, *_, **__: 8 * size_of(values)),
    "matmul": AllowedFunction(np.matmul, _matmul_cells, _matmul_work, positional=2),
    "dot": AllowedFunction(
        _dot,
        lambda left, right: (
            _matmul_cells(left, right) if np.ndim(left) and np.ndim(right) else _product(left, right)
        ),
        lambda left, right: _matmul_work(left, right) if np.ndim(left) and np.ndim(right) else 0,
    ),
    "vdot": AllowedFunction(np.vdot),
    "einsum": AllowedFunction(np.einsum, _einsum_cells, _einsum_work, positional=6),
    "linalg.norm": AllowedFunction(
        lambda array, ord=2, axis=None, keepdims=False: np.linalg.vector_norm(
            array, ord=ord, axis=axis, keepdims=keepdims
        )
    ),
    "sliding_window_view": _view(np.lib.stride_tricks.sliding_window_view),
    "len": _view(len),
}
FUNCTIONS["lib.stride_tricks.sliding_window_view"] = FUNCTIONS["sliding_window_view"]

TYPES: dict[str, type] = {
    **{
        name: getattr(np, name)
        for name in "float16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64".split()
    },
    **{"int": np.int64, "float": np.float64, "bool": np.bool_},
}

METHODS: dict[str, AllowedFunction] = {
    **{name: FUNCTIONS[name] for name in _ALSO_METHODS.split()},
    "flatten": FUNCTIONS["ravel"],
    "reshape": AllowedFunction(lambda array, *shape: np.asarray(array).reshape(*shape), positional=9),
    "transpose": _view(lambda array, *axes: np.asarray(array).transpose(*axes)),
    "astype": AllowedFunction(lambda array, dtype: np.asarray(array).astype(dtype)),
}

CONSTANTS: dict[str, float | None] = {
    "pi": math.pi,
    "e": math.e,
    "inf": math.inf,
    "nan": math.nan,
    "newaxis": None,
}

OPTIONS = frozenset(_OPTIONS.split())
"""The arguments that may be given by name. `out` is not one of them."""

WORDS = frozenset("constant edge reflect symmetric wrap full same valid left right".split())
"""The strings that mean something to these functions, apart from a type's name and the subscripts of
`einsum`."""
