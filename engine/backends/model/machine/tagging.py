"""Where the result of arithmetic came from: a new node, unless it only moves bits or finds an address."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from ....core.number_types import is_float
from ....core.ptx.arithmetic import PRODUCT, one_sided_sites, value_sites
from ....core.ptx.flow import choosing_sites, combining_sites
from ....core.ptx.library import library_calls
from ....core.ptx.program import TYPE_BYTES, Immediate, Instruction, Register
from ....core.trace.data import HIGH_HALF, Kind
from . import packed
from .arithmetic import BOOL, Operation, lost_range
from .batch import Batch, Lanes
from .events import EventOperands
from .graph import FIRST_LEAF, NOTHING, Tick
from .library_calls import applier
from .operands import Decoder, bits_of, edges, immediate, spread

Values = list[np.ndarray]
Tagger = Callable[[Batch, Lanes, Values, np.ndarray], np.ndarray]
"""Gives the tags of a result, from the operands' values and the result's."""

_MOVE_BYTES = {"cvt": 1, "shl": 1, "shr": 1, "bfe": 1, "and": 1, "bfi": 2, "prmt": 2}
"""With how many operands are moved. The rest say how."""


def tagger(decoder: Decoder, operation: Operation) -> Tagger:
    own, instruction = _Tagging(decoder, operation), decoder.instruction
    call, opcode = library_calls(decoder.program).get(instruction.site), instruction.opcode
    if call and not call.fused:  # `with_call` tags it
        return lambda b, lanes, values, result: np.array(NOTHING)
    if opcode in ("fma", "mad") and (own.combines or own.one_sided or call):
        return own.multiply_add
    if opcode == "selp" and instruction.site in choosing_sites(decoder.program) and {0, 1} <= {*own.fed}:
        return own.choose
    if own.combines and opcode not in ("mov", "selp"):
        return own.convert if opcode == "cvt" else own.combine
    passing = _passing(own)
    return own.noted(passing) if own.one_sided and opcode != "mov" else passing


def passed_on(
    batch: Batch,
    lanes: Lanes,
    instruction: Instruction,
    part: int,
    tags: np.ndarray,
    told: EventOperands,
    result: np.ndarray,
) -> np.ndarray:
    """A node for a result that the checks may take for one of its operands, whose `tags` are given."""
    rows = packed.fewest(tags)
    if len(rows) > 1 and not packed.are_halves(batch.graph, rows, result.itemsize):
        return tags
    left, bits = edges(packed.whole(tags), lanes), bits_of(spread(result, lanes))
    return batch.emit(
        Tick(Kind.CONVERT, instruction, batch.place, lanes.ids, left, None, bits), part, told=told
    )


def _passing(own: "_Tagging") -> Tagger:
    """For an instruction whose result has the tags of an operand."""
    instruction, dtypes = own.decoder.instruction, own.operation.inputs
    opcode = instruction.opcode
    if opcode == "selp":
        return own.bound_by_select if instruction.site in choosing_sites(own.decoder.program) else own.select
    if opcode == "mov":
        return lambda b, lanes, values, result: own.pieces[0](b, lanes)
    if opcode in ("and", "or") and dtypes[0] == BOOL:
        return own.logic
    if opcode == "or":
        return own.join
    if opcode == "dp4a":
        return own.add_bytes
    if opcode in ("max", "min", "set"):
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
        program, site = decoder.program, decoder.instruction.site
        self.combines, self.one_sided = site in combining_sites(program), site in one_sided_sites(program)
        self.is_value, call = site in value_sites(program), library_calls(program).get(site)
        self.function = call and applier(decoder, call)

    def node(
        self,
        batch: Batch,
        lanes: Lanes,
        result: np.ndarray,
        *made_of: np.ndarray,
        part: int = 0,
        told: EventOperands | None = None,
    ) -> np.ndarray:
        tags, bits = [edges(each, lanes) for each in made_of], bits_of(spread(result, lanes))
        kind, right = (Kind.COMBINE, tags[1]) if made_of[1:] else (Kind.CONVERT, None)
        tick = Tick(kind, self.decoder.instruction, batch.place, lanes.ids, tags[0], right, bits)
        if told and not self.is_value:  # to a picture, working out an address only passes the data on
            told = EventOperands([np.maximum(*tags)], (), Kind.CONVERT)
        return batch.emit(tick, part + self.decoder.piece * HIGH_HALF, told=told)

    def _passed_on(
        self,
        batch: Batch,
        lanes: Lanes,
        tags: np.ndarray,
        told: EventOperands,
        result: np.ndarray,
        part: int = 0,
    ) -> np.ndarray:
        part += self.decoder.piece * HIGH_HALF
        return passed_on(batch, lanes, self.decoder.instruction, part, tags, told, result)

    def noted(self, passing: Tagger) -> Tagger:
        def note(batch: Batch, lanes: Lanes, values: Values, result: np.ndarray) -> np.ndarray:
            told = EventOperands([tag(batch, lanes) for tag in self.tags[:2]], values[:2])
            return self._passed_on(batch, lanes, passing(batch, lanes, values, result), told, result)

        return note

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
        both = (predicate >= FIRST_LEAF) & (result == result)
        made_of = np.where(both, a, chosen), np.where(both, b, NOTHING)
        return self.node(batch, lanes, result, *made_of, told=EventOperands([a, b], values[:2]))

    def bound_by_select(self, batch: Batch, lanes: Lanes, values: Values, result: np.ndarray) -> np.ndarray:
        a, b = (tag(batch, lanes) for tag in self.tags[:2])
        batch.watcher.compared(self.decoder.instruction, edges(a, lanes), edges(b, lanes), *values[:2])
        return np.where(values[2], a, b)

    def bound(self, batch: Batch, lanes: Lanes, values: Values, result: np.ndarray) -> np.ndarray:
        """The max or min of a value and a constant; or a comparison whose outcome is a number."""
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
        made_of = [tag(batch, lanes) for tag in self.tags]
        return self._combined(batch, lanes, self.decoder.instruction.opcode, made_of, values, result)

    def multiply_add(self, batch: Batch, lanes: Lanes, values: Values, result: np.ndarray) -> np.ndarray:
        product, factors = np.asarray(np.multiply(values[0], values[1], dtype=result.dtype)), values[:2]
        if self.function:
            term = self.function(batch, lanes, product)
        elif {0, 1} <= {*self.fed}:
            made_of = [tag(batch, lanes) for tag in self.tags[:2]]
            term = self.node(
                batch, lanes, product, *made_of, part=PRODUCT, told=EventOperands(made_of, factors)
            )
            batch.watcher.combined("mul", term, values[0], values[1], product)
        elif {0, 1} & {*self.fed} and self.is_value:
            told = EventOperands([tag(batch, lanes) for tag in self.tags[:2]], factors)
            term = self._passed_on(
                batch, lanes, self.scale(batch, lanes, values, product), told, product, PRODUCT
            )
        else:
            term = self.scale(batch, lanes, values, product)
        made_of, terms = [self.tags[2](batch, lanes), term], [values[2], product]
        if self.combines:
            return self._combined(batch, lanes, "add", made_of, terms, result)
        return self._passed_on(
            batch, lanes, made_of[2 not in self.fed], EventOperands(made_of, terms), result
        )

    def _combined(
        self, batch: Batch, lanes: Lanes, name: str, made_of: Values, values: Values, result: np.ndarray
    ) -> np.ndarray:
        nodes = self.node(batch, lanes, result, *made_of, told=EventOperands(made_of, values))
        if name in ("max", "min"):
            batch.watcher.picked(*values)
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
        decides = self.decoder.instruction.opcode == "or"
        by_a, by_b = (
            (value == decides) & (packed.whole(tags) < FIRST_LEAF)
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
