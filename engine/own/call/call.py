"""Everything that a check's plan is made from, with where each value came from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...compiler.arguments import ARRAY_ROLES
from ...compiler.outline import Parameter
from ...core.data.patterns import Pattern
from ...core.geometry import Geometry, dim3, trimmed
from ...core.problems.problem import Problem, Shape
from ...core.problems.reference import Number
from ...core.problems.user_reference import Function
from ...core.ptx.kernel import Kernel
from ...core.settings import Source
from ..recognition.claim import Claim


@dataclass(frozen=True, eq=False)
class Argument:
    parameter: Parameter
    role: str
    """One of `ARRAY_ROLES`; one of `SCALAR_ROLES`; or `value` for any other scalar."""
    value: Number | None = None
    """A scalar's value, or what every cell of an array starts as. None for an input that holds the data."""
    shape: Shape = ()
    source: Source = "assumed"
    """Of a scalar's value, or of an array's shape."""
    start_source: Source | None = None
    """Of an array's first contents. None where they do not matter, or are the data."""
    contents: Pattern | np.ndarray | None = None
    """For an input that holds something else than the data, such as indices."""
    same_as: str = ""
    """An earlier parameter that the host passes the same array for."""

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def is_array(self) -> bool:
        """False also for a count that is passed in an array of one cell."""
        return self.role in ARRAY_ROLES

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True, eq=False)
class Call:
    kernel: Kernel
    arguments: tuple[Argument, ...]
    geometry: Geometry
    data_name: str
    """The array that n describes."""
    data: Pattern | np.ndarray = Pattern("digits")
    sources: Mapping[str, Source] = field(default_factory=dict)
    """Of the block, the grid and the shared bytes."""
    launch_line: int = 0
    """Where the shared bytes were read."""
    passes: str | None = None
    claim: Claim | None = None
    others: tuple[Claim, ...] = ()
    """The kernel's further results."""
    written: tuple[str, ...] = ()
    reference: Function | None = None
    """The user's own, as a function of `named("input")`."""
    expect: str = ""
    """The user's expression, which stands in for a reference."""
    audits_lost_work: bool = False
    """Whether inputs that get lost are a fault even though nothing says what the answer should be."""

    @cached_property
    def arrays(self) -> dict[str, Argument]:
        return {each.name: each for each in self.arguments if each.is_array}

    @cached_property
    def scalars(self) -> dict[str, Number]:
        return {each.name: each.value or 0 for each in self.arguments if not each.is_array}

    @property
    def shape(self) -> Shape:
        return self.arrays[self.data_name].shape

    @property
    def n(self) -> int:
        return math.prod(self.shape)

    @property
    def dtype(self) -> str:
        return self.arrays[self.data_name].parameter.dtype

    @property
    def block(self) -> Shape:
        return trimmed(self.geometry.block)

    @property
    def grid(self) -> Shape:
        return trimmed(self.geometry.grid)

    @property
    def span(self) -> int:
        """How many inputs fall to a block: its threads, times the inputs that each must take."""
        threads = self.geometry.threads
        return threads * math.ceil(self.n / (self.geometry.blocks * threads))

    @property
    def problem(self) -> Problem | None:
        return self.claim.problem if self.claim else None

    @property
    def is_compared(self) -> bool:
        """Whether anything says what the answer should be."""
        return bool(self.problem or self.reference or self.expect)

    @property
    def inputs(self) -> list[Argument]:
        """Those that the claim takes come first, in its order; without one, the data does."""
        first = self.claim.inputs if self.claim and self.claim.inputs else (self.data_name,)
        found = [each for each in self.named("input") if not each.same_as]
        return sorted(found, key=lambda each: first.index(each.name) if each.name in first else len(first))

    def named(self, role: str) -> list[Argument]:
        return [each for each in self.arguments if each.role == role]

    def with_argument(self, name: str, **changes: Any) -> "Call":
        changed = (replace(each, **changes) if each.name == name else each for each in self.arguments)
        return replace(self, arguments=tuple(changed))

    def with_shapes(self, shapes: Mapping[str, Shape]) -> "Call":
        changed = (replace(each, shape=shapes.get(each.name, each.shape)) for each in self.arguments)
        return replace(self, arguments=tuple(changed))

    def with_grid(self, grid: Shape) -> "Call":
        call = replace(self, geometry=replace(self.geometry, grid=dim3(grid)))
        for each in self.named("blocks"):
            call = call.with_argument(each.name, value=math.prod(grid))
        return call


def size_of(role: str, shape: Shape, geometry: Geometry, width: int = 1) -> int | None:
    """The value of a scalar that has this role. `width` is that of the vectors in which the input comes."""
    n = math.prod(shape)
    sizes = {"count": n, "vectors": n // width, "rows": n // shape[-1], "columns": shape[-1]}
    return (sizes | {"block": geometry.threads, "blocks": geometry.blocks}).get(role)
