"""Works out what the coming turns of a simple loop will compute, without running them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ....core.ptx.flow import leaves, polling_sites, reachable, registers, results, sources
from ....core.ptx.program import Address, Group, Immediate, Instruction, Operand, Program, Register, Symbol
from .arithmetic import Operation, comparison, operation
from .batch import Batch, Lanes
from .memory import UNSIGNED, Region
from .operands import Decoder, bits_of, elements

_PURE = frozenset(
    "add sub mul mad fma div rem neg abs min max and or xor not shl shr mov cvt cvta selp setp "
    "sqrt rsqrt rcp ex2 lg2".split()
)
_MOST_GUESSES = 64

Value = tuple[Register, int]
"""What a register holds just after the instruction at a site; with -1, at the start of the turn."""


class CannotForesee(Exception):
    """These turns must be run one by one."""


@dataclass(frozen=True, eq=False)
class SimpleLoop:
    """A loop whose only branch is its last instruction, and which only computes, loads and stores."""

    program: Program
    body: tuple[Instruction, ...]
    branch: Instruction

    @cached_property
    def used(self) -> set[Register]:
        return {register for instruction in self.body for register in registers(instruction.operands)}

    @cached_property
    def needs(self) -> dict[Value, list[Value]]:
        """What each value is made of. One at the start of a turn is made of the end of the turn before."""
        made = {
            (result, i.site): [self.value(source, i.site) for source in sources(i)]
            for i in self.body
            for result in results(i)
        }
        starts = {self.value(r, i.site) for i in self.body for r in sources(i)} - made.keys()
        ends = {start: self.value(start[0], self.branch.site) for start in starts}
        return made | {start: [end] for start, end in ends.items() if end != start}

    @cached_property
    def carried(self) -> set[Register]:
        """The registers through which one turn hands something to the next."""
        return {register for register, site in self.needs if site < 0}

    def value(self, register: Register, site: int) -> Value:
        """The one that the instruction at this site reads."""
        setters = (i.site for i in self.body if i.site < site and register in results(i))
        return register, max(setters, default=-1)

    def cycle(self, start: Value) -> list[Value]:
        """The values that both need this one and go into it, in the order in which they are made."""
        needed = reachable(self.needs[start], self.needs)
        return sorted((each for each in needed if start in reachable([each], self.needs)), key=lambda v: v[1])


@lru_cache(maxsize=256)
def simple_loop(program: Program, head: int, tail: int) -> SimpleLoop | None:
    *body, branch = program.instructions[head : tail + 1] if head < tail else (None,)

    def is_simple(instruction: Instruction) -> bool:
        named = (each for each in leaves(instruction.operands) if isinstance(each, Symbol))
        if instruction.guard or any(each.name not in program.variables for each in named):
            return False
        if instruction.opcode in ("ld", "st"):
            plain = not {"volatile", "relaxed", "release"} & {*instruction.modifiers}
            return plain and instruction.space != "param" and instruction.site not in polling_sites(program)
        packs = any(isinstance(each, Group) for each in instruction.operands)
        pairs = any(kind.endswith("x2") for kind in instruction.types)
        return instruction.opcode in _PURE and not (packs or pairs)

    if branch and branch.opcode == "bra" and branch.guard and all(each and is_simple(each) for each in body):
        return SimpleLoop(program, program.instructions[head:tail], branch)
    return None


class Turns:
    """Values are arrays of bits, with a row for each thread, and a column for each turn or one for all."""

    def __init__(self, batch: Batch, loop: SimpleLoop, lanes: Lanes, count: int) -> None:
        self.batch, self.loop, self.lanes, self.shape = batch, loop, lanes, (lanes.size, count)
        self._known: dict[Value, np.ndarray] = {}

    def taken(self) -> int:
        """After how many of the turns every thread goes round again. Memory must have no say in that."""
        branch, instructions = self.loop.branch, self.loop.program.instructions
        assert branch.guard is not None
        test = self.loop.value(branch.guard, branch.site)
        if any(
            site >= 0 and instructions[site].opcode == "ld" for _, site in reachable([test], self.loop.needs)
        ):
            raise CannotForesee
        again = np.broadcast_to(self._bits(test) != branch.guard_negated, self.shape).all(axis=0)
        return self.shape[1] if again.all() else int(again.argmin())

    def at_start(self, register: Register) -> np.ndarray:
        return np.broadcast_to(self._bits((register, -1)), self.shape)

    def fixed_stores(self) -> set[int]:
        """The stores to the same cell in every turn. No other may repeat a cell, and none be read."""
        accesses = {i: self._located(i) for i in self.loop.body if i.opcode in ("ld", "st")}
        stores = {i: place for i, place in accesses.items() if i.opcode == "st"}
        loaded = {region for i, (region, _) in accesses.items() if i.opcode == "ld"}
        fixed = {i.site for i, (_, offsets) in stores.items() if (offsets == offsets[:, :1]).all()}
        for region in {region for region, _ in stores.values()}:
            own = [(i.site in fixed, offsets) for i, (each, offsets) in stores.items() if each is region]
            cells = np.concatenate([offsets for _, offsets in own], axis=None)
            apart = all(is_fixed for is_fixed, _ in own) or len(np.unique(cells)) == len(cells)
            if region in loaded or not apart:
                raise CannotForesee
        return fixed

    def _located(self, instruction: Instruction) -> tuple[Region, np.ndarray]:
        """The one array that all its accesses fall in, and their bytes among all the copies of that."""
        address, moved = instruction.operands[:2][:: 1 if instruction.opcode == "st" else -1]
        nbytes = self._decoder(instruction).dtype().itemsize * len(elements(moved))
        kind = np.dtype("u4" if instruction.space == "shared" else "i8")
        addresses = np.broadcast_to(self._operand(address, instruction, kind), self.shape).astype(np.int64)
        region = self.batch.addresses.find(addresses.item(0))
        offsets = addresses - (region.address if region else 0)
        if (
            not region
            or offsets.min() < 0
            or offsets.max() + nbytes > region.size
            or (offsets % nbytes).any()
        ):
            raise CannotForesee
        if region.before_access:
            region.before_access(offsets.reshape(-1), nbytes)
        return region, offsets + np.reshape(self.batch.copy_of(region, self.lanes.ids), (-1, 1))

    def _decoder(self, instruction: Instruction) -> Decoder:
        return Decoder(self.loop.program, instruction, has_tags=False)

    def _operand(self, operand: Operand, instruction: Instruction, dtype: np.dtype) -> np.ndarray:
        if isinstance(operand, Address):
            return self._operand(operand.base, instruction, dtype) + np.array(operand.offset).astype(dtype)
        if isinstance(operand, Immediate | Symbol):
            return self._decoder(instruction).reader(operand, dtype)(self.batch, self.lanes).reshape(1, 1)
        assert isinstance(operand, Register)
        return _as(self._bits(self.loop.value(operand, instruction.site)), dtype)

    def _operation(self, instruction: Instruction) -> Operation:
        decoder = self._decoder(instruction)
        if instruction.opcode != "setp":
            return operation(decoder)
        if len(instruction.operands) != 3:
            raise CannotForesee
        return Operation(comparison(decoder), (decoder.dtype(),) * 2)

    def _held(self, register: Register, values: np.ndarray) -> np.ndarray:
        """As `Decoder.writer` would leave them in the register."""
        dtype = self.batch.register(register).dtype
        if values.itemsize == dtype.itemsize:
            return values.view(dtype)
        return (values if values.dtype.kind in "iu" else bits_of(values)).astype(dtype)

    def _bits(self, value: Value) -> np.ndarray:
        if value not in self._known:
            register, site = value
            if site >= 0:
                self._known[value] = self._held(
                    register, self._result(register, self.loop.program.instructions[site])
                )
            elif value not in self.loop.needs:
                self._known[value] = self._now(register)
            elif cycle := self.loop.cycle(value):
                self._known |= self._accumulated(cycle) or self._guessed(cycle)
            else:
                ends = np.broadcast_to(self._bits(self.loop.needs[value][0]), self.shape)
                self._known[value] = np.hstack([self._now(register), ends[:, :-1]])
        return self._known[value]

    def _now(self, register: Register) -> np.ndarray:
        return self.batch.register(register)[self.lanes.at][:, None]

    def _result(self, register: Register, instruction: Instruction) -> np.ndarray:
        if instruction.opcode == "ld":
            (region, offsets), dtype = self._located(instruction), self._decoder(instruction).dtype()
            words = offsets // dtype.itemsize + elements(instruction.operands[0]).index(register)
            return region.words(dtype.itemsize)[words].view(dtype)
        op = self._operation(instruction)
        typed = zip(instruction.operands[1:], op.inputs, strict=True)
        return np.asarray(op.function(*(self._operand(each, instruction, dtype) for each, dtype in typed)))

    def _accumulated(self, cycle: list[Value]) -> dict[Value, np.ndarray] | None:
        """For a counter or a running total, to which each step of the cycle adds something in one way."""
        start, *steps = cycle
        instructions = [self.loop.program.instructions[site] for _, site in steps if site >= 0]
        if len(instructions) < len(steps) or any(each.opcode == "ld" for each in instructions):
            return None
        ways, terms, total = set(), [], start
        for step, instruction in zip(steps, instructions, strict=True):
            op, operands = self._operation(instruction), list(instruction.operands[1:])
            own = [o for o in registers(operands) if self.loop.value(o, instruction.site) in cycle]
            if own != [total[0]] or self.loop.value(own[0], instruction.site) != total:
                return None
            if instruction.opcode != "mov":
                operands.remove(own[0])
                ways.add((op.function, op.inputs[0]))
                terms += [(each, instruction) for each in operands]
            total = step
        if len(ways) != 1:
            return None
        function, dtype = ways.pop()
        if function not in (np.add, np.maximum, np.minimum, np.bitwise_or, np.bitwise_xor, np.bitwise_and):
            return None
        added = np.stack([np.broadcast_to(self._operand(*term, dtype), self.shape) for term in terms], axis=2)
        series = np.hstack([_as(self._now(start[0]), dtype), added.reshape(self.lanes.size, -1)])
        totals = function.accumulate(series, axis=1, dtype=dtype)[:, : -1 : len(terms)]
        return {start: self._held(start[0], np.ascontiguousarray(totals))}

    def _turn_of(self, cycle: list[Value]) -> Callable[[list[np.ndarray], slice], list[np.ndarray]]:
        """A function from what a cycle's registers hold at the start of some turns to what they do after."""
        steps, starts = [], [value for value in cycle if value[1] < 0]
        for value in cycle[len(starts) :]:
            if (instruction := self.loop.program.instructions[value[1]]).opcode == "ld":
                raise CannotForesee
            op, operands = self._operation(instruction), list[tuple[int | np.ndarray, np.dtype]]()
            for each, dtype in zip(instruction.operands[1:], op.inputs, strict=True):
                source = self.loop.value(each, value[1]) if isinstance(each, Register) else None
                if source and source in cycle:
                    operands.append((cycle.index(source), dtype))
                else:
                    operands.append(
                        (np.broadcast_to(self._operand(each, instruction, dtype), self.shape), dtype)
                    )
            steps.append((value[0], op.function, operands))
        ends = [cycle.index(self.loop.needs[start][0]) for start in starts]

        def turn(held: list[np.ndarray], turns: slice) -> list[np.ndarray]:
            held = held[:]
            for register, function, operands in steps:
                given = [_as(held[x], dtype) if isinstance(x, int) else x[:, turns] for x, dtype in operands]
                held.append(self._held(register, function(*given)))
            return [held[end] for end in ends]

        return turn

    def _guessed(self, cycle: list[Value]) -> dict[Value, np.ndarray]:
        """For any other cycle: guess that it goes on as in its next turn, and keep the turns where it does.

        Numba's counters and a running max need only a few guesses. After too many, it goes turn by turn.
        """
        starts, turn, count = [value for value in cycle if value[1] < 0], self._turn_of(cycle), self.shape[1]
        found = [np.repeat(self._now(register), count + 1, axis=1) for register, _ in starts]
        done = guesses = 0
        while done < count:
            now = [each[:, done : done + 1] for each in found]
            after, right = turn(now, slice(done, done + 1)), 1
            if guesses < _MOST_GUESSES and not any(each.dtype == bool for each in now):
                ahead = np.arange(count - done + 1)
                guess = [a + (b - a) * ahead.astype(a.dtype) for a, b in zip(now, after, strict=True)]
                after = turn([each[:, :-1] for each in guess], slice(done, count))
                holds = np.all([g[:, 1:] == a for g, a in zip(guess, after, strict=True)], axis=(0, 1))
                right, guesses = len(holds) if holds.all() else int(holds.argmin()) + 1, guesses + 1
            for each, values in zip(found, after, strict=True):
                each[:, done + 1 : done + 1 + right] = values[:, :right]
            done += right
        return {start: each[:, :count] for start, each in zip(starts, found, strict=True)}


def _as(bits: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """As `Decoder.reader` would read them from a register."""
    return (bits if bits.itemsize == dtype.itemsize else bits.astype(UNSIGNED[dtype.itemsize])).view(dtype)
