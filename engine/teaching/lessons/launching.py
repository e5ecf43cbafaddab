"""Turn a lesson's host code into a plan by running it, so that the launch on the screen is the one that ran.

A lesson's file is an ordinary Numba script. Its host functions run here against a `cuda` that writes
down each allocation and launch in place of making it. Only the package's own files come here.
"""

import ast
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...compiler.numba.recipe import Recipe
from ...core.geometry import dim3
from ...core.plan import Answer, ArrayArg, Buffer, Launch
from ...core.ptx.kernel import Kernel

Size = int | tuple[int, ...]
Compile = Callable[[Recipe], Kernel]


@dataclass(frozen=True)
class LessonLaunches:
    buffers: tuple[Buffer, ...]
    launches: tuple[Launch, ...]
    answer: Answer
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _DeviceArray:
    """A buffer, or its first cells."""

    buffer: Buffer
    shape: tuple[int, ...]

    @property
    def size(self) -> int:
        return int(np.prod(self.shape))

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(self.buffer.dtype)

    @property
    def numba_type(self) -> str:
        return f"{self.dtype}[{':, ' * (len(self.shape) - 1)}::1]"

    def __getitem__(self, index: int | slice) -> "_DeviceArray":
        if isinstance(index, slice) and index == slice(index.stop):
            return _DeviceArray(self.buffer, (min(index.stop, self.shape[0]), *self.shape[1:]))
        if index == 0:
            return _DeviceArray(self.buffer, self.shape[1:])
        raise IndexError("A lesson's launch may take only [0] or [:count] of a device array.")


class _Host:
    """Stands for `numba.cuda` in host code."""

    def __init__(self, source: str, values: Buffer, compile_kernel: Compile) -> None:
        self.source, self.compile_kernel = source, compile_kernel
        self.named = {values: values}
        self.launches: list[Launch] = []
        self.notes: dict[str, None] = {}

    def device_array(self, shape: Size, dtype: Any) -> _DeviceArray:
        sides = (shape,) if isinstance(shape, int) else shape
        return _DeviceArray(Buffer("", np.dtype(dtype).name, sides, "scratch", None), sides)

    def to_device(self, array: np.ndarray) -> _DeviceArray:
        return _DeviceArray(Buffer("", array.dtype.name, array.shape, "scratch", array), array.shape)

    def launch(self, kernel: ast.FunctionDef, configuration: tuple[Any, ...], *arrays: _DeviceArray) -> None:
        grid, block, stream, shared_bytes = (*configuration, 0, 0)[:4]
        if stream:
            self.notes[
                f"The launch gives {stream} as its stream. Numba's simulator ignores that; on a GPU, "
                "Numba raises a TypeError before anything runs. This run ignored the stream, to "
                f"show what the {shared_bytes} bytes do."
            ] = None
        names = (parameter.arg for parameter in kernel.args.args)
        args = tuple(self._argument(array, name) for array, name in zip(arrays, names, strict=True))
        compiled = self.compile_kernel(Recipe.of(self.source, kernel.name, [a.numba_type for a in arrays]))
        line = sys._getframe(1).f_lineno  # the lesson's own, since its host code keeps its line numbers
        results = args[-1] if len(args) > 1 else ArrayArg(args[0].buffer, (1,))
        self.launches.append(Launch(dim3(grid), dim3(block), shared_bytes, compiled, args, results, line))

    def _argument(self, array: _DeviceArray, parameter: str) -> ArrayArg:
        """A buffer takes the name of the first parameter that it is passed as."""
        if array.buffer not in self.named:
            taken = any(buffer.name == parameter for buffer in self.named.values())
            name = f"{parameter}{len(self.launches) + 1}" if taken else parameter
            self.named[array.buffer] = replace(array.buffer, name=name)
        return ArrayArg(
            self.named[array.buffer].name, None if array.shape == array.buffer.shape else array.shape
        )


@dataclass(frozen=True)
class _KernelName:
    """Stands for a `@cuda.jit` function: `kernel[configuration](arrays)`."""

    host: _Host
    definition: ast.FunctionDef

    def __getitem__(self, configuration: tuple[Any, ...]) -> Callable[..., None]:
        return partial(self.host.launch, self.definition, configuration)


def launched(
    source: str, function: str, values: Buffer, threads: int, compile_kernel: Compile
) -> LessonLaunches:
    """What `function(values, threads)` of `source` does. It returns a device array, or its `[0]`."""
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    host_code = next(f for f in functions if f.name == function)
    values = replace(values, name=host_code.args.args[0].arg)
    host = _Host(source, values, compile_kernel)
    names: dict[str, Any] = {f.name: _KernelName(host, f) for f in functions if f.decorator_list}
    names |= {"cuda": host, "np": np}
    exec(compile(ast.Module([host_code], []), "kernel.py", "exec"), names)
    result = names[function](_DeviceArray(values, values.shape), threads)

    output = host.named[result.buffer]
    if output.role == "scratch":
        host.named[result.buffer] = replace(output, role="output")
    answer = Answer.at(output.name, "vector" if result.shape else "value", result.size)
    return LessonLaunches(tuple(host.named.values()), tuple(host.launches), answer, tuple(host.notes))
