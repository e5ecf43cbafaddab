"""An algorithm's launches, and the arrays between them, laid out one by one."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from ..core.geometry import dim3
from ..core.number_types import number_type
from ..core.plan import ArrayArg, Buffer, Launch, ScalarArg
from ..core.ptx.kernel import Kernel
from .variant import KernelVariant

Compile = Callable[[str, KernelVariant, tuple[str, ...]], Kernel]
"""From a kernel's name, variant and argument types to the kernel."""
Size = int | tuple[int, ...]


class Passes:
    def __init__(self, function: str, variant: KernelVariant, compile_for: Compile) -> None:
        self.function, self.variant, self._compile = function, variant, compile_for
        self.launches: tuple[Launch, ...] = ()
        self.depth = 0
        """The longest chain of additions."""
        self._buffers: list[Buffer] = []
        self._names: Counter[str] = Counter()

    @property
    def block(self) -> int:
        return self.variant.block

    @property
    def levels(self) -> int:
        """The levels of a tree over one cell per thread."""
        return self.block.bit_length() - 1

    @property
    def buffers(self) -> tuple[Buffer, ...]:
        """Every array except the input. The last one holds the answer."""
        return tuple(sorted(self._buffers, key=lambda buffer: buffer.role == "output"))

    def array(
        self, name: str, *shape: int, answer: bool = False, dtype: str = "", start: float | None = None
    ) -> Buffer:
        """Every pass has arrays of its own to write, so no block can overwrite what another has to read."""
        name = "result" if answer else name
        self._names[name] += 1
        name += str(self._names[name]) if self._names[name] > 1 else ""
        buffer = Buffer(name, dtype or self.variant.dtype, shape, "output" if answer else "scratch", start)
        self._buffers.append(buffer)
        return buffer

    def launch(
        self,
        grid: Size,
        *args: Buffer | ScalarArg,
        function: str = "",
        op: str = "",
        block: Size = 0,
        cells: int = 0,
        cell_type: str = "",
        depth: int = 0,
        results: Buffer | None = None,
        carry: int | None = None,
    ) -> None:
        """`cells` are those of dynamic shared memory. The pass's `results` are by default its last array."""
        variant = replace(self.variant, op=op or self.variant.op).reading(args[0].dtype)
        kernel = self._compile(function or self.function, variant, tuple(map(_numba_type, args)))
        given = tuple(ArrayArg(arg.name) if isinstance(arg, Buffer) else arg for arg in args)
        left = ArrayArg((results or [arg for arg in args if isinstance(arg, Buffer)][-1]).name)
        sizes = dim3(grid), dim3(block or self.block), cells * number_type(cell_type or variant.dtype).size
        self.launches += (Launch(*sizes, kernel, given, left, carry=carry),)
        self.depth += depth


Launcher = Callable[[Passes, Buffer], object]
"""Lays out the passes over an input. Nothing in one depends on the card, so that the GPU and the model run
the very same grids, and a float sum has the same bits on every machine."""


def pieces(count: int, size: int) -> int:
    """How many pieces of `size` it takes to hold `count` items."""
    return -(-count // size)


def _numba_type(arg: Buffer | ScalarArg) -> str:
    return f"{arg.dtype}[{':, ' * (len(arg.shape) - 1)}::1]" if isinstance(arg, Buffer) else arg.dtype
