"""Instructions that the lanes of a warp execute together: shuffles, votes, matches and `redux`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...core.number_types import is_float
from ...trace.data import Kind
from .arithmetic import BOOL, U32
from .atomics import UPDATES, chain_by, links
from .batch import Batch, Lanes
from .graph import NOTHING, Tick
from .operands import Decoder, Read, bits_of, edges, elements, spread

Exchange = Callable[[Batch, Lanes, np.ndarray], None]
"""Runs the instruction, given for each lane a mask of the lanes that take part with it."""


@dataclass(frozen=True)
class WarpOperation:
    mask: Read
    exchange: Exchange


def decode(decoder: Decoder) -> WarpOperation:
    if not decoder.has("sync"):
        decoder.refuse()
    kinds = {"shfl": _shuffle, "vote": _vote, "match": _match, "redux": _reduce}
    exchange = kinds.get(decoder.instruction.opcode, _barrier)(decoder)
    return WarpOperation(decoder.reader(decoder.instruction.operands[-1], U32), exchange)


def _barrier(decoder: Decoder) -> Exchange:
    def run(batch: Batch, lanes: Lanes, present: np.ndarray) -> None:
        batch.watcher.passed_warp_barrier(lanes.ids, present)
        batch.emit_barrier(Kind.WARP_BARRIER, decoder.instruction, lanes.ids)

    return run


def source_lanes(mode: str, lane: np.ndarray, b: np.ndarray, c: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lane that each lane reads, and whether that is in range. One that is not reads itself."""
    b, segment = b & 31, c >> 8 & 31
    bound = lane & segment | c & 31 & ~segment
    if mode == "up":
        source = lane - b
    else:
        source = lane + b if mode == "down" else lane ^ b if mode == "bfly" else lane & segment | b & ~segment
    in_range = source >= bound if mode == "up" else source <= bound
    return np.where(in_range, source, lane), in_range


def _shuffle(decoder: Decoder) -> Exchange:
    instruction, mode = decoder.instruction, decoder.choice(("up", "down", "bfly", "idx"))
    target, value, b, c, _ = instruction.operands
    result, *flag = elements(target)
    read, read_tags = decoder.reader(value, U32), decoder.tag_reader(value, U32)
    read_b, read_c = decoder.reader(b, np.dtype("i4")), decoder.reader(c, np.dtype("i4"))
    write, write_tags = decoder.writer(result), decoder.tag_writer(result)
    write_flags = [decoder.writer(operand) for operand in flag]

    def run(batch: Batch, lanes: Lanes, present: np.ndarray) -> None:
        lane = batch.lane[lanes.at]
        source, in_range = source_lanes(mode, lane, read_b(batch, lanes), read_c(batch, lanes))
        absent, sources = present >> source & 1 == 0, lanes.ids + source - lane
        at = sources - lanes.ids[0] if isinstance(lanes.at, slice) else np.searchsorted(lanes.ids, sources)
        bits = spread(read(batch, lanes), lanes).take(at, mode="clip")
        tags = edges(read_tags(batch, lanes), lanes).take(at, mode="clip")
        bits[absent], tags[absent] = 0, NOTHING
        offsets = batch.tid[lanes.at] + source - lane
        tick = Tick(Kind.SHUFFLE, instruction, batch.place, lanes.ids, tags, None, bits, None, offsets)
        nodes = batch.emit(tick, garbage=absent)
        if absent.any():
            batch.watcher.read_absent_lanes(nodes[absent], source[absent])
        write(batch, lanes, bits)
        write_tags(batch, lanes, nodes)
        for write_flag in write_flags:
            write_flag(batch, lanes, in_range)

    return run


def _vote(decoder: Decoder) -> Exchange:
    mode = decoder.choice(("all", "any", "uni", "ballot"))
    target, predicate, _ = decoder.instruction.operands
    read, write, write_tags = (
        decoder.reader(predicate, BOOL),
        decoder.writer(target),
        decoder.tag_writer(target),
    )

    def run(batch: Batch, lanes: Lanes, present: np.ndarray) -> None:
        ayes = (
            batch.lanes_by_warp(lanes.ids[spread(read(batch, lanes), lanes)])[batch.warp_of[lanes.at]]
            & present
        )
        outcomes = {"all": ayes == present, "any": ayes != 0, "uni": (ayes == 0) | (ayes == present)}
        write(batch, lanes, ayes.astype(U32) if mode == "ballot" else outcomes[mode])
        write_tags(batch, lanes, np.array(NOTHING))

    return run


def _match(decoder: Decoder) -> Exchange:
    target, value, _ = decoder.instruction.operands
    read = decoder.reader(value, decoder.dtype())
    writes = [(decoder.writer(operand), decoder.tag_writer(operand)) for operand in elements(target)]

    def run(batch: Batch, lanes: Lanes, present: np.ndarray) -> None:
        values, warps = spread(read(batch, lanes), lanes), batch.warp_of[lanes.at]
        table = np.zeros((len(batch.alive_lanes), 32), values.dtype)
        table[warps, batch.lane[lanes.at]] = values
        same = (table[warps] == values[:, None]) @ (1 << np.arange(32)) & present
        outcomes = (
            (same if decoder.has("any") else np.where(same == present, same, 0)).astype(U32),
            same == present,
        )
        for (write, write_tags), outcome in zip(writes, outcomes, strict=False):
            write(batch, lanes, outcome)
            write_tags(batch, lanes, np.array(NOTHING))

    return run


def _reduce(decoder: Decoder) -> Exchange:
    instruction, dtype = decoder.instruction, decoder.dtype()
    name = decoder.choice(("add", "min", "max", "and", "or", "xor"))
    update, (target, value, _) = UPDATES[name], instruction.operands
    if is_float(dtype) or not isinstance(update, np.ufunc):
        decoder.refuse()
    read, read_tags = decoder.reader(value, dtype), decoder.tag_reader(value, dtype)
    write, write_tags = decoder.writer(target), decoder.tag_writer(target)

    def run(batch: Batch, lanes: Lanes, present: np.ndarray) -> None:
        values, chain = spread(read(batch, lanes), lanes), chain_by(batch.warp_of[lanes.at] << 32 | present)
        group = np.empty(lanes.size, np.intp)
        group[chain.order] = np.repeat(np.arange(len(chain.starts)), chain.lengths)
        totals = update.reduceat(values[chain.order], chain.starts, dtype=dtype)[group]
        tags = edges(read_tags(batch, lanes), lanes)
        before = links(chain, np.zeros_like(tags), batch.graph.size + np.arange(lanes.size))
        nodes = batch.emit(
            Tick(
                Kind.COMBINE, instruction, batch.place, lanes.ids, before, tags, bits_of(totals), chain=chain
            )
        )
        if name == "add":
            batch.watcher.combined(name, nodes, totals - values, values, totals)
        write(batch, lanes, totals)
        write_tags(batch, lanes, nodes[chain.order[chain.starts + chain.lengths - 1]][group])

    return run
