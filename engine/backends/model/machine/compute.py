"""Instructions that touch only registers: compute the value, and carry the tags along."""

from functools import reduce

import numpy as np

from ....core.ptx.program import Group, Immediate
from . import packed, tagging
from .arithmetic import BOOL, comparison, operation
from .batch import Batch, Lanes
from .graph import NOTHING
from .memory import UNSIGNED
from .operands import Action, Decoder, edges, elements, spread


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
    tagger, write_tags = tagging.tagger(decoder, op), decoder.tag_writer(target)

    def run(batch: Batch, lanes: Lanes) -> None:
        values = [read(batch, lanes) for read in reads]
        result = np.asarray(function(*values))
        write_tags(batch, lanes, tagger(batch, lanes, values, result))
        write(batch, lanes, result)

    return run


def _comparison(decoder: Decoder) -> Action:
    target, first, second, *rest = decoder.instruction.operands
    dtype, compare = decoder.dtype(), comparison(decoder)
    read_a, read_b = decoder.reader(first, dtype), decoder.reader(second, dtype)
    nothing = np.array(NOTHING)
    tag_a, tag_b = (
        decoder.tag_reader(side, dtype) if decoder.is_data(side) else lambda b, lanes: nothing
        for side in (first, second)
    )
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
        tags = nothing
        if fed:
            left, right = edges(tag_a(batch, lanes), lanes), edges(tag_b(batch, lanes), lanes)
            batch.watcher.compared(decoder.instruction, left, right, a, b)
            tags = np.stack([left, right])
        for write in tag_writes:
            write(batch, lanes, tags)

    return run


def _packing(decoder: Decoder) -> Action:
    """`mov.b64 x, {lo, hi}` and `mov.b64 {lo, hi}, x`."""
    target, source = decoder.instruction.operands
    pieces, whole = elements(target if isinstance(target, Group) else source), decoder.dtype()
    size = whole.itemsize // len(pieces)
    piece = UNSIGNED[size]
    shifts = [whole.type(8 * size * index) for index in range(len(pieces))]
    if isinstance(target, Group):
        read, read_tags = decoder.reader(source, whole), decoder.packed_tag_reader(source, whole)
        writes = [(decoder.writer(p), decoder.tag_writer(p)) for p in pieces]
        routes = [[(0, k * size + byte) for byte in range(size)] for k in range(len(pieces))]

        def unpack(batch: Batch, lanes: Lanes) -> None:
            value, tags = read(batch, lanes), read_tags(batch, lanes)
            for shift, route, (write, write_tags) in zip(shifts, routes, writes, strict=True):
                write(batch, lanes, (value >> shift).astype(piece))
                write_tags(batch, lanes, packed.routed(route, [tags], [whole.itemsize]))

        return unpack
    reads, tag_reads = (
        [decoder.reader(p, piece) for p in pieces],
        [decoder.packed_tag_reader(p, piece) for p in pieces],
    )
    write, write_tags = decoder.writer(target), decoder.tag_writer(target)
    # Zeros below a bfloat16 are how it becomes a float32: they are no value of their own.
    route = [
        None if isinstance(p, Immediate) and not p.value else (k, byte)
        for k, p in enumerate(pieces)
        for byte in range(size)
    ]

    def pack(batch: Batch, lanes: Lanes) -> None:
        parts = [read(batch, lanes).astype(whole) << shift for read, shift in zip(reads, shifts, strict=True)]
        write(batch, lanes, reduce(np.bitwise_or, parts))
        write_tags(
            batch,
            lanes,
            packed.routed(route, [read(batch, lanes) for read in tag_reads], [size] * len(pieces)),
        )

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
