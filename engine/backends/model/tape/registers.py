"""The node that each register holds, and the recording of instructions that touch only registers."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np

from ....core.number_types import is_float, number_type
from ....core.ptx.program import TYPE_BYTES, Address, Group, Immediate, Instruction, Operand, Register
from ..machine.arithmetic import BOOL, COMPARISONS, operation
from ..machine.batch import Batch, Lanes
from ..machine.memory import UNSIGNED
from ..machine.operands import DTYPES, Action, Decoder, elements, spread
from .nodes import GARBAGE, Issue, Op
from .operations import Operations, Word, constant

Read = Callable[[Batch, Lanes], Word]

_ROUNDING = {"rzi": Op.TRUNC, "rmi": Op.FLOOR, "rpi": Op.CEIL, "rni": Op.RINT}
_ORDERS = {"lo": "lt", "ls": "le", "hi": "gt", "hs": "ge"}
_BIT_MOVES = ("bfi", "bfe", "prmt", "shf")
_HALF = {"f16x2": "f16", "bf16x2": "bf16"}


def issue_of(instruction: Instruction, batch: Batch, lanes: Lanes) -> Issue:
    return Issue(instruction, batch.place, lanes.ids)


def number_dtype(operand: Operand, dtype: np.dtype) -> np.dtype:
    """How to read a constant that an instruction moves as mere bits: by the type of its register."""
    is_float_register = isinstance(operand, Register) and operand.type in ("f32", "f64")
    if isinstance(operand, Register) and is_float_register and TYPE_BYTES[operand.type] == dtype.itemsize:
        return DTYPES[operand.type]
    return dtype


class Registers:
    """The registers of every batch that is running."""

    def __init__(self, operations: Operations, data: frozenset[str]) -> None:
        self.operations, self.data = operations, data
        self._held: WeakKeyDictionary[Batch, dict[str, np.ndarray]] = WeakKeyDictionary()

    def nodes(self, batch: Batch, register: Register) -> np.ndarray:
        held = self._held.setdefault(batch, {})
        if register.name not in held:
            held[register.name] = np.full(batch.size, GARBAGE, np.int32)
        return held[register.name]

    def reader(self, decoder: Decoder, operand: Operand, dtype: np.dtype) -> Read:
        read = decoder.reader(operand, dtype)
        if isinstance(operand, Group):  # a negated predicate
            plain, instruction = self.reader(decoder, operand.items[-1], dtype), decoder.instruction
            return lambda b, lanes: self.negated(issue_of(instruction, b, lanes), plain(b, lanes))
        base = operand.base if isinstance(operand, Address) else operand
        if not (isinstance(base, Register) and base.name in self.data):
            return lambda b, lanes: constant(spread(read(b, lanes), lanes))
        return lambda b, lanes: Word(self.nodes(b, base)[lanes.ids], spread(read(b, lanes), lanes))

    def note(self, batch: Batch, lanes: Lanes, operand: Operand, nodes: np.ndarray | int) -> None:
        if isinstance(operand, Register) and operand.name in self.data:
            self.nodes(batch, operand)[lanes.at] = nodes

    def negated(self, issue: Issue, word: Word) -> Word:
        return self.operations.apply(Op.NOT, issue, [word], ~word.values)

    def recorded(self, decoder: Decoder, run: Action) -> Action:
        """The machine's own action for an instruction that computes, with its nodes added."""
        instruction = decoder.instruction
        if instruction.opcode == "mov" and any(isinstance(o, Group) for o in instruction.operands):
            return self._packing(decoder, run)
        if instruction.opcode == "setp" and not decoder.has(*_HALF):
            return self._comparison(decoder, run)
        if instruction.opcode == "isspacep" or decoder.has(*_HALF):
            return self._on_halves(decoder, run)
        target, *operands = instruction.operands
        own, write = operation(decoder), decoder.writer(target)
        reads = [self.reader(decoder, *each) for each in zip(operands, own.inputs, strict=True)]

        def compute(batch: Batch, lanes: Lanes) -> None:
            words = [read(batch, lanes) for read in reads]
            result = np.asarray(own.function(*(word.values for word in words)))
            write(batch, lanes, result)
            self.note(
                batch, lanes, target, self._nodes_for(issue_of(instruction, batch, lanes), words, result)
            )

        return compute

    def _nodes_for(self, issue: Issue, words: list[Word], result: np.ndarray) -> np.ndarray:
        operations, opcode, modifiers = self.operations, issue.instruction.opcode, issue.instruction.modifiers
        if opcode in ("mov", "cvta") or not any(word.nodes.any() for word in words):
            return words[0].nodes
        operations.tape.eps = max(operations.tape.eps, number_type(result.dtype).eps)

        def apply(op: Op, *operands: Word, values: np.ndarray = result) -> Word:
            return operations.apply(op, issue, operands, values)

        if opcode == "selp":
            dtype = number_dtype(issue.instruction.operands[0], result.dtype)
            first, second = (Word(word.nodes, word.values.view(dtype)) for word in words[:2])
            return operations.select(issue, words[2], first, second).nodes
        if opcode == "cvt":
            rounding = next((op for name, op in _ROUNDING.items() if name in modifiers), None)
            word = apply(rounding, words[0]) if rounding else Word(words[0].nodes, result)
            if "sat" in modifiers and is_float(result.dtype):
                word = apply(Op.MAX, word, constant(np.zeros_like(result)))
                word = apply(Op.MIN, word, constant(np.ones_like(result)))
            return word.nodes
        if opcode in ("fma", "mad") and "hi" not in modifiers:
            product = np.multiply(words[0].values, words[1].values, dtype=result.dtype)
            return apply(Op.ADD, words[2], apply(Op.MUL, *words[:2], values=product)).nodes
        if opcode == "shl" and not words[1].nodes.any() and not np.isin(words[1].values, (16, 32)).all():
            return apply(Op.MUL, words[0], constant(np.exp2(words[1].values))).nodes
        if opcode == "popc" and (operations.tape.ops[words[0].nodes] == Op.BALLOT).all():
            return operations.tape.operands[words[0].nodes, 0]
        if opcode in ("shl", *_BIT_MOVES) or (opcode == "or" and result.itemsize == 8):
            return operations.repacked(Op.OR if opcode == "or" else Op.BITS, issue, words[:2], result).nodes
        op = Op.OTHER if "hi" in modifiers else Op.__members__.get(opcode.upper(), Op.OTHER)
        return apply(Op.QUOTIENT if op == Op.DIV and not is_float(result.dtype) else op, *words[:3]).nodes

    def _comparison(self, decoder: Decoder, run: Action) -> Action:
        instruction, name = decoder.instruction, decoder.choice(tuple(COMPARISONS))
        target, *operands = instruction.operands
        op = Op.__members__.get(_ORDERS.get(name, name)[:2].upper(), Op.OTHER)
        dtypes = (decoder.dtype(), decoder.dtype(), BOOL)
        reads = [self.reader(decoder, *each) for each in zip(operands, dtypes, strict=False)]
        join = Op[decoder.choice(("and", "or", "xor")).upper()] if len(reads) == 3 else None
        outcomes = [
            decoder.reader(each, BOOL) if isinstance(each, Register) else None for each in elements(target)
        ]

        def compare(batch: Batch, lanes: Lanes) -> None:
            words, issue = [read(batch, lanes) for read in reads], issue_of(instruction, batch, lanes)
            run(batch, lanes)
            holds = self.operations.apply(
                op, issue, words[:2], COMPARISONS[name](words[0].values, words[1].values)
            )
            for index, (operand, outcome) in enumerate(zip(elements(target), outcomes, strict=True)):
                word = self.negated(issue, holds) if index else holds
                if join and outcome:
                    word = self.operations.apply(join, issue, [word, words[2]], outcome(batch, lanes))
                self.note(batch, lanes, operand, word.nodes)

        return compare

    def _packing(self, decoder: Decoder, run: Action) -> Action:
        """`mov.b64 x, {low, high}` and `mov.b64 {low, high}, x`."""
        instruction, (target, source) = decoder.instruction, decoder.instruction.operands
        size = decoder.dtype().itemsize // len(elements(source))
        reads = [self.reader(decoder, piece, UNSIGNED[size]) for piece in elements(source)]

        def move(batch: Batch, lanes: Lanes) -> None:
            words, issue = [read(batch, lanes) for read in reads], issue_of(instruction, batch, lanes)
            run(batch, lanes)
            while len(words) > len(elements(target)):
                words = [
                    self.operations.pair(issue, *both) for both in zip(words[::2], words[1::2], strict=True)
                ]
            while len(words) < len(elements(target)):
                words = [half for word in words for half in self.operations.halves(issue, word)]
            for piece, word in zip(elements(target), words, strict=True):
                self.note(batch, lanes, piece, word.nodes)

        return move

    def _on_halves(self, decoder: Decoder, run: Action) -> Action:
        """An instruction on a packed pair, such as `add.f16x2`, is recorded as one on each half."""
        instruction, (target, *operands) = decoder.instruction, decoder.instruction.operands
        half = next((DTYPES[name] for packed, name in _HALF.items() if decoder.has(packed)), None)
        given = [operand for operand in operands if not isinstance(operand, Immediate)]
        reads = [self.reader(decoder, operand, UNSIGNED[4]) for operand in given]
        makes_pair = isinstance(target, Register) and target.type != "pred"
        read_result = decoder.reader(target, UNSIGNED[4]) if makes_pair else None

        def compute(batch: Batch, lanes: Lanes) -> None:
            words, issue = [read(batch, lanes) for read in reads], issue_of(instruction, batch, lanes)
            run(batch, lanes)
            if half is None or read_result is None:
                other = self.operations.apply(Op.OTHER, issue, words[:3], np.zeros(lanes.size, bool))
                for piece in elements(target):
                    self.note(batch, lanes, piece, other.nodes)
                return
            results, made = spread(read_result(batch, lanes), lanes).view(half).reshape(-1, 2), []
            cut = (
                [] if instruction.opcode == "cvt" else [self.operations.halves(issue, word) for word in words]
            )
            for side in (0, 1):
                own = [Word(both[side].nodes, both[side].values.view(half)) for both in cut] or [
                    words[1 - side]
                ]
                made.append(Word(self._nodes_for(issue, own, results[:, side]), results[:, side].copy()))
            self.note(batch, lanes, target, self.operations.pair(issue, *made).nodes)

        return compute
