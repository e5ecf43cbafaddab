"""All that a check's plan is made from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...compiler.outline import Parameter
from ...compiler.parameter_names import suggests
from ...core.data.patterns import Pattern
from ...core.geometry import Geometry, trimmed
from ...core.plan import Answer
from ...core.problems import Problem
from ...core.problems.framing import EPSILON, Framing
from ...core.problems.reference import Number
from ...core.problems.user_reference import Function
from ...core.ptx.kernel import Kernel

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Role:
    parameter: Parameter
    role: str
    """One of `ARRAY_ROLES` or `SCALAR_ROLES`; `value` for another scalar, or `unknown` until it has one."""
    value: Number | None = None
    """A scalar's value, or what fills an array."""
    shape: Shape | None = None
    """Where the user or the source gave one."""
    assumed: bool = False
    """Whether the value is ours: one that changes nothing, such as 1 for a scale."""

    @property
    def name(self) -> str:
        return self.parameter.name


@dataclass(frozen=True)
class Claim:
    """That some cells hold the answer to a problem."""

    answer: Answer
    problem: Problem | None = None
    framing: Framing = Framing()
    inputs: tuple[str, ...] = ()
    """In the order in which the problem takes them."""


@dataclass(frozen=True, eq=False)
class Setup:
    kernel: Kernel
    roles: tuple[Role, ...]
    shape: Shape
    geometry: Geometry
    data: Pattern | np.ndarray
    epsilon: float = EPSILON
    launch_line: int = 0
    """Where the shared bytes were read."""
    bins: int = 10
    passes: str | None = None
    sizes: Mapping[str, Shape] = field(default_factory=dict)
    starts: Mapping[str, Number] = field(default_factory=dict)
    """Both by array, where its role does not say."""
    claim: Claim | None = None
    others: tuple[Claim, ...] = ()
    """The kernel's further results."""
    written: tuple[str, ...] = ()
    reference: Function | None = None

    @property
    def n(self) -> int:
        return math.prod(self.shape)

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
    def inputs(self) -> list[Role]:
        """The data first."""
        if self.claim and self.claim.inputs:
            return [self.arrays[name] for name in self.claim.inputs]
        return sorted(self.named("input"), key=lambda role: suggests(role.name, "per column"))

    @property
    def dtype(self) -> str:
        return self.inputs[0].parameter.dtype

    @property
    def arrays(self) -> dict[str, Role]:
        return {role.name: role for role in self.roles if role.parameter.ndim}

    def for_reference(self, values: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        """The inputs in the kernel's order. In C++ they are flat, but a reference gets n's shape."""
        arrays = (values[role.name] for role in self.named("input"))
        return [array.reshape(self.shape) if array.size == self.n else array for array in arrays]

    def named(self, role: str) -> list[Role]:
        return [each for each in self.roles if each.role == role]
