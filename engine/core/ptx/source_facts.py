"""What a kernel's source says and its PTX does not. Each language's folder in `compiler` reads it."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Control:
    """An `if` or a loop, by its lines."""

    lines: range
    condition: range
    function: range
    is_if: bool
    returning: tuple[range, ...] = ()
    """Its arms that end in a `return`."""
    bare: bool = False
    """Whether that `return` is all it holds."""


@dataclass(frozen=True)
class SharedArray:
    """A shared array's declaration, in a language whose PTX only numbers its arrays."""

    name: str
    dynamic: bool
    function: range
    """The lines of the function that declares it."""


@dataclass(frozen=True)
class StructArray:
    """A shared array of structs whose fields all have one size, with no padding between them."""

    name: str
    field_bytes: int
    fields: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class SourceFacts:
    parameter_names: tuple[str, ...] = ()
    """In the order of the kernel's parameter list. Empty if its definition was not found."""
    accessors: Mapping[int, int] = field(default_factory=dict)
    """By the position of each parameter that is a PyTorch accessor: the bytes of each of its sides."""
    controls: tuple[Control, ...] = ()
    variable_names: Mapping[str, str] = field(default_factory=dict)
    """The source's name for each variable whose name is mangled in the PTX."""
    shared_arrays: tuple[SharedArray, ...] = ()
    """In the order of the source."""
    struct_arrays: tuple[StructArray, ...] = ()
    shared_shapes: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """The sides of each shared array that is declared with several; 0 for one that cannot be worked out."""
    integer_casts: frozenset[int] = frozenset()
    """The lines on which the author wrote a cast to an integer. An accidental one has the same PTX."""
    float_casts: frozenset[int] = frozenset()
    """The lines on which the author wrote a cast to a narrower float."""
