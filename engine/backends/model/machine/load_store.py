"""`ld` and `st`, in every state space."""

import numpy as np

from ....core.number_types import IN_PTX, number_type
from ....core.ptx.flow import reads_kernel_parameter
from ....core.ptx.program import TYPE_BYTES, Address, Instruction, Register, Symbol
from ....core.trace.data import HIGH_HALF, Kind
from . import packed
from .addressing import Locator
from .batch import Batch, Lanes
from .graph import NOTHING, SOME_CONSTANT, Tick
from .memory import UNSIGNED, Region, Target
from .operands import Action, Decoder, Read, Write, bits_of, edges, elements, spread

WATCHED = ("shared", "global")
"""The spaces that threads have in common. Values pass through the others without a trace."""
_NO_TAGS = np.zeros(0, np.int32)


def words_of(batch: Batch, region: Region, ids: np.ndarray, offsets: np.ndarray, size: int) -> np.ndarray:
    return (offsets if region.copies == 1 else offsets + batch.copy_of(region, ids)) >> size.bit_length() - 1


def held_tags(
    batch: Batch, region: Region, words: np.ndarray, bits: np.ndarray, line: int
) -> tuple[np.ndarray, np.ndarray | None]:
    """The tags in these words, and which of them were never written, if any."""
    tags = region.tags_at(words, bits.itemsize)
    if tags.all():
        return tags, None
    fresh = tags == 0
    if not region.initialised:
        return tags, fresh
    if region.role != "input":
        tags[fresh] = batch.graph.constant(line, bits[fresh][0], given=True)
    return tags, None


