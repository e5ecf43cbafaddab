"""Instructions that touch only registers: compute the value, and carry the tags along."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from ...ptx.flow import combining_sites, split_registers
from ...ptx.program import Group, Immediate, Register
from ...trace.data import Kind
from .arithmetic import BOOL, COMPARISONS, lost_range, operation
from .batch import Batch, Lanes
from .graph import FIRST_LEAF, LOW, NOTHING, Tick
from .memory import UNSIGNED
from .operands import Action, Decoder, bits_of, edges, elements, spread

Tagger = Callable[[Batch, Lanes, list[np.ndarray], np.ndarray], np.ndarray]
"""Gives the tags of a result, from the operands' values and the result's."""


def decode(decoder: Decoder) -> Action:
    instruction = decoder.instruction
    if instruction.opcode == "setp":
        return _comparison(decoder)
    if instruction.opcode == "isspacep":
        return _space_test(decoder)
    if instruction.opcode == "mov" and any(isinstance(o, Group) for o in instruction.operands):
        return _packing(decoder)
    op = operation(decoder)
    target, *operands = instruction.operands
    function, write = op.function, decoder.writer(target)
    reads = [decoder.reader(operand, dtype) for operand, dtype in zip(operands, op.inputs, strict=True)]
    if not decoder.is_data(target):
        return lambda b, lanes: write(b, lanes, function(*[read(b, lanes) for read in reads]))
    tagger, write_tags = _tagger(decoder, op.inputs), decoder.tag_writer(target)

    def run(batch: Batch, lanes: Lanes) -> None:
        values = [read(batch, lanes) for read in reads]
        result = np.asarray(function(*values))
        write_tags(batch, lanes, tagger(batch, lanes, values, result))
        write(batch, lanes, result)

    return run


def _tagger(decoder: Decoder, dtypes: tuple[np.dtype, ...]) -> Tagger:
    instruction = decoder.instruction
    opcode, operands = instruction.opcode, instruction.operands[1:]
    tags = [decoder.tag_reader(operand, dtype) for operand, dtype in zip(operands, dtypes, strict=True)]
    fed = [tag for tag, operand in zip(tags, operands, strict=True) if decoder.is_data(operand)]
    combines = instruction.site in combining_sites(decoder.program)

    def node(
        batch: Batch, lanes: Lanes, result: np.ndarray, *made_of: np.ndarray, part: int = 0
    ) -> np.ndarray:
        kind, right = (Kind.COMBINE, edges(made_of[1], lanes)) if made_of[1:] else (Kind.CONVERT, None)
        left, bits = edges(made_of[0], lanes), bits_of(spread(result, lanes))
        return batch.emit(Tick(kind, instruction, batch.place, lanes.ids, left, right, bits), part)

    def select(batch: Batch, lanes: Lanes, values: list[np.ndarray], result: np.ndarray) -> np.ndarray:
        a, b, predicate = (tag(batch, lanes) for tag in tags)
        chosen = np.where(values[2], a, b)
        if not decoder.is_data(operands[2]):
            return chosen
        if combines and batch.session.selects_combine:  # max or min, spelt with a comparison
            compared = predicate >= FIRST_LEAF
            return node(batch, lanes, result, np.where(compared, a, chosen), np.where(compared, b, NOTHING))
        return chosen

    def convert(batch: Batch, lanes: Lanes, values: list[np.ndarray], result: np.ndarray) -> np.ndarray:
        nodes = node(batch, lanes, result, tags[0](batch, lanes))
        batch.watcher.converted(nodes, values[0], result)
        return nodes

    def truncate(batch: Batch, lanes: Lanes, values: list[np.ndarray], result: np.ndarray) -> np.ndarray:
        own = tags[0](batch, lanes)
        if not (lost_range(values[0], result.itemsize) & (own >> 32 == 0)).any():
            return own & LOW
        nodes = node(batch, lanes, result, own)
        batch.watcher.truncated(nodes, values[0], result.itemsize)
        return nodes

    def combine(batch: Batch, lanes: Lanes, values: list[np.ndarray], result: np.ndarray) -> np.ndarray:
        made_of, name = [tag(batch, lanes) for tag in tags], opcode
        values = [np.broadcast_to(value, lanes.size) for value in values]
        if opcode in ("fma", "mad"):
            product, name = np.multiply(values[0], values[1], dtype=result.dtype), "add"
            if all(map(decoder.is_data, operands[:2])):
                made_of[0] = node(batch, lanes, product, *made_of[:2], part=1)
                batch.watcher.combined("mul", made_of[0], values[0], values[1], product)
            else:
                made_of[0] = np.maximum(*made_of[:2])
            made_of, values = [made_of[2], made_of[0]], [values[2], product]
        nodes = node(batch, lanes, result, *made_of)
        if name in ("add", "sub", "mul") and not decoder.has("hi"):
            batch.watcher.combined(name, nodes, values[0], values[1], result)
        return nodes

    def logic(batch: Batch, lanes: Lanes, values: list[np.ndarray], result: np.ndarray) -> np.ndarray:
        # In `i < n && x > 0`, x has no say where i is out of range.
        a, b = (tag(batch, lanes) for tag in tags)
        settles = opcode == "or"
        settled = ((values[0] == settles) & (a < FIRST_LEAF)) | ((values[1] == settles) & (b < FIRST_LEAF))
        return np.where(settled, NOTHING, np.maximum(a, b))

    if opcode == "selp":
        return select
    if combines:
        return convert if opcode == "cvt" else combine
    if opcode in ("and", "or") and dtypes[0] == BOOL:
        return logic
    source, by = operands[0], operands[1] if operands[1:] else None
    if opcode in ("shr", "bfe") and dtypes[0].itemsize == 8 and isinstance(by, Immediate) and by.value == 32:
        return lambda b, lanes, values, result: _second(tags[0](b, lanes))
    if (
        opcode == "cvt"
        and isinstance(source, Register)
        and fed
        and decoder.dtype(0).itemsize < dtypes[0].itemsize
    ):
        split = source.name in split_registers(decoder.program)
        return (lambda b, lanes, values, result: tags[0](b, lanes) & LOW) if split else truncate
    return lambda b, lanes, values, result: reduce(np.maximum, [tag(b, lanes) for tag in fed or tags[:1]])


def _second(tags: np.ndarray) -> np.ndarray:
    """The tag of the high half of a register, which is that of the whole if it holds one value."""
    return np.where(tags >> 32, tags >> 32, tags)


def _comparison(decoder: Decoder) -> Action:
    target, first, second, *rest = decoder.instruction.operands
    dtype, compare = decoder.dtype(), COMPARISONS[decoder.choice(tuple(COMPARISONS))]
    read_a, read_b = decoder.reader(first, dtype), decoder.reader(second, dtype)
    tag_a, tag_b = decoder.tag_reader(first, dtype), decoder.tag_reader(second, dtype)
    writes = [decoder.writer(operand) for operand in elements(target)]
    if rest:
        joins = {"and": np.logical_and, "or": np.logical_or, "xor": np.logical_xor}
        join, read_c = joins[decoder.choice(tuple(joins))], decoder.reader(rest[0], BOOL)
    tag_writes = [decoder.tag_writer(operand) for operand in elements(target) if decoder.is_data(operand)]
    fed = decoder.is_data(first) or decoder.is_data(second)

    def run(batch: Batch, lanes: Lanes) -> None:
        a, b = read_a(batch, lanes), read_b(batch, lanes)
        holds = compare(a, b)
        outcomes = [holds, ~holds] if len(writes) == 2 else [holds]
        outcomes = [join(outcome, read_c(batch, lanes)) for outcome in outcomes] if rest else outcomes
        for write, outcome in zip(writes, outcomes, strict=True):
            write(batch, lanes, outcome)
        tags = np.array(NOTHING)
        if fed:
            left, right = edges(tag_a(batch, lanes), lanes), edges(tag_b(batch, lanes), lanes)
            batch.watcher.compared(left, right, a, b)
            tags = left | np.where(right >= FIRST_LEAF, right, 0).astype(np.int64) << 32
        for write in tag_writes:
            write(batch, lanes, tags)

    return run


def _packing(decoder: Decoder) -> Action:
    """`mov.b64 x, {lo, hi}` and `mov.b64 {lo, hi}, x`."""
    target, source = decoder.instruction.operands
    pieces, whole = elements(target if isinstance(target, Group) else source), decoder.dtype()
    piece = UNSIGNED[whole.itemsize // len(pieces)]
    shifts = [whole.type(8 * piece.itemsize * index) for index in range(len(pieces))]
    if isinstance(target, Group):
        read, read_tags = decoder.reader(source, whole), decoder.tag_reader(source, whole)
        writes = [(decoder.writer(p), decoder.tag_writer(p)) for p in pieces]

        def unpack(batch: Batch, lanes: Lanes) -> None:
            value, tags = read(batch, lanes), read_tags(batch, lanes)
            for shift, (write, write_tags) in zip(shifts, writes, strict=True):
                write(batch, lanes, (value >> shift).astype(piece))
                write_tags(batch, lanes, _second(tags) if shift else tags & LOW)

        return unpack
    reads, tag_reads = (
        [decoder.reader(p, piece) for p in pieces],
        [decoder.tag_reader(p, piece) for p in pieces],
    )
    write, write_tags = decoder.writer(target), decoder.tag_writer(target)

    def pack(batch: Batch, lanes: Lanes) -> None:
        parts = [read(batch, lanes).astype(whole) << shift for read, shift in zip(reads, shifts, strict=True)]
        write(batch, lanes, reduce(np.bitwise_or, parts))
        write_tags(batch, lanes, tag_reads[0](batch, lanes) & LOW | tag_reads[-1](batch, lanes) << 32)

    return pack


def _space_test(decoder: Decoder) -> Action:
    target, source = decoder.instruction.operands
    read, write = decoder.reader(source, np.dtype("i8")), decoder.writer(target)
    write_tags = decoder.tag_writer(target)

    def run(batch: Batch, lanes: Lanes) -> None:
        regions = map(batch.addresses.find, spread(read(batch, lanes), lanes).tolist())
        write(batch, lanes, np.array([bool(r and r.space == decoder.instruction.space) for r in regions]))
        write_tags(batch, lanes, np.array(NOTHING))

    return run
