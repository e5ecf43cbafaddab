"""`ld` and `st`, in every state space."""

import numpy as np

from ...ptx.flow import reads_kernel_parameter
from ...ptx.program import TYPE_BYTES, Address, Instruction, Register, Symbol
from ...trace.data import HIGH_HALF, Kind
from .addressing import Locator
from .batch import Batch, Lanes
from .graph import NOTHING, SOME_CONSTANT, Tick
from .memory import UNSIGNED, Region, Target
from .operands import Action, Decoder, bits_of, edges, elements, spread

WATCHED = ("shared", "global")
"""The spaces that threads have in common. Values pass through the others without a trace."""


def words_of(batch: Batch, region: Region, ids: np.ndarray, offsets: np.ndarray, size: int) -> np.ndarray:
    return (offsets + batch.copy_of(region, ids)) >> size.bit_length() - 1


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
        tags[fresh] = batch.graph.constant(line, bits[fresh].item(0))
    return tags, None


def _load(
    batch: Batch, instruction: Instruction, target: Target, skip: int, size: int, part: int
) -> tuple[np.ndarray, np.ndarray]:
    """Read one element, `skip` bytes into the access: its bits and its tags."""
    region, ids, offsets = target.region, target.ids, target.offsets + skip if skip else target.offsets
    if region is None or not target.inside:
        bits, nothing = np.zeros(len(ids), UNSIGNED[size]), np.zeros(len(ids), np.int32)
        tick = Tick(Kind.LOAD, instruction, batch.place, ids, nothing, None, bits, region, offsets)
        return bits, batch.emit(tick, part, garbage=nothing == 0)
    if size == 8 and region.dtype in ("float32", "int32") and instruction.types[-1] != "f64":
        low, low_tags = _load(batch, instruction, target, skip, 4, part)
        high, high_tags = _load(batch, instruction, target, skip + 4, 4, part + HIGH_HALF)
        return high.astype(np.uint64) << 32 | low, high_tags << 32 | low_tags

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
        batch.watcher.read_unwritten(region, nodes[unwritten], offsets[unwritten] // size)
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
                    batch, lanes, np.array(batch.graph.constant(instruction.line, int(bits_of(value))))
                )

        return load_parameter
    locate = Locator(decoder, address, size * len(targets))

    def run(batch: Batch, lanes: Lanes) -> None:
        for target in locate(batch, lanes):
            some = lanes if target.ids is lanes.ids else Lanes(target.ids)
            for part, (write, write_tags) in enumerate(writes):
                bits, tags = _load(batch, instruction, target, part * size, size, part)
                write(batch, some, bits.view(dtype))
                write_tags(batch, some, tags)

    return run


def decode_store(decoder: Decoder) -> Action:
    instruction, dtype = decoder.instruction, decoder.dtype()
    sources, size = elements(instruction.operands[1]), dtype.itemsize
    reads = [(decoder.reader(source, dtype), decoder.tag_reader(source, dtype)) for source in sources]
    locate = Locator(decoder, instruction.operands[0], size * len(sources))
    first = sources[0]
    cuts = isinstance(first, Register) and decoder.is_data(first) and TYPE_BYTES[first.type] > size
    read_uncut = (
        decoder.reader(first, UNSIGNED[TYPE_BYTES[first.type]]) if isinstance(first, Register) else None
    )

    def run(batch: Batch, lanes: Lanes) -> None:
        if decoder.has("release"):
            batch.watcher.fenced(instruction, lanes.ids)
        for target in locate(batch, lanes):
            region, ids = target.region, target.ids
            for part, (read, read_tags) in enumerate(reads):
                bits = bits_of(spread(read(batch, lanes), lanes))[target.where]
                tags, offsets = (
                    edges(read_tags(batch, lanes), lanes)[target.where],
                    target.offsets + part * size,
                )
                tick = Tick(Kind.STORE, instruction, batch.place, ids, tags, None, bits, region, offsets)
                watched = region is None or region.space in WATCHED
                tags = batch.emit(tick, part) if watched else np.where(tags == NOTHING, SOME_CONSTANT, tags)
                if region is None or not target.inside:
                    continue
                words = words_of(batch, region, ids, offsets, size)
                if watched:
                    batch.watcher.accessed(tick, region, words, bits)
                    if cuts and read_uncut and part == 0:
                        batch.watcher.truncated(tags, read_uncut(batch, lanes)[target.where], size)
                region.write(words, bits, tags)

    return run
