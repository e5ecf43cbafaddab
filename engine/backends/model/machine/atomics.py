"""`atom` and `red`. Threads that meet on one cell take turns: blocks as the schedule says, then by thread."""

from collections.abc import Callable

import numpy as np

from ....core.ptx.program import Instruction
from ....core.trace.data import HIGH_HALF, Kind
from .addressing import Locator
from .batch import Batch, Lanes
from .events import EventOperands
from .float_arithmetic import flushed
from .graph import NOTHING, Chain, Tick
from .load_store import held_tags, words_of
from .memory import Region, Target
from .operands import Action, Decoder, bits_of, edges, spread

Update = Callable[[np.ndarray, np.ndarray], np.ndarray]

UPDATES: dict[str, Update] = {
    "add": np.add, "min": np.minimum, "max": np.maximum,
    "and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor,
    "inc": lambda old, limit: np.where(old >= limit, 0, old + 1),
    "dec": lambda old, limit: np.where((old == 0) | (old > limit), limit, old - 1),
    "exch": lambda old, new: new,
}  # fmt: skip


def chain_by(keys: np.ndarray, turns: np.ndarray | None = None) -> Chain:
    """One chain for each key. Its nodes are in the order of `turns`, or else in their own."""
    order = (
        np.argsort(keys, kind="stable") if turns is None else turns[np.argsort(keys[turns], kind="stable")]
    )
    return Chain(order, np.flatnonzero(np.diff(keys[order], prepend=-1)))


def links(chain: Chain, heads: np.ndarray, own: np.ndarray) -> np.ndarray:
    """For each node, `own` of the one before it in its chain; for the first of a chain, its `heads`."""
    linked, first = np.empty_like(heads), chain.order[chain.starts]
    linked[chain.order[1:]] = own[chain.order[:-1]]
    linked[first] = heads[first]
    return linked


def _in_turn(update: Update, chain: Chain, start: np.ndarray, operands: np.ndarray) -> np.ndarray:
    """What each thread leaves in its cell. Floats round after every turn, as on a GPU."""
    values, lengths = operands[chain.order], chain.lengths
    values[chain.starts] = update(start[chain.order[chain.starts]], values[chain.starts])
    if isinstance(update, np.ufunc) and len(lengths) < lengths.max():
        for run in np.split(values, chain.starts[1:]):
            update.accumulate(run, dtype=run.dtype, out=run)
    else:
        for turn in range(1, lengths.max()):
            at = chain.starts[lengths > turn] + turn
            values[at] = update(values[at - 1], values[at])
    left = np.empty_like(values)
    left[chain.order] = values
    return left


