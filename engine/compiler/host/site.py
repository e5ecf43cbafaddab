"""One place where the host code launches a kernel, in terms that can be worked out for any sizes."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from .terms import UNKNOWN, Term, fixed

START = fixed(0)


@dataclass(frozen=True)
class PassedArray:
    """What the host code passes for one array parameter, from where the pointer points."""

    shape: Term = UNKNOWN
    """Its value is a length or a tuple, in elements of the parameter's type."""
    fill: Term = UNKNOWN
    dtype: str | None = None
    memory: Hashable = None
    """What stands for the allocation that it lies in."""
    offset: Term = START
    """Where in that allocation it starts."""
    own_shape: bool = False
    """Whether the array knows its shape, as NumPy's do. An allocation may be larger than what is used."""


@dataclass(frozen=True, kw_only=True)
class Site:
    """The mappings go by the kernel's parameter names."""

    line: int
    grid: Term
    block: Term
    shared_bytes: Term
    scalars: Mapping[str, Term]
    arrays: Mapping[str, PassedArray]
    scalar_types: Mapping[str, str] = field(default_factory=dict)
    variables: Mapping[str, Term] = field(default_factory=dict)
    """The contents of the `__device__` and `__constant__` variables."""
    template: Mapping[str, Term | str] = field(default_factory=dict)
    conditions: tuple[Term, ...] = ()
    """All hold where it is reached."""
    constants: Mapping[str, Term] = field(default_factory=dict)
    """The host code's constants that the kernel uses too."""
    numbers: frozenset[int] = frozenset()
    """The whole numbers that are written out in the kernel."""
    kept: frozenset[int] = frozenset()
    """Sizes that are never scaled down, although the others may then fall below them."""
