"""Where the result of arithmetic came from: a new node if it joins two values or changes a type."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from ...core.number_types import is_float
from ...ptx.flow import choosing_sites, combining_sites
from ...ptx.program import TYPE_BYTES, Immediate, Register
from ...trace.data import HIGH_HALF, Kind
from . import packed
from .arithmetic import BOOL, Operation, lost_range
from .batch import Batch, Lanes
from .graph import FIRST_LEAF, NOTHING, Tick
from .operands import Decoder, bits_of, edges, immediate, spread

Values = list[np.ndarray]
Tagger = Callable[[Batch, Lanes, Values, np.ndarray], np.ndarray]
"""Gives the tags of a result, from the operands' values and the result's."""

_MOVE_BYTES = {"cvt": 1, "shl": 1, "shr": 1, "bfe": 1, "and": 1, "bfi": 2, "prmt": 2}
"""With how many operands are moved. The rest say how."""


def tagger(decoder: Decoder, operation: Operation) -> Tagger:
    own, instruction = _Tagging(decoder, operation), decoder.instruction
    opcode, dtypes = instruction.opcode, operation.inputs
    if opcode == "selp":
        return own.choose if instruction.site in choosing_sites(decoder.program) else own.select
    if instruction.site in combining_sites(decoder.program) and opcode != "mov":
        return own.convert if opcode == "cvt" else own.combine
    if opcode == "mov":
        return lambda b, lanes, values, result: own.pieces[0](b, lanes)
    if opcode in ("and", "or") and dtypes[0] == BOOL:
        return own.logic
    if opcode == "or":
        return own.join
    if opcode == "dp4a":
        return own.add_bytes
    if opcode in ("max", "min"):
        return own.bound
    if opcode == "mul" and len(own.fed) == 1:
        return own.scale
    how = instruction.operands[1 + _MOVE_BYTES.get(opcode, 0) :]
    if opcode in _MOVE_BYTES and not is_float(dtypes[0]) and all(isinstance(o, Immediate) for o in how):
        return own.move_bytes(_MOVE_BYTES[opcode])
    return own.latest


class _Tagging:
    def __init__(self, decoder: Decoder, operation: Operation) -> None:
        self.decoder, self.operation, self.operands = decoder, operation, decoder.instruction.operands[1:]
        typed = list(zip(self.operands, operation.inputs, strict=True))
        self.tags = [decoder.tag_reader(*each) for each in typed]
        self.pieces = [decoder.packed_tag_reader(*each) for each in typed]
        self.fed = [index for index, operand in enumerate(self.operands) if decoder.is_data(operand)]

    def node(
        self, batch: Batch, lanes: Lanes, result: np.ndarray, *made_of: np.ndarray, part: int = 0
    ) -> np.ndarray:
        kind, right = (Kind.COMBINE, edges(made_of[1], lanes)) if made_of[1:] else (Kind.CONVERT, None)
        left, bits = edges(made_of[0], lanes), bits_of(spread(result, lanes))
        tick = Tick(kind, self.decoder.instruction, batch.place, lanes.ids, left, right, bits)
        return batch.emit(tick, part + self.decoder.piece * HIGH_HALF)

    def latest(self, batch: Batch, lanes: Lanes, values: Values, result: np.ndarray) -> np.ndarray:
        return reduce(np.maximum, [self.tags[index](batch, lanes) for index in self.fed or [0]])

    def join(self, batch: Batch, lanes: Lanes, values: Values, result: np.ndarray) -> np.ndarray:
        return reduce(packed.joined, [self.pieces[index](batch, lanes) for index in self.fed or [0]])

    def select(self, batch: Batch, lanes: Lanes, values: Values, result: np.ndarray) -> np.ndarray:
        return np.where(
            values[2], *packed.aligned(self.pieces[0](batch, lanes), self.pieces[1](batch, lanes))
        )

    def choose(self, batch: Batch, lanes: Lanes, values: Values, result: np.ndarray) -> np.ndarray:
        """A max or a min, spelt with a comparison. It is made of both, unless a NaN shuts the other out."""
        a, b, predicate = (tag(batch, lanes) for tag in self.tags)
        chosen = np.where(values[2], a, b)
        if not {0, 1} <= {*self.fed}:
            batch.watcher.compared(self.decoder.instruction, edges(a, lanes), edges(b, lanes), *values[:2])
            return chosen
        both = (predicate >= FIRST_LEAF) & (result == result)
        return self.node(batch, lanes, result, np.where(both, a, chosen), np.where(both, b, NOTHING))

    def bound(self, batch: Batch, lanes: Lanes, values: Values, result: np.ndarray) -> np.ndarray:
        """The max or min of a value and a constant."""
        a, b = (edges(tag(batch, lanes), lanes) for tag in self.tags)
        batch.watcher.compared(self.decoder.instruction, a, b, *values)
        return self.latest(batch, lanes, values, result)

    def scale(self, batch: Batch, lanes: Lanes, values: Values, result: np.ndarray) -> np.ndarray:
        """A value times something that is not data, such as a mask of 0 or 1."""
        own = 0 if 0 in self.fed else 1
        tags, zero = self.tags[own](batch, lanes), values[1 - own] == 0
        if not zero.any():
            return tags
        tick = Tick(
            Kind.CONVERT, self.decoder.instruction, batch.place, lanes.ids, edges(tags, lanes), counts=False
        )
        return np.where(zero, batch.graph.add(tick), tags)

    def convert(self, batch: Batch, lanes: Lanes, values: Values, result: np.ndarray) -> np.ndarray:
        nodes = self.node(batch, lanes, result, self.tags[0](batch, lanes))
        batch.watcher.converted(nodes, *(np.broadcast_to(each, lanes.size) for each in (values[0], result)))
        return nodes

    def combine(self, batch: Batch, lanes: Lanes, values: Values, result: np.ndarray) -> np.ndarray:
        made_of, name = [tag(batch, lanes) for tag in self.tags], self.decoder.instruction.opcode
        if name in ("fma", "mad"):
            product, name = np.multiply(values[0], values[1], dtype=result.dtype), "add"
            if {0, 1} <= {*self.fed}:
                made_of[0] = self.node(batch, lanes, product, *made_of[:2], part=1)
                batch.watcher.combined("mul", made_of[0], values[0], values[1], product)
            else:
                made_of[0] = self.scale(batch, lanes, values, product)
            made_of, values = [made_of[2], made_of[0]], [values[2], product]
        nodes = self.node(batch, lanes, result, *made_of)
        if name in ("add", "sub", "mul") and not self.decoder.has("hi"):
            a, b = (np.broadcast_to(value, lanes.size) for value in values)
            batch.watcher.combined(name, nodes, a, b, result)
        return nodes

    def add_bytes(self, batch: Batch, lanes: Lanes, values: Values, result: np.ndarray) -> np.ndarray:
        """`dp4a`, as a chain of additions that the pictures do not show."""
        total = self.tags[2](batch, lanes)
        for index in {0, 1} & {*self.fed}:
            for row in packed.fewest(self.pieces[index](batch, lanes)):
                tick = Tick(
                    Kind.COMBINE,
                    self.decoder.instruction,
                    batch.place,
                    lanes.ids,
                    edges(total, lanes),
                    edges(row, lanes),
                )
                total = batch.graph.add(tick)
        return total

    def logic(self, batch: Batch, lanes: Lanes, values: Values, result: np.ndarray) -> np.ndarray:
        # In `i < n && x > 0`, x has no say where i is out of range.
        a, b = (read(batch, lanes) for read in self.pieces)
        settles = self.decoder.instruction.opcode == "or"
        by_a, by_b = (
            (value == settles) & (packed.whole(tags) < FIRST_LEAF)
            for value, tags in zip(values, (a, b), strict=True)
        )
        return np.where(by_a | by_b, NOTHING, np.maximum(a, b))

    def move_bytes(self, count: int) -> Tagger:
        decoder, dtypes = self.decoder, self.operation.inputs
        how = [
            immediate(o, d)
            for o, d in zip(self.operands[count:], dtypes[count:], strict=True)
            if isinstance(o, Immediate)
        ]
        found = packed.route_of(lambda *moved: self.operation.function(*moved, *how), dtypes[:count])
        route = [None if way and isinstance(self.operands[way[0]], Immediate) else way for way in found]
        sizes, target = [dtype.itemsize for dtype in dtypes], decoder.instruction.operands[0]
        route += [None] * (TYPE_BYTES[target.type] - len(route) if isinstance(target, Register) else 0)
        cuts = (
            decoder.cut_reader(self.operands[0], len(found))
            if decoder.instruction.opcode == "cvt" and len(found) < sizes[0]
            else None
        )

        def move(batch: Batch, lanes: Lanes, values: Values, result: np.ndarray) -> np.ndarray:
            if cuts and cuts(batch, lanes) is not None and lost_range(values[0], result.itemsize).any():
                nodes = self.node(batch, lanes, result, self.tags[0](batch, lanes))
                batch.watcher.truncated(nodes, values[0], result.itemsize)
                return nodes
            return packed.routed(route, [read(batch, lanes) for read in self.pieces[:count]], sizes)

        return move
