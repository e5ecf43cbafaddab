"""Reading and writing an instruction's operands. Each is decoded once, into a small function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from ....core.geometry import WARP
from ....core.number_types import IN_PTX, is_float
from ....core.ptx.arithmetic import followed_registers
from ....core.ptx.flow import split_registers
from ....core.ptx.program import (
    TYPE_BYTES,
    Address,
    Group,
    Immediate,
    Instruction,
    Operand,
    Program,
    Register,
    Symbol,
)
from . import packed
from .batch import Batch, Lanes
from .memory import SOME_CONSTANT, UNSIGNED
from .stops import Stopped

Read = Callable[[Batch, Lanes], np.ndarray]
"""Gives an entry a lane, or a 0-d array where all lanes have the same. It may be a view of a register."""
Write = Callable[[Batch, Lanes, np.ndarray], None]
Action = Callable[[Batch, Lanes], None]

DTYPES = {name: each.dtype for name, each in IN_PTX.items()}
_UNTAGGED = np.array(SOME_CONSTANT, np.int32)

_SPECIAL: dict[str, Callable[[Batch], np.ndarray | int]] = {
    "%laneid": lambda b: b.lane,
    "%warpid": lambda b: b.tid // WARP,
    "%clock": lambda b: b.session.issued,
    "%clock64": lambda b: b.session.issued,
    "%globaltimer": lambda b: b.session.issued,
    "WARP_SZ": lambda b: WARP,
    "%dynamic_smem_size": lambda b: b.launch.shared_bytes,
    # Where a cooperative launch keeps the counter of its grid barrier.
    "%envreg1": lambda b: b.session.grid_barrier.address >> 32,
    "%envreg2": lambda b: b.session.grid_barrier.address & 0xFFFFFFFF,
    "%reserved_smem_offset_1": lambda b: b.reserved_shared().address,
    "%lanemask_eq": lambda b: 1 << b.lane,
    "%lanemask_lt": lambda b: (1 << b.lane) - 1,
    "%lanemask_le": lambda b: (2 << b.lane) - 1,
    "%lanemask_gt": lambda b: -(2 << b.lane),
    "%lanemask_ge": lambda b: -(1 << b.lane),
}


def _special(batch: Batch, name: str) -> np.ndarray | int:
    if name in _SPECIAL:
        return _SPECIAL[name](batch)
    family, axis = name[:-2], "xyz".index(name[-1])
    shape = batch.launch.block if family in ("%tid", "%ntid") else batch.launch.grid
    if family in ("%ntid", "%nctaid"):
        return shape[axis]
    if family == "%ctaid" and batch.sampled is not None:
        return batch.sampled[batch.block_of, axis]
    flat = batch.tid if family == "%tid" else batch.block_of + batch.place.first_block
    return (
        flat
        if axis == 0 and shape[1:] == (1, 1)
        else flat // (1, shape[0], shape[0] * shape[1])[axis] % shape[axis]
    )


def _is_special(name: str) -> bool:
    return name in _SPECIAL or (name[:-1] in ("%tid.", "%ntid.", "%ctaid.", "%nctaid.") and name[-1] in "xyz")


def spread(values: np.ndarray, lanes: Lanes) -> np.ndarray:
    """A copy with an entry for every lane."""
    return values.copy() if values.ndim else np.full(lanes.size, values)


def bits_of(values: np.ndarray) -> np.ndarray:
    return values.view(UNSIGNED[values.itemsize])


@dataclass(frozen=True)
class Decoder:
    program: Program
    instruction: Instruction
    piece: int = 0
    """Which half of a packed pair it works on."""
    has_tags: bool = True
    """If not, nothing counts as data, and the instruction only computes its value."""

    def refuse(self, what: str = "") -> NoReturn:
        what = what or f"the instruction {self.instruction.name}"
        text = f"The CPU model cannot run {what}, which line {self.instruction.line} needs."
        if self.instruction.opcode in ("mma", "wmma", "wgmma"):
            text += " It belongs to the tensor cores, which a matrix product such as tl.dot uses."
        raise Stopped(text)

    def has(self, *modifiers: str) -> bool:
        return any(m in self.instruction.modifiers for m in modifiers)

    def choice(self, options: "dict[str, object] | tuple[str, ...]") -> str:
        """The one of `options` that is among the modifiers."""
        return next((m for m in self.instruction.modifiers if m in options), "") or self.refuse()

    def dtype(self, which: int = -1) -> np.dtype:
        types = self.instruction.types
        return DTYPES[types[which]] if types and types[which] in DTYPES else self.refuse()

    def is_data(self, operand: Operand) -> bool:
        if not self.has_tags:
            return False
        if isinstance(operand, Group):
            return any(map(self.is_data, operand.items))
        operand = operand.base if isinstance(operand, Address) else operand
        return isinstance(operand, Register) and operand.name.partition("/")[0] in followed_registers(
            self.program
        )

    def reader(self, operand: Operand, dtype: np.dtype) -> Read:
        if isinstance(operand, Register):
            register, bits = operand, UNSIGNED[dtype.itemsize]
            if TYPE_BYTES[operand.type] == dtype.itemsize:
                return lambda b, lanes: b.register(register)[lanes.at].view(dtype)
            return lambda b, lanes: b.register(register)[lanes.at].astype(bits).view(dtype)
        if isinstance(operand, Immediate):
            value = immediate(operand, dtype)
            return lambda b, lanes: value
        if isinstance(operand, Address):
            base, offset = self.reader(operand.base, dtype), np.array(operand.offset).astype(dtype)
            return (lambda b, lanes: np.asarray(base(b, lanes) + offset)) if operand.offset else base
        if isinstance(operand, Group):  # a negated predicate
            plain = self.reader(operand.items[-1], dtype)
            return lambda b, lanes: np.asarray(~plain(b, lanes))
        return self._symbol(operand, dtype)

    def _symbol(self, symbol: Symbol, dtype: np.dtype) -> Read:
        if symbol.name in self.program.variables:
            return lambda b, lanes: np.array(b.region(symbol).address).astype(dtype)
        if not _is_special(symbol.name):
            self.refuse(f"code that reads {symbol.text}")

        def read(batch: Batch, lanes: Lanes) -> np.ndarray:
            value = np.asarray(_special(batch, symbol.name))
            return (value[lanes.at] if value.ndim else value).astype(dtype)

        return read

    def writer(self, operand: Operand) -> Write:
        """A value narrower than its register is extended as its own type asks."""
        if not isinstance(operand, Register):
            return lambda b, lanes, values: None

        def write(batch: Batch, lanes: Lanes, values: np.ndarray) -> None:
            register = batch.register(operand)
            if values.itemsize == register.itemsize:
                register[lanes.at] = values.view(register.dtype)
            else:
                register[lanes.at] = (bits_of(values) if is_float(values.dtype) else values).astype(
                    register.dtype
                )

        return write

    def tag_reader(self, operand: Operand, dtype: np.dtype) -> Read:
        """Reads the operand's tags, taking the operand as one value."""
        read = self.packed_tag_reader(operand, dtype)
        return lambda b, lanes: tags if (tags := read(b, lanes)).ndim < 2 else packed.whole(tags)

    def packed_tag_reader(self, operand: Operand, dtype: np.dtype) -> Read:
        """Reads the operand's tags, with one row per packed value. What is not data gets a constant's tag."""
        if isinstance(operand, Register) and self.is_data(operand):
            register, sizes = operand, (TYPE_BYTES[operand.type], dtype.itemsize)

            def read(batch: Batch, lanes: Lanes) -> np.ndarray:
                tags = batch.tags_of(register)
                return tags[lanes.at] if tags.ndim == 1 else packed.resized(tags[:, lanes.at], *sizes)

            return read
        if not self.has_tags:
            return lambda b, lanes: _UNTAGGED
        value, line = self.reader(operand, dtype), self.instruction.line
        return lambda b, lanes: np.array(b.graph.constant(line, bits_of(value(b, lanes)).flat[0]), np.int32)

    def cut_reader(self, operand: Operand, size: int) -> Callable[[Batch, Lanes], np.ndarray | None] | None:
        """For data of which only `size` bytes are taken: the whole of it, unless it is several values."""
        if not (isinstance(operand, Register) and self.is_data(operand) and TYPE_BYTES[operand.type] > size):
            return None
        if operand.name in split_registers(self.program):
            return None
        dtype = UNSIGNED[TYPE_BYTES[operand.type]]
        read, read_tags = self.reader(operand, dtype), self.packed_tag_reader(operand, dtype)
        return lambda b, lanes: read(b, lanes) if len(packed.fewest(read_tags(b, lanes))) == 1 else None

    def tag_writer(self, operand: Operand) -> Write:
        if not (isinstance(operand, Register) and self.is_data(operand)):
            return lambda b, lanes, tags: None

        def write(batch: Batch, lanes: Lanes, tags: np.ndarray) -> None:
            held = batch.tags_of(operand)
            if held.ndim == 1 and tags.ndim < 2:
                held[lanes.at] = tags
            else:
                held, tags = packed.aligned(np.atleast_2d(held), tags)
                held[:, lanes.at], batch.tags[operand.name] = tags, held

        return write


def edges(tags: np.ndarray, lanes: Lanes) -> np.ndarray:
    """Tags as the graph keeps them: an entry a lane."""
    return tags.astype(np.int32) if tags.shape == (lanes.size,) else np.full(lanes.size, tags, np.int32)


def elements(operand: Operand) -> tuple[Operand, ...]:
    return operand.items if isinstance(operand, Group) else (operand,)


def immediate(operand: Immediate, dtype: np.dtype) -> np.ndarray:
    if dtype == DTYPES["pred"]:
        return np.array(bool(operand.value))
    if is_float(dtype) and operand.float_bytes != dtype.itemsize:
        size = operand.float_bytes
        return (
            np.array(operand.value, UNSIGNED[size]).view(f"f{size}") if size else np.array(operand.value)
        ).astype(dtype)
    return np.array(int(operand.value) % 256**dtype.itemsize, UNSIGNED[dtype.itemsize]).view(dtype)
