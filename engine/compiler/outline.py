"""What a language's reader tells the rest about a source."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..core.geometry import show
from ..core.problems.reference import Number
from ..core.ptx.kernel import Kernel


@dataclass(frozen=True)
class Candidate:
    """A kernel that the text defines."""

    name: str
    line: int
    label: str
    """The name, with `:line` added where two kernels share it."""
    other_names: tuple[str, ...] = ()
    """It can also be chosen by these, such as its factory's."""


def candidates(found: list[tuple[str, int]]) -> tuple[Candidate, ...]:
    names = [name for name, _ in found]
    return tuple(Candidate(n, line, n if names.count(n) == 1 else f"{n}:{line}") for n, line in found)


@dataclass(frozen=True)
class Given:
    """The user's own sizes, for which the host code's launch is worked out again."""

    scalars: Mapping[str, Number] = field(default_factory=dict)
    shapes: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """Of the inputs. Both go by the kernel's parameter names."""
    block: tuple[int, ...] | None = None
    dtype: str | None = None
    constants: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Fill:
    """An array whose element i is `start + i * step`."""

    start: Number
    step: Number = 0


@dataclass(frozen=True, kw_only=True)
class HostLaunch:
    """A launch in the host code, as far as it can be read without running that code.

    A grid or shared size is None where it cannot be told, or was written for other sizes than the given ones.
    """

    line: int
    shape: tuple[int, ...] | None = None
    """The shape of the input."""
    block: tuple[int, ...] | None = None
    grid: tuple[int, ...] | None = None
    shared_bytes: int | None = None
    dtype: str | None = None
    scalars: Mapping[str, Number] = field(default_factory=dict)
    """By the kernel's parameter names."""
    template: tuple[str, ...] = ()
    """An argument that cannot be told is empty."""
    fills: Mapping[str, Fill] = field(default_factory=dict)
    lengths: Mapping[str, int] = field(default_factory=dict)
    """How many elements each array has."""
    dtypes: Mapping[str, str] = field(default_factory=dict)
    """Of a Python script's arrays."""

    @property
    def settings(self) -> dict[str, str]:
        """What is known of it, as keywords of `check`."""
        sizes = {"n": self.shape, "block": self.block, "grid": self.grid}
        known = {name: show(size) for name, size in sizes.items() if size}
        known |= {"shared_bytes": str(self.shared_bytes)} if self.shared_bytes else {}
        return known | ({"dtype": self.dtype} if self.dtype else {})


@dataclass(frozen=True)
class Parameter:
    """One of the kernel's parameters. A struct gives one for each field, named `struct.field`."""

    name: str
    dtype: str
    ndim: int = 0
    """0 for a scalar."""
    position: int = 0
    """In the kernel's parameter list."""
    slot: int = 0
    """The PTX parameter that holds its value or address."""
    offset: int = 0
    struct_bytes: int = 0
    """The size of the struct that it is a field of, at `offset`."""
    width: int = 1
    """4 for a pointer to float4."""
    default: Number | None = None
    x_axis: int = 0
    """Which axis of a 2-D array the kernel indexes by x."""
    length: int = 0
    """Of an array that the source itself declares."""
    const: bool = False
    """A pointer to const."""


@dataclass(frozen=True)
class Compiled:
    kernel: Kernel
    parameters: tuple[Parameter, ...]
    notes: tuple[str, ...] = ()
    constants: tuple[str, ...] = ()
    """The template parameters, macros and constants that `--arg` has set."""
    variables: tuple[Parameter, ...] = ()
    """Its `__device__` variables."""
    branches: tuple[tuple[int, Kernel], ...] = ()
    """Each version of a source that asks for `__CUDA_ARCH__`, with the oldest card that gets it."""
    fitted: tuple[str, ...] = ()
    """The template parameters that are true only because of this n."""
