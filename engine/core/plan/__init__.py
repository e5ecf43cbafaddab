"""What to run: buffers, launches, and where the answer ends up. Both back ends take the same plan."""

import math
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ..choices import whole
from ..data.patterns import Pattern
from ..geometry import Geometry
from ..number_types import number_type
from ..problems import Problem
from ..problems.framing import Framing
from ..problems.reference import Reference, Result
from ..ptx.kernel import Kernel
from ..trace.answer import Cells, Output
from ..trace.data import Shown
from .answer import Answer, Read


@dataclass(frozen=True, eq=False)
class Buffer:
    """An array in global memory, set to `contents` before every run of the plan."""

    name: str
    dtype: str
    shape: tuple[int, ...]
    role: Literal["input", "output", "scratch"]
    contents: Pattern | np.ndarray | int | float | None = 0
    """A number fills the buffer. None leaves it unwritten, as a fresh allocation is."""
    told: int = 0
    """How many of an input's values the kernel is told to work on. 0 if that is unknown, or only assumed."""
    start_is_known: bool = False
    """Whether an output's `contents` are the user's or the host code's, and not assumed."""

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * np.dtype(self.dtype).itemsize

    def values(self) -> np.ndarray:
        """A fresh array of its initial contents; zeros where it is unwritten."""
        if isinstance(self.contents, Pattern):
            return self.contents.values(self.size, self.dtype).reshape(self.shape)
        if isinstance(self.contents, np.ndarray):
            return self.contents.astype(self.dtype, order="C").reshape(self.shape)
        return np.full(self.shape, self.contents or 0, self.dtype)


@dataclass(frozen=True)
class ArrayArg:
    buffer: str
    shape: tuple[int, ...] | None = None
    """The shape that a Numba kernel sees, if not the whole buffer's."""
    start: int = 0


@dataclass(frozen=True)
class ScalarArg:
    value: int | float
    dtype: str


@dataclass(frozen=True)
class StructArg:
    """A C++ struct passed by value: each field with its byte offset."""

    fields: tuple[tuple[int, ArrayArg | ScalarArg], ...]
    nbytes: int


Arg = ArrayArg | ScalarArg | StructArg


@dataclass(frozen=True, eq=False)
class Launch(Geometry):
    kernel: Kernel
    args: tuple[Arg, ...]
    partials: ArrayArg | None = None
    """Where this pass leaves its results, for the picture of the whole reduction."""
    line: int = 0
    """The line of the kernel's source that gives these shared bytes, if one does."""
    carry: int | None = None
    """If it adds a scan's carries: block b adds result b + `carry` of the pass before."""


@dataclass(frozen=True, eq=False)
class Plan:
    title: str
    buffers: tuple[Buffer, ...]
    launches: tuple[Launch, ...]
    problem: Problem | None
    """None where no reference fits: the run then gives findings and a picture alone."""
    answer: Answer | None
    settings: Mapping[str, str | int] = field(default_factory=dict)
    """What the user chose, for titles and saved runs."""
    depth: int | None = None
    """The longest chain of additions. The model measures it, if it runs the whole grid."""
    framing: Framing = Framing()
    other_results: tuple[Cells, ...] = ()
    """What the kernel hands over besides its answer. Garbage that ends there is a fault too."""
    kept: tuple[str, ...] = ()
    """The buffers whose final contents the trace keeps. With none, it keeps the answer's cells."""
    audit_lost_work: bool = False
    """Whether a run with no problem looks for inputs that a total loses, adds twice or never reads."""

    @property
    def inputs(self) -> tuple[Buffer, ...]:
        return tuple(b for b in self.buffers if b.role == "input")

    @property
    def dtype(self) -> str:
        """The type of the data."""
        return next((b.dtype for b in (*self.inputs, *self.buffers)), "float32")

    def shown(self, launch: object, block: object) -> Shown:
        """The block to draw. Raises an error if the plan has no such pass or block."""
        index = whole(launch, "The shown pass", 0, len(self.launches) - 1)
        return Shown(index, whole(block, "The shown block", 0, self.launches[index].blocks - 1))

    def buffer(self, name: str) -> Buffer:
        return next(b for b in self.buffers if b.name == name)

    def shape(self, arg: ArrayArg) -> tuple[int, ...]:
        buffer = self.buffer(arg.buffer)
        return arg.shape or ((buffer.size - arg.start,) if arg.start else buffer.shape)

    def reference(self, inputs: list[np.ndarray] | None = None) -> Reference:
        """The right answer. Pass the inputs' values if they are at hand already."""
        if self.problem is None or self.answer is None or not self.inputs:
            return Reference(None, 0.0)
        values = inputs or [b.values() for b in self.inputs]
        return self.framing.reference(self.problem, values, self.buffer(self.answer.buffer).dtype)

    def result(self, read: Read) -> Result:
        """The kernel's answer, from memory as a run has left it."""
        return (
            self.answer.result(read, self.problem, lambda: self.inputs[0].values()) if self.answer else None
        )

    def outputs(self, read: Read) -> tuple[Output, ...]:
        places = [Cells(name, self.buffer(name).size) for name in self.kept]
        found = (
            (place.buffer, read(place)) for place in places or (self.answer.places if self.answer else ())
        )
        return tuple(
            Output(
                name, np.array(x, "float32" if number_type(x.dtype).is_float and x.itemsize == 2 else x.dtype)
            )
            for name, x in found
        )

    def parameters(self, launch: Launch, address_of: Callable[[str], int]) -> list[bytes]:
        """The bytes of each PTX parameter, given where each buffer lives."""

        def plain(arg: Arg) -> bytes:
            if isinstance(arg, ScalarArg):
                return np.array(arg.value, arg.dtype).tobytes()
            if isinstance(arg, ArrayArg):
                itemsize = np.dtype(self.buffer(arg.buffer).dtype).itemsize
                return struct.pack("<Q", address_of(arg.buffer) + arg.start * itemsize)
            packed = bytearray(arg.nbytes)
            for offset, member in arg.fields:
                data = plain(member)
                packed[offset : offset + len(data)] = data
            return bytes(packed)

        def numba_array(arg: ArrayArg) -> list[bytes]:
            # meminfo, parent, item count, item size, data, then the shape and the strides
            shape, itemsize = self.shape(arg), np.dtype(self.buffer(arg.buffer).dtype).itemsize
            strides = [itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
            words = [struct.pack("<q", w) for w in (0, 0, math.prod(shape), itemsize, *shape, *strides)]
            return [*words[:4], plain(arg), *words[4:]]

        def accessor(arg: ArrayArg, index_bytes: int) -> bytes:
            shape = self.shape(arg)
            strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
            return plain(arg) + np.array([*shape, *strides], f"<i{index_bytes}").tobytes()

        words, accessors = [], launch.kernel.facts.accessors
        for position, arg in enumerate(launch.args):
            if isinstance(arg, ArrayArg) and launch.kernel.dialect.arrays_carry_shape:
                words += numba_array(arg)
            elif isinstance(arg, ArrayArg) and position in accessors:
                words.append(accessor(arg, accessors[position]))
            else:
                words.append(plain(arg))
        return words
