"""The recording of loads, stores and atomics."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ....core.ptx.flow import is_result_used
from ....core.ptx.program import TYPE_BYTES, Address, Symbol
from ..machine.addressing import Locator
from ..machine.batch import Batch, Lanes
from ..machine.load_store import words_of
from ..machine.memory import UNSIGNED, Region
from ..machine.operands import DTYPES, Action, Decoder, elements
from .branches import UPDATES
from .nodes import GARBAGE, NOT_DATA, Issue, Op
from .operations import Operations, Word, constant, identity_of
from .registers import Registers, issue_of, number_dtype
from .shadow import Shadow

GuardedAction = Callable[[Batch, Lanes, Word | None], None]
"""Takes the condition under which each lane really runs the instruction, if it is being speculated."""


@dataclass(frozen=True)
class _Hit:
    """The lanes of an access that fall inside one array."""

    shadow: Shadow
    where: slice | np.ndarray
    issue: Issue
    words: np.ndarray
    address: Word


class AccessRecorder:
    def __init__(self, operations: Operations, inputs: Collection[str], scalars: Mapping[str, float]) -> None:
        self.operations, self.tape, self.inputs, self.scalars = operations, operations.tape, inputs, scalars
        self.shadows: dict[Region, Shadow] = {}
        self.is_speculating = False

    def shadow(self, region: Region, size: int) -> Shadow:
        if region not in self.shadows:
            self.shadows[region] = Shadow(self.operations, region, size, self.inputs)
        return self.shadows[region]

    def _finder(
        self, registers: Registers, decoder: Decoder, address: object, size: int, count: int
    ) -> Callable[[Batch, Lanes], list[_Hit]]:
        locate = Locator(decoder, address, size * count)
        assert isinstance(address, Address)
        read_address = registers.reader(decoder, address.base, np.dtype("i8"))

        def find(batch: Batch, lanes: Lanes) -> Iterator[_Hit]:
            pointer = read_address(batch, lanes)
            # The math library keeps a table in local memory, on a way that only huge arguments take.
            if not (self.is_speculating and decoder.instruction.space == "local"):
                self.tape.chooses_addresses |= bool(pointer.nodes.any())
            for target in locate(batch, lanes):
                if target.region and target.inside:
                    words = words_of(batch, target.region, target.ids, target.offsets, size)
                    issue = Issue(decoder.instruction, batch.place, target.ids)
                    yield _Hit(
                        self.shadow(target.region, size), target.where, issue, words, pointer.of(target.where)
                    )

        return lambda batch, lanes: list(find(batch, lanes))

    def _addressed(self, op: Op, hit: _Hit, word: Word) -> Word:
        """The word, marked with its address in the lanes where the data chose that."""
        if not (chosen := hit.address.nodes != NOT_DATA).any():
            return word
        nodes = word.nodes.copy()
        marked = self.operations.apply(
            op, hit.issue.of(chosen), [word.of(chosen), hit.address.of(chosen)], word.values[chosen]
        )
        nodes[chosen] = marked.nodes
        return Word(nodes, word.values)

    def parameter(self, registers: Registers, decoder: Decoder, run: Action) -> Action:
        """A float parameter is known by its bytes.

        Those with equal values come in the order of their names.
        """
        targets, address = elements(decoder.instruction.operands[0]), decoder.instruction.operands[1]
        assert isinstance(address, Address) and isinstance(address.base, Symbol)
        parameter, size = address.base.name, decoder.dtype().itemsize
        dtype = number_dtype(targets[0], decoder.dtype())

        def node_at(batch: Batch, offset: int) -> int:
            own = batch.parameters[parameter][offset : offset + size]
            names = [name for name, value in self.scalars.items() if np.array(value, dtype).tobytes() == own]
            places = [
                (name, at)
                for name, given in batch.parameters.items()
                for at in range(0, len(given), size)
                if given[at : at + size] == own
            ]
            if len(names) != len(places) or (parameter, offset) not in places:
                return NOT_DATA
            name = names[places.index((parameter, offset))]
            if name not in self.tape.scalars.values():
                self.tape.scalars[int(self.tape.append(Op.SCALAR, np.frombuffer(own, dtype))[0])] = name
            return next(node for node, known in self.tape.scalars.items() if known == name)

        def load(batch: Batch, lanes: Lanes) -> None:
            run(batch, lanes)
            for part, target in enumerate(targets):
                node = node_at(batch, address.offset + part * size) if dtype.kind == "f" else NOT_DATA
                registers.note(batch, lanes, target, node)

        return load

    def load(self, registers: Registers, decoder: Decoder, run: Action) -> Action:
        targets, dtype = elements(decoder.instruction.operands[0]), decoder.dtype()
        find = self._finder(registers, decoder, decoder.instruction.operands[1], dtype.itemsize, len(targets))

        read_address = registers.reader(decoder, decoder.instruction.operands[1], np.dtype("i8"))

        def load(batch: Batch, lanes: Lanes) -> None:
            hits, missing = find(batch, lanes), np.full(lanes.size, GARBAGE, np.int32)
            if self.is_speculating:  # a thread that does not really come here may have any address
                address, issue = read_address(batch, lanes), issue_of(decoder.instruction, batch, lanes)
                missing = self.operations.apply(Op.OTHER, issue, [address], address.values).nodes
                hits = [] if decoder.instruction.space == "local" and missing.any() else hits
            run(batch, lanes)
            for part, target in enumerate(targets):
                nodes = missing.copy()
                for hit in hits:
                    found, bits = hit.shadow.read(hit.issue, hit.words + part, dtype.itemsize)
                    nodes[hit.where] = self._addressed(Op.GATHER, hit, Word(found, bits.view(dtype))).nodes
                registers.note(batch, lanes, target, nodes)

        return load

    def store(self, registers: Registers, decoder: Decoder, run: Action) -> GuardedAction:
        sources, dtype = elements(decoder.instruction.operands[1]), decoder.dtype()
        find = self._finder(registers, decoder, decoder.instruction.operands[0], dtype.itemsize, len(sources))
        reads = [registers.reader(decoder, source, dtype) for source in sources]

        def store(batch: Batch, lanes: Lanes, guard: Word | None) -> None:
            for hit in find(batch, lanes):
                held = np.dtype(hit.shadow.region.dtype or dtype)
                for part, read in enumerate(reads):
                    nodes, values = read(batch, lanes).of(hit.where)
                    word = Word(nodes, values.view(held if held.itemsize == dtype.itemsize else dtype))
                    word, words = self._addressed(Op.SCATTER, hit, word), hit.words + part
                    if guard is None:
                        hit.shadow.write(hit.issue, words, word)
                    else:
                        self._store_if(hit, words, word, guard.of(hit.where))
            _run_if(run, batch, lanes, guard)

        return store

    def _store_if(self, hit: _Hit, words: np.ndarray, word: Word, guard: Word) -> None:
        old, bits = hit.shadow.read(hit.issue, words, word.values.itemsize)
        word = self.operations.select(hit.issue, guard, word, Word(old, bits.view(word.values.dtype)))
        cells, first = np.unique(words, return_index=True)
        if len(cells) < len(words):  # any of these threads may be the one that writes
            word = self.operations.combine(Op.OTHER, hit.issue, words, word)[1]
            hit.shadow.write(hit.issue.of(first), cells, word)
        else:
            hit.shadow.write(hit.issue, words, word)

    def atomic(self, registers: Registers, decoder: Decoder, run: Action) -> GuardedAction:
        instruction, operations = decoder.instruction, self.operations
        has_result = instruction.opcode == "atom"
        is_used = is_result_used(decoder.program, instruction)
        address, *operands = instruction.operands[has_result:]
        name = next((name for name in UPDATES if decoder.has(name)), "other")
        is_plain = instruction.types[-1] in DTYPES
        op = Op[name.upper()] if is_plain else Op.OTHER
        dtype = decoder.dtype() if is_plain else UNSIGNED[TYPE_BYTES[instruction.types[-1]]]
        find = self._finder(registers, decoder, address, dtype.itemsize, 1)
        read = registers.reader(decoder, operands[1 if decoder.has("cas") else 0], dtype)

        def update(batch: Batch, lanes: Lanes, guard: Word | None) -> None:
            word, found = read(batch, lanes), np.full(lanes.size, GARBAGE, np.int32)
            if guard is not None:
                nothing = constant(np.full(lanes.size, identity_of(op, dtype)))
                word = operations.select(issue_of(instruction, batch, lanes), guard, word, nothing)
            for hit in find(batch, lanes):
                cells, first, cell_of = np.unique(hit.words, return_index=True, return_inverse=True)
                old, bits = hit.shadow.read(hit.issue.of(first), cells, dtype.itemsize)
                sent = self._addressed(Op.SCATTER, hit, word.of(hit.where))
                terms = Word(np.append(old, sent.nodes), np.append(bits.view(dtype), sent.values))
                senders = hit.issue.of(np.append(first, np.arange(len(hit.words))))
                total = operations.combine(op, senders, np.append(cells, hit.words), terms)[1]
                hit.shadow.write(hit.issue.of(first), cells, total)
                if is_used:  # what a thread finds depends on the order
                    seen = total.of(cell_of)
                    found[hit.where] = operations.apply(Op.OTHER, hit.issue, [seen], seen.values).nodes
            _run_if(run, batch, lanes, guard)
            if has_result:
                registers.note(batch, lanes, instruction.operands[0], found)

        return update

    def copy_parameters(self, issue: Issue, source: Region, target: Region) -> None:
        """A call passes its arguments, or takes its results, in arrays of which each thread has a copy."""
        if source in self.shadows:
            shadows = self.shadows[source], self.shadow(target, self.shadows[source].grain)
            grain = min(shadow.grain for shadow in shadows)
            for shadow in shadows:
                shadow.refine(issue, grain)
            rows = [shadow.nodes.reshape(source.copies, -1) for shadow in shadows]
            rows[1][issue.ids] = rows[0][issue.ids]


def _run_if(run: Action, batch: Batch, lanes: Lanes, guard: Word | None) -> None:
    if guard is None or guard.values.all():
        run(batch, lanes)
    elif guard.values.any():
        run(batch, Lanes(lanes.ids[guard.values]))