def _update(
    batch: Batch,
    decoder: Decoder,
    name: str,
    region: Region,
    target: Target,
    operands: np.ndarray,
    tags: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Apply one atomic for each lane. Gives what each found, and its tags."""
    size, ids, instruction, part = (
        operands.itemsize,
        target.ids,
        decoder.instruction,
        decoder.piece * HIGH_HALF,
    )
    words = words_of(batch, region, ids, target.offsets, size)
    chain, start = chain_by(words, batch.in_turn(ids)), region.words(size)[words]
    held, unwritten = held_tags(batch, region, words, start, instruction.line)
    # The float32 adder in front of global memory takes subnormal numbers for zero; shared memory's does not.
    clean = flushed if region.space == "global" and size == 4 else np.asarray
    operands = clean(operands)
    new = clean(_in_turn(UPDATES[name], chain, clean(start.view(operands.dtype)), operands))
    old = links(chain, start.view(operands.dtype), new)
    if batch.session.replay and region.space == "global":
        old = batch.session.replay.take(instruction.site, part, batch.tid[ids], bits_of(old)).view(old.dtype)
        new = UPDATES[name](old, operands).astype(old.dtype)
    old_tags = links(chain, held, batch.graph.size + np.arange(len(ids)))
    left, feeding = (np.full_like(tags, NOTHING), None) if name == "exch" else (old_tags, chain)
    tick = Tick(
        Kind.ATOMIC, instruction, batch.place, ids, left, tags, bits_of(new), region, target.offsets, feeding
    )
    if name in ("exch", "and"):  # `and` is how cooperative groups clear the bits that they use
        unwritten = None
    if unwritten is not None:
        unwritten &= old_tags == NOTHING
    nodes = batch.emit(tick, part, unwritten, EventOperands([tick.left, tags], [operands], Kind.ATOMIC))
    if unwritten is not None:
        batch.watcher.read_unwritten(region, nodes[unwritten], target.offsets[unwritten] // size, size)
    if name == "add":
        batch.watcher.combined(name, nodes, old, operands, new)
    elif name in ("max", "min"):
        batch.watcher.picked(old, operands)
    batch.watcher.accessed(tick, region, words, bits_of(new))
    last = chain.order[chain.starts + chain.lengths - 1]
    if (bits_of(new)[last] != start[last]).any():
        batch.session.changes += 1
    region.write(words[last], bits_of(new)[last], nodes[last])
    return old, old_tags


def _swap(
    batch: Batch,
    instruction: Instruction,
    region: Region,
    target: Target,
    expected: np.ndarray,
    new: np.ndarray,
    tags: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Compare and swap. A seeded draw picks each cell's winner, which lets a max finish in log(n) rounds."""
    size, ids = new.itemsize, target.ids
    words = words_of(batch, region, ids, target.offsets, size)
    old = region.words(size)[words]
    old_tags, _ = held_tags(batch, region, words, old, instruction.line)
    replayed = batch.session.replay if region.space == "global" else None
    if replayed:
        old = replayed.take(instruction.site, 0, batch.tid[ids], old)

    def emit(who: np.ndarray, left: np.ndarray, right: np.ndarray, bits: np.ndarray) -> np.ndarray:
        tick = Tick(
            Kind.ATOMIC, instruction, batch.place, ids[who], left, right, bits, region, target.offsets[who]
        )
        nodes = batch.emit(tick)
        batch.watcher.accessed(tick, region, words[who], bits)
        return nodes

    idle = (old == expected) & (new == expected)
    batch.watcher.swapped_in_vain(tags[idle], old_tags[idle])
    hopeful = batch.session.random.permutation(np.flatnonzero((old == expected) & ~idle))
    winners = np.sort(hopeful if replayed else hopeful[np.unique(words[hopeful], return_index=True)[1]])
    if len(winners):
        nodes = emit(winners, np.zeros_like(tags[winners]), tags[winners], new[winners])
        region.write(words[winners], new[winners], nodes)
        batch.session.changes += 1
    beaten = np.setdiff1d(hopeful, winners)
    old[beaten], old_tags[beaten] = region.words(size)[words[beaten]], region.tags_at(words[beaten], size)
    others = np.setdiff1d(np.arange(len(ids)), winners)
    if len(others):
        emit(others, old_tags[others], np.zeros_like(tags[others]), old[others])
    return old, old_tags


def decode(decoder: Decoder) -> Action:
    instruction, dtype = decoder.instruction, decoder.dtype()
    name = decoder.choice((*UPDATES, "cas"))
    if decoder.has("v2", "v4", "v8"):
        decoder.refuse()
    result, address, *operands = (
        (None, *instruction.operands) if instruction.opcode == "red" else instruction.operands
    )
    operands = operands[: 2 if name == "cas" else 1]
    locate = Locator(decoder, address, dtype.itemsize)
    reads = [decoder.reader(operand, dtype) for operand in operands if operand]
    read_tags = decoder.tag_reader(operands[-1] or decoder.refuse(), dtype)
    writes = (decoder.writer(result), decoder.tag_writer(result)) if result else None

    def run(batch: Batch, lanes: Lanes) -> None:
        values = [spread(read(batch, lanes), lanes) for read in reads]
        all_tags = edges(read_tags(batch, lanes), lanes)
        for target in locate(batch, lanes):
            region, own, tags = target.region, [v[target.where] for v in values], all_tags[target.where]
            if region is None or not target.inside:
                old, old_tags = own[0] if name == "cas" else np.zeros_like(own[0]), np.zeros_like(tags)
            elif name == "cas":
                old, old_tags = _swap(batch, instruction, region, target, own[0], own[1], tags)
            else:
                old, old_tags = _update(batch, decoder, name, region, target, own[0], tags)
            if writes:
                writes[0](batch, Lanes(target.ids), old)
                writes[1](batch, Lanes(target.ids), old_tags)

    return run
