"""The user's choices for one check, validated. None means: work it out, and say so."""

import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from ..compiler import limits
from ..compiler.arguments import choice, number
from ..compiler.settings import CompileSettings
from ..core.check_settings import CHECK_SETTINGS
from ..core.data.arrays import as_numbers, require_count
from ..core.data.counts import Size, parse_count, parse_size
from ..core.data.patterns import PATTERNS, Pattern
from ..core.errors import InputError, LimitError
from ..core.expression import names_in
from ..core.geometry import show
from ..core.number_types import INPUT_TYPES
from ..core.problems import problems
from ..core.problems.framing import Per
from ..core.problems.user_reference import Function
from ..core.text import quoted
from ..core.wording import Message, Option

SCALAR_ROLES = ("count", "block", "blocks", "rows", "columns", "vectors", "bins", "epsilon")


@dataclass(frozen=True, eq=False)
class Options:
    shape: tuple[int, ...] | None = None
    """The shape of the input."""
    block: tuple[int, ...] | None = None
    grid: tuple[int, ...] | None = None
    shared_bytes: int | None = None
    dtype: str | None = None
    op: str | None = None
    data: Pattern | np.ndarray = Pattern("digits")
    data_was_given: bool = False
    result: str | None = None
    kernel: str | None = None
    args: Mapping[str, str] = field(default_factory=dict)
    passes: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    """The text of the user's own headers, by the name that includes them."""
    include: tuple[str, ...] = ()
    """The folders that may hold more of them."""
    architecture: int | None = None
    """The compute capability of the card that is to run it, such as 75."""
    per: Per | None = None
    epsilon: float | None = None
    reference: Function | None = None
    expect: str = ""
    """A NumPy expression over the kernel's parameters, for what the output should be."""
    host_types: bool = True
    """Whether a script's own arrays give the types that a Numba kernel leaves open."""
    assume_macros: bool = True
    """Whether a macro that the source uses, and does not define, is given a value."""

    @property
    def for_compiler(self) -> CompileSettings:
        return CompileSettings(
            shape=self.shape,
            block=self.block,
            dtype=self.dtype,
            args=self.args,
            kernel=self.kernel,
            headers=self.headers,
            include=self.include,
            architecture=self.architecture,
            host_types=self.host_types,
            assume_macros=self.assume_macros,
            one_type=bool(self.passes),
        )

    @classmethod
    def of(
        cls,
        *,
        n: Size | None = None,
        block: Size | None = None,
        grid: Size | None = None,
        shared_bytes: int | str | None = None,
        dtype: Any = None,
        op: str | None = None,
        data: Any = None,
        seed: int = 0,
        result: str | None = None,
        kernel: str | None = None,
        args: Mapping[str, Any] | None = None,
        passes: str | None = None,
        headers: Mapping[str, str] | None = None,
        include: Sequence[str] = (),
        architecture: int | None = None,
        per: str | None = None,
        epsilon: float | str | None = None,
        reference: Function | None = None,
        expect: str | None = None,
        host_types: bool = True,
        assume_macros: bool = True,
    ) -> "Options":
        shape = None if n is None else parse_size("n", n, commas=False)
        named = Pattern(data or "digits", seed) if isinstance(data, str | None) else data
        values = named if isinstance(named, Pattern) else as_numbers(data)
        if isinstance(values, np.ndarray):
            shape = shape or values.shape
            require_count(show(shape), values.size, math.prod(shape) == values.size)
            dtype = dtype or (
                values.dtype if isinstance(data, np.ndarray) and values.dtype.name in INPUT_TYPES else None
            )
        if shape and math.prod(shape) > limits.INPUTS:
            raise LimitError(
                f"n is {math.prod(shape):,}; the limit is {limits.INPUTS:,}. A fault shows with fewer."
            )
        shared_bytes = parse_count(shared_bytes) if isinstance(shared_bytes, str) else shared_bytes
        if shared_bytes is not None and not (
            isinstance(shared_bytes, numbers.Integral) and 0 <= shared_bytes <= limits.SHARED_BYTES
        ):
            raise InputError(f"Shared bytes must be from 0 to {limits.SHARED_BYTES:,}, not {shared_bytes}.")
        if reference is not None and not callable(reference):
            raise InputError("reference must be a function of the kernel's inputs, as NumPy arrays.")
        if expect is not None and not isinstance(expect, str):
            raise InputError('expect must be text, such as "A @ B". Give a function as reference.')
        if expect := (expect or "").strip():
            names_in(expect)  # so that a mistake in it is refused before anything is compiled
        said = "The reference" if reference else "The expected output" if expect else ""
        if said and (extra := "op" if op else "per" if per else "expect" if reference and expect else ""):
            raise InputError(Message(f"{said} says what to compute. Leave ", Option(extra), " out."))
        return cls(
            shape,
            None if block is None else _within("block", parse_size("block", block), limits.BLOCK),
            None if grid is None else _within("grid", parse_size("grid", grid), limits.GRID),
            None if shared_bytes is None else int(shared_bytes),
            choice("dtype", getattr(dtype, "__name__", dtype), choices_of("dtype")),
            choice("op", op, choices_of("op")),
            values,
            data is not None,
            choice("result", result, choices_of("result")),
            kernel,
            {name: str(value).strip() for name, value in (args or {}).items()},
            choice("passes", passes, choices_of("passes")),
            dict(headers or {}),
            tuple(map(str, include)),
            architecture,
            cast(Per | None, choice("per", per, choices_of("per"))),
            None if epsilon is None else _epsilon(epsilon),
            reference,
            expect or "",
            host_types,
            assume_macros,
        )


def choices_of(setting: str) -> dict[str, str]:
    """The values that a setting takes, each with its words. Empty for one that is typed freely."""
    listed = {
        "op": {name: problem.title for name, problem in problems().items()} | {"none": "something else"},
        "data": {name: name for name in PATTERNS},
        "dtype": {name: name for name in INPUT_TYPES},
    }
    return listed.get(setting) or dict(CHECK_SETTINGS[setting].choices)


def _within(what: str, dimensions: tuple[int, ...], most: tuple[int, ...]) -> tuple[int, ...]:
    if what == "block" and math.prod(dimensions) > limits.BLOCK_THREADS:
        raise InputError(
            f"A block has at most {limits.BLOCK_THREADS:,} threads, not {math.prod(dimensions):,}. "
            "Such a launch fails, and the kernel never runs."
        )
    if any(have > limit for have, limit in zip(dimensions, most, strict=False)):
        raise InputError(f"CUDA allows a {what} of at most {show(most)}, not {show(dimensions)}.")
    return dimensions


def _epsilon(given: float | str) -> float:
    value = number(str(given))
    if value is None or not 0 <= value < math.inf:
        raise InputError(f"Epsilon must be a number from 0 up, such as 1e-5; not {quoted(str(given))}.")
    return float(value)