def _elements_in(region: Region, instruction: Instruction, size: int) -> int:
    """How many of a typed array's elements one word of an access holds. A float holds only halves."""
    held = number_type(region.dtype)
    is_one_float = IN_PTX[instruction.types[-1]].is_float and not (held.is_float and held.size == 2)
    return 1 if is_one_float else max(size // held.size, 1)


def _values_at(batch: Batch, instruction: Instruction, target: Target, skip: int, size: int) -> int:
    """How many values a load finds packed in each word."""
    region = target.region
    if region is None or not target.inside:
        return 1
    if region.dtype:
        return _elements_in(region, instruction, size)
    if region.tags is None or region.grain >= size:
        return 1
    words = words_of(batch, region, target.ids, target.offsets + skip, size)
    return len(packed.fewest(region.tags[np.array(region.grains(words, size))], blank=-1))


def _load_packed(
    batch: Batch, instruction: Instruction, target: Target, size: int, part: int
) -> tuple[np.ndarray, np.ndarray]:
    count = _values_at(batch, instruction, target, part * size, size)
    if count == 1:
        return _load(batch, instruction, target, part * size, size, part)
    each = size // count
    bits, tags = zip(
        *(
            _load(batch, instruction, target, part * size + k * each, each, part + k * HIGH_HALF)
            for k in range(count)
        ),
        strict=True,
    )
    return np.stack(bits, axis=1).view(UNSIGNED[size])[:, 0], np.stack(tags)


def _values_in(
    batch: Batch, instruction: Instruction, region: Region | None, tags: np.ndarray, size: int
) -> np.ndarray:
    """The tags of what a store writes, with a row for each value that is packed in it."""
    rows = packed.fewest(tags)
    if region and region.dtype:
        count = _elements_in(region, instruction, size)
        if count >= len(rows):
            return packed.in_pieces(rows, count)
        return np.array([packed.whole(some) for some in np.split(rows, count)])
    return rows[:1] if len(rows) == 2 and packed.are_halves(batch.graph, rows, size) else rows


def _load(
    batch: Batch, instruction: Instruction, target: Target, skip: int, size: int, part: int
) -> tuple[np.ndarray, np.ndarray]:
    """Read one element, `skip` bytes into the access: its bits and its tags."""
    region, ids, offsets = target.region, target.ids, target.offsets + skip if skip else target.offsets
    if region is None or not target.inside:
        bits, nothing = np.zeros(len(ids), UNSIGNED[size]), np.zeros(len(ids), np.int32)
        tick = Tick(Kind.LOAD, instruction, batch.place, ids, nothing, None, bits, region, offsets)
        return bits, batch.emit(tick, part, garbage=nothing == 0)
    words = words_of(batch, region, ids, offsets, size)
    bits = region.words(size)[words]
    if batch.session.replay and region.space == "global":
        bits = batch.session.replay.take(instruction.site, part, batch.tid[ids], bits)
    tags, unwritten = held_tags(batch, region, words, bits, instruction.line)
    if region.space not in WATCHED and unwritten is None:
        return bits, tags
    tick = Tick(Kind.LOAD, instruction, batch.place, ids, tags, None, bits, region, offsets)
    nodes = batch.emit(tick, part, unwritten)
    if unwritten is not None:
        batch.watcher.read_unwritten(region, nodes[unwritten], offsets[unwritten] // size, size)
    if region.space in WATCHED:
        batch.watcher.accessed(tick, region, words, bits)
    if size == 4 and region.dtype == "int64":  # the compiler loads only the half that it will keep
        batch.watcher.truncated(nodes, region.words(8)[words >> 1], size)
    return bits, nodes


def decode_load(decoder: Decoder) -> Action:
    instruction, dtype = decoder.instruction, decoder.dtype()
    targets, size = elements(instruction.operands[0]), dtype.itemsize
    writes = [(decoder.writer(target), decoder.tag_writer(target)) for target in targets]
    address = instruction.operands[1]
    if reads_kernel_parameter(decoder.program, instruction):
        assert isinstance(address, Address) and isinstance(address.base, Symbol)
        name, start = address.base.name, address.offset

        def load_parameter(batch: Batch, lanes: Lanes) -> None:
            values = np.frombuffer(batch.parameters[name], dtype, len(writes), start)
            for value, (write, write_tags) in zip(values, writes, strict=True):
                write(batch, lanes, value)
                write_tags(
                    batch, lanes, np.array(batch.graph.constant(instruction.line, bits_of(value), given=True))
                )

        return load_parameter
    locate = Locator(decoder, address, size * len(targets))
    if not decoder.has_tags:
        return _untagged_load(instruction, locate, [write for write, _ in writes], dtype)
    widths = [TYPE_BYTES[each.type] if isinstance(each, Register) else size for each in targets]

    def run(batch: Batch, lanes: Lanes) -> None:
        for target in locate(batch, lanes):
            some = lanes if target.ids is lanes.ids else Lanes(target.ids)
            for part, (write, write_tags) in enumerate(writes):
                bits, tags = _load_packed(batch, instruction, target, size, part)
                write(batch, some, bits.view(dtype))
                write_tags(batch, some, packed.resized(tags, size, widths[part]))

    return run


def _store(
    batch: Batch,
    instruction: Instruction,
    target: Target,
    skip: int,
    bits: np.ndarray,
    tags: np.ndarray,
    part: int,
    uncut: np.ndarray | None,
) -> None:
    """Write one value, `skip` bytes into the access. If it is cut from a wider integer, that is `uncut`."""
    region, ids, offsets = target.region, target.ids, target.offsets + skip
    tick = Tick(Kind.STORE, instruction, batch.place, ids, tags, None, bits, region, offsets)
    watched = region is None or region.space in WATCHED
    tags = batch.emit(tick, part) if watched else np.where(tags == NOTHING, SOME_CONSTANT, tags)
    if region is None or not target.inside:
        return
    words = words_of(batch, region, ids, offsets, bits.itemsize)
    if watched:
        batch.watcher.accessed(tick, region, words, bits)
        if uncut is not None:
            batch.watcher.truncated(tags, uncut[target.where], bits.itemsize)
    region.write(words, bits, tags)
    batch.session.changes += 1


def decode_store(decoder: Decoder) -> Action:
    instruction, dtype = decoder.instruction, decoder.dtype()
    sources, size = elements(instruction.operands[1]), dtype.itemsize
    reads = [(decoder.reader(source, dtype), decoder.packed_tag_reader(source, dtype)) for source in sources]
    locate = Locator(decoder, instruction.operands[0], size * len(sources))
    if not decoder.has_tags:
        return _untagged_store(instruction, locate, [read for read, _ in reads], size)
    cuts = decoder.cut_reader(sources[0], size)

    def run(batch: Batch, lanes: Lanes) -> None:
        for target in locate(batch, lanes):
            for part, (read, read_tags) in enumerate(reads):
                rows = _values_in(batch, instruction, target.region, read_tags(batch, lanes), size)
                each, uncut = size // len(rows), cuts(batch, lanes) if cuts and part == 0 else None
                pieces = spread(read(batch, lanes), lanes).view(UNSIGNED[each]).reshape(lanes.size, -1)
                for k, row in enumerate(rows):
                    bits, tags = pieces[target.where, k], edges(row, lanes)[target.where]
                    skip, piece = part * size + k * each, part + k * HIGH_HALF
                    _store(batch, instruction, target, skip, bits, tags, piece, uncut)

    return run


def _tell_untagged(
    batch: Batch,
    kind: Kind,
    instruction: Instruction,
    target: Target,
    part: int,
    words: np.ndarray,
    bits: np.ndarray,
) -> None:
    if (region := target.region) and region.space in WATCHED:
        offsets = target.offsets + part * bits.itemsize if part else target.offsets
        tick = Tick(kind, instruction, batch.place, target.ids, _NO_TAGS, None, bits, region, offsets)
        tick.part = part
        batch.watcher.accessed(tick, region, words, bits)


def _untagged_load(instruction: Instruction, locate: Locator, writes: list[Write], dtype: np.dtype) -> Action:
    def run(batch: Batch, lanes: Lanes) -> None:
        for target in locate(batch, lanes):
            some = lanes if target.ids is lanes.ids else Lanes(target.ids)
            for part, write in enumerate(writes):
                if target.region is None or not target.inside:
                    write(batch, some, np.zeros((), dtype))
                    continue
                words = words_of(batch, target.region, target.ids, target.offsets, dtype.itemsize) + part
                bits = target.region.words(dtype.itemsize)[words]
                _tell_untagged(batch, Kind.LOAD, instruction, target, part, words, bits)
                write(batch, some, bits.view(dtype))

    return run


def _untagged_store(instruction: Instruction, locate: Locator, reads: list[Read], size: int) -> Action:
    def run(batch: Batch, lanes: Lanes) -> None:
        batch.session.changes += 1
        for target in locate(batch, lanes):
            if target.region is None or not target.inside:
                continue
            for part, read in enumerate(reads):
                words = words_of(batch, target.region, target.ids, target.offsets, size) + part
                bits = bits_of(spread(read(batch, lanes), lanes))[target.where]
                _tell_untagged(batch, Kind.STORE, instruction, target, part, words, bits)
                target.region.words(size)[words] = bits

    return run
