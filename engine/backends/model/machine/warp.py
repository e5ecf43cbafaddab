"""Instructions that the lanes of a warp execute together: shuffles, votes, matches and `redux`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ....core.geometry import WARP
from ....core.number_types import is_float
from ....core.trace.data import HIGH_HALF, Kind
from . import packed
from .arithmetic import BOOL, U32
from .atomics import UPDATES, chain_by, links
from .batch import Batch, Lanes
from .graph import NOTHING, Tick
from .memory import SOME_CONSTANT, UNSIGNED
from .operands import Decoder, Read, bits_of, edges, elements, spread


@dataclass(frozen=True)
class Offers:
    """What the lanes that meet have brought, in the order of `ids`. They may be at different instructions."""

    ids: np.ndarray
    values: np.ndarray
    tags: np.ndarray
    """With a row for each value that is packed in a word."""

    @staticmethod
    def pooled(parts: list["Offers"]) -> "Offers":
        if len(parts) == 1:
            return parts[0]
        order = np.argsort(np.concatenate([part.ids for part in parts]))
        columns = [p.ids for p in parts], [p.values for p in parts], packed.aligned(*(p.tags for p in parts))
        return Offers(*(np.concatenate(column, axis=-1)[..., order] for column in columns))


Exchange = Callable[[Batch, Lanes, np.ndarray, Offers], None]
"""Runs the instruction, given for each lane a mask of the lanes that take part with it."""


@dataclass(frozen=True)
class WarpOperation:
    mask: Read
    offer: Callable[[Batch, Lanes], Offers]
    exchange: Exchange


def decode(decoder: Decoder) -> WarpOperation:
    if not decoder.has("sync"):
        decoder.refuse()
    opcode, operands = decoder.instruction.opcode, decoder.instruction.operands
    kinds = {"shfl": _shuffle, "vote": _vote, "match": _match, "redux": _reduce}
    exchange, read_mask = kinds.get(opcode, _barrier)(decoder), decoder.reader(operands[-1], U32)
    dtype = BOOL if opcode == "vote" else decoder.dtype() if opcode in kinds else U32
    read = decoder.reader(operands[1], dtype) if opcode in kinds else read_mask
    read_tags = decoder.packed_tag_reader(operands[1], dtype) if opcode in ("shfl", "redux") else None

    def offer(batch: Batch, lanes: Lanes) -> Offers:
        rows = packed.fewest(read_tags(batch, lanes) if read_tags else np.array(NOTHING))
        return Offers(
            lanes.ids, spread(read(batch, lanes), lanes), np.array([edges(row, lanes) for row in rows])
        )

    return WarpOperation(read_mask, offer, exchange)


def _barrier(decoder: Decoder) -> Exchange:
    def run(batch: Batch, lanes: Lanes, present: np.ndarray, offers: Offers) -> None:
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
    target, _, b, c, _ = instruction.operands
    result, *flag = elements(target)
    read_b, read_c = decoder.reader(b, np.dtype("i4")), decoder.reader(c, np.dtype("i4"))
    write, write_tags = decoder.writer(result), decoder.tag_writer(result)
    write_flags = [decoder.writer(operand) for operand in flag]

    def run(batch: Batch, lanes: Lanes, present: np.ndarray, offers: Offers) -> None:
        lane = batch.lane[lanes.at]
        source, in_range = source_lanes(mode, lane, read_b(batch, lanes), read_c(batch, lanes))
        absent, sources = present >> source & 1 == 0, lanes.ids + source - lane
        is_run = offers.ids is lanes.ids and isinstance(lanes.at, slice)
        at = sources - lanes.ids[0] if is_run else np.searchsorted(offers.ids, sources)
        at = at.astype(np.intp, copy=False)
        bits, rows = offers.values.take(at, mode="clip"), offers.tags.take(at, axis=1, mode="clip")
        bits[absent], rows[:, absent] = 0, NOTHING
        offsets, nodes = batch.tid[lanes.at] + source - lane, []
        pieces = bits.view(UNSIGNED[4 // len(rows)]).reshape(lanes.size, -1)
        for k, tags in enumerate(rows):
            tick = Tick(
                Kind.SHUFFLE, instruction, batch.place, lanes.ids, tags, None, pieces[:, k], None, offsets
            )
            nodes.append(batch.emit(tick, k * HIGH_HALF, absent))
            if absent.any():
                batch.watcher.read_absent_lanes(nodes[k][absent], source[absent])
        write(batch, lanes, bits)
        write_tags(batch, lanes, np.stack(nodes) if nodes[1:] else nodes[0])
        for write_flag in write_flags:
            write_flag(batch, lanes, in_range)

    return run


def _vote(decoder: Decoder) -> Exchange:
    mode = decoder.choice(("all", "any", "uni", "ballot"))
    target = decoder.instruction.operands[0]
    write, write_tags = decoder.writer(target), decoder.tag_writer(target)

    def run(batch: Batch, lanes: Lanes, present: np.ndarray, offers: Offers) -> None:
        ayes = batch.lanes_by_warp(offers.ids[offers.values])[batch.warp_of[lanes.at]] & present
        outcomes = {"all": ayes == present, "any": ayes != 0, "uni": (ayes == 0) | (ayes == present)}
        write(batch, lanes, ayes.astype(U32) if mode == "ballot" else outcomes[mode])
        write_tags(batch, lanes, np.array(SOME_CONSTANT))

    return run


def _match(decoder: Decoder) -> Exchange:
    target = decoder.instruction.operands[0]
    writes = [(decoder.writer(operand), decoder.tag_writer(operand)) for operand in elements(target)]

    def run(batch: Batch, lanes: Lanes, present: np.ndarray, offers: Offers) -> None:
        table = np.zeros((len(batch.alive_lanes), WARP), offers.values.dtype)
        table[batch.warp_of[offers.ids], batch.lane[offers.ids]] = offers.values
        warps = batch.warp_of[lanes.at]
        same = (table[warps] == table[warps, batch.lane[lanes.at]][:, None]) @ (
            1 << np.arange(WARP, dtype=np.int64)
        ) & present
        outcomes = (
            (same if decoder.has("any") else np.where(same == present, same, 0)).astype(U32),
            same == present,
        )
        for (write, write_tags), outcome in zip(writes, outcomes, strict=False):
            write(batch, lanes, outcome)
            write_tags(batch, lanes, np.array(SOME_CONSTANT))

    return run


def _reduce(decoder: Decoder) -> Exchange:
    instruction, dtype = decoder.instruction, decoder.dtype()
    name = decoder.choice(("add", "min", "max", "and", "or", "xor"))
    update, target = UPDATES[name], instruction.operands[0]
    if is_float(dtype) or not isinstance(update, np.ufunc):
        decoder.refuse()
    write, write_tags = decoder.writer(target), decoder.tag_writer(target)

    def run(batch: Batch, lanes: Lanes, present: np.ndarray, offers: Offers) -> None:
        values, chain = offers.values, chain_by(batch.warp_of[lanes.at] << 32 | present)
        group = np.empty(lanes.size, np.intp)
        group[chain.order] = np.repeat(np.arange(len(chain.starts)), chain.lengths)
        totals = update.reduceat(values[chain.order], chain.starts, dtype=dtype)[group]
        tags = packed.whole(offers.tags)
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
