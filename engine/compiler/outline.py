"""What a language's reader tells the rest about a source."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..core.problems.reference import Number
from ..core.ptx.kernel import Kernel


@dataclass(frozen=True)
class KernelCandidate:
    """A kernel that the text defines."""

    name: str
    line: int
    label: str
    """The name, with `:line` added where two kernels share it."""
    other_names: tuple[str, ...] = ()
    """It can also be chosen by these, such as its factory's."""
    left_out: bool = False
    """Whether an `#if` leaves it out, as the text stands. It is then chosen only by a name of its own."""


def candidates(found: list[tuple[str, int]]) -> tuple[KernelCandidate, ...]:
    names = [name for name, _ in found]
    return tuple(KernelCandidate(n, line, n if names.count(n) == 1 else f"{n}:{line}") for n, line in found)


@dataclass(frozen=True)
class Given:
    """The user's own sizes, for which the host code's launch is worked out again."""

    scalars: Mapping[str, Number] = field(default_factory=dict)
    shapes: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """Of the inputs. Both go by the kernel's parameter names."""
    block: tuple[int, ...] | None = None
    dtype: str | None = None
    constants: Mapping[str, str] = field(default_factory=dict)
    most_cells: int | None = None
    """In one array. A launch with more is scaled down, as far as that keeps its meaning."""
    most_threads: int | None = None


@dataclass(frozen=True)
class Fill:
    """An array's contents: `values` if they are listed, and otherwise `start + i * step` in cell i."""

    start: Number = 0
    step: Number = 0
    values: tuple[Number, ...] | None = None

    @classmethod
    def listing(cls, values: Sequence[Number]) -> "Fill":
        return cls(values[0]) if len(set(values)) == 1 else cls(values=tuple(values))

    @property
    def constant(self) -> Number | None:
        """The value of every cell, if they are all the same."""
        return None if self.step or self.values else self.start

    def at(self, index: int) -> Number:
        if self.values:
            return self.values[index]
        return self.start + index * self.step if self.step else self.start

    def array(self, count: int, dtype: str) -> np.ndarray:
        """The first `count` cells, flat. A list that is too short is repeated."""
        if self.values:
            return np.resize(np.array(self.values), count).astype(dtype)
        cells = self.start + np.arange(count) * self.step if self.step else np.full(count, self.start)
        return cells.astype(dtype)


@dataclass(frozen=True)
class Shrunk:
    """A size of the host code that was lowered."""

    name: str
    """A variable or macro. A bare number goes by its use, such as `n`, `blocks` or `the length of x`."""
    written: int
    used: int


@dataclass(frozen=True, kw_only=True)
class HostLaunch:
    """A launch in the host code, as far as it can be read without running that code.

    A grid or shared size is None where it cannot be told, or was written for other sizes than the given ones.
    """

    line: int
    block: tuple[int, ...] | None = None
    grid: tuple[int, ...] | None = None
    shared_bytes: int | None = None
    scalars: Mapping[str, Number] = field(default_factory=dict)
    """By the kernel's parameter names."""
    template: tuple[str, ...] = ()
    """An argument that cannot be told is empty."""
    shapes: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """From where each pointer points, in elements of the parameter's type. A `float4` is one element."""
    dtypes: Mapping[str, str] = field(default_factory=dict)
    """The type of the host's data, which may differ from the parameter's.

    A scalar is listed if it gives a Numba parameter its type, or if a C++ kernel would misread its bytes.
    """
    fills: Mapping[str, Fill] = field(default_factory=dict)
    """Also of `__device__` and `__constant__` variables."""
    aliases: tuple[tuple[str, ...], ...] = ()
    """Each group of parameters that get the same array."""
    no_blocks: bool = False
    """Whether the grid works out to zero blocks, so that the launch fails. `grid` is then None."""
    shrunk: tuple[Shrunk, ...] = ()
    constants: Mapping[str, str] = field(default_factory=dict)
    """The lowered sizes that the kernel itself uses. It must be compiled with these among its `args`."""
    follows_shapes: frozenset[str] = frozenset()
    """The scalars that the host code works out from its arrays' shapes, such as strides."""
    assumed: frozenset[str] = frozenset()
    """The arrays and scalars that rest on sides which the host code leaves open."""
    multiples_of_16: frozenset[str] = frozenset()
    """The scalars for which Triton would compile that fact in."""

    @property
    def lengths(self) -> dict[str, int]:
        return {name: math.prod(shape) for name, shape in self.shapes.items()}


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
    shape: tuple[int, ...] = ()
    """Of a `__device__` or `__constant__` variable, as it is declared. A single number's is `(1,)`."""
    fill: Fill | None = None
    """That variable's initial value. None if the source leaves it at zero."""
    const: bool = False
    """A pointer to const, or a `__constant__` variable."""
    index_bytes: int = 0
    """For a PyTorch accessor: the size of each side and stride that follows its pointer."""

    @property
    def length(self) -> int:
        """The cells of a variable that the source declares. 0 for a true parameter."""
        return math.prod(self.shape) * self.width if self.shape else 0


@dataclass(frozen=True)
class Autotuning:
    """A kernel that is timed in several configurations on its real arrays, and then run in the fastest."""

    line: int
    configurations: tuple[Mapping[str, str], ...]
    """Those that are checked, each as `args`. The kernel is compiled in the first."""
    count: int
    """How many there are in all."""
    not_restored: frozenset[str]
    """The arrays that keep what the timed runs leave in them."""


@dataclass(frozen=True)
class Compiled:
    kernel: Kernel
    parameters: tuple[Parameter, ...]
    notes: tuple[str, ...] = ()
    constants: tuple[str, ...] = ()
    """The template parameters, macros and constants that `--arg` has set."""
    variables: tuple[Parameter, ...] = ()
    """Its `__device__` and `__constant__` variables."""
    branches: tuple[tuple[int, Kernel], ...] = ()
    """Each version of a source that asks for `__CUDA_ARCH__`, with the oldest card that gets it."""
    fitted: tuple[str, ...] = ()
    """The template parameters that are true only because of this n."""
    follows_block: Mapping[str, str] = field(default_factory=dict)
    """The template parameters and undefined macros that were set from the block size, with their values."""
    follows_n: Mapping[str, str] = field(default_factory=dict)
    """Those that were set from the input's shape."""
    assumed: Mapping[str, str] = field(default_factory=dict)
    """Those that nothing gave a value, and that got a usual one."""
    block: tuple[int, ...] | None = None
    """The block that `follows_block` was worked out for. Another block needs another compilation."""
    shape: tuple[int, ...] | None = None
    """The shape that `follows_n` was worked out for."""
    max_threads: int | None = None
    """Per block, from `__launch_bounds__`."""
    read: Mapping[str, str] = field(default_factory=dict)
    """The values that the launch or the user gives to parameters which are compiled in."""
    is_specialised: bool = False
    """Whether it is compiled for one launch and for `block`, so that any other needs another compilation."""
    autotuning: Autotuning | None = None
