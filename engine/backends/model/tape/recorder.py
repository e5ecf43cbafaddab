"""A program whose instructions also write the tape."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ....core.ptx.flow import reads_kernel_parameter, results
from ....core.ptx.program import TYPE_BYTES, Instruction, Operand, Program, Register, Symbol
from ..machine.arithmetic import BOOL
from ..machine.batch import Batch, Lanes
from ..machine.instructions import MALFORMED, Decoded, DecodedProgram, Flow, code_of
from ..machine.operands import DTYPES, Action, Decoder, elements
from ..machine.warp import Offers, WarpOperation, source_lanes
from .accesses import AccessRecorder, GuardedAction
from .branches import UPDATES, Fork, branching, target_of
from .nodes import GARBAGE, NOT_DATA, Op
from .operations import Word
from .registers import Registers, issue_of

_WRITES = ("st", "atom", "red")
_VOTES = {"popc": Op.ADD, "ballot": Op.ADD, "all": Op.AND, "any": Op.OR} | {u: Op[u.upper()] for u in UPDATES}


class Recorder(DecodedProgram):
    """Where the data decides a short branch, every thread goes both ways, and the results meet in a select.

    So `if (x > m) m = x` leaves the same nodes as a max does, whichever way each thread really went.
    """

    def __init__(self, program: Program, accesses: AccessRecorder) -> None:
        self.plain, self.branching = code_of(program, False), branching(program)
        self.program, self.accesses, self.operations = self.branching.program, accesses, accesses.operations
        self.registers = Registers(self.operations, self.branching.data)
        self.before = {
            i.site: [self._steering(i)] for i in self.program.instructions if self._is_data(i.guard)
        } | {site: [self._following(self.branching.forks[site])] for site in self.branching.on_data}
        self._writes: dict[int, GuardedAction] = {}

    def _is_data(self, register: Register | None) -> bool:
        return register is not None and register.name in self.branching.data

    def __missing__(self, site: int) -> Decoded:
        decoder = Decoder(self.plain.program, self.plain.program.instructions[site])
        try:
            self[site] = self._recording(decoder, self.plain[site])
        except MALFORMED:
            decoder.refuse()
        return self[site]

    def _recording(self, decoder: Decoder, plain: Decoded) -> Decoded:
        instruction, registers, accesses = decoder.instruction, self.registers, self.accesses
        if instruction.site in self.branching.on_data:
            return Decoded(Flow.JUMP, target=self.branching.forks[instruction.site].meeting)
        if instruction.opcode in _WRITES:
            recording = accesses.store if instruction.opcode == "st" else accesses.atomic
            write = self._writes[instruction.site] = recording(registers, decoder, plain.run)
            return replace(plain, run=lambda batch, lanes: write(batch, lanes, None))
        if plain.flow is Flow.CALL:
            return self._call(instruction, plain)
        if not any(map(self._is_data, results(instruction))):
            return plain
        if plain.together:
            return replace(plain, together=self._together(decoder, plain.together))
        if plain.flow is Flow.BLOCK_BARRIER:
            vote = self._vote(decoder, instruction.operands[-1], plain.run)
            return replace(plain, run=lambda batch, lanes: vote(batch, lanes, batch.block_of[lanes.at]))
        if reads_kernel_parameter(decoder.program, instruction):
            return replace(plain, run=accesses.parameter(registers, decoder, plain.run))
        if instruction.opcode in ("ld", "ldu"):
            return replace(plain, run=accesses.load(registers, decoder, plain.run))
        if instruction.opcode == "activemask":
            return replace(plain, run=self._not_data(instruction, plain.run))
        return replace(plain, run=registers.recorded(decoder, plain.run))

    def _not_data(self, instruction: Instruction, run: Action) -> Action:
        def run_and_note(batch: Batch, lanes: Lanes) -> None:
            run(batch, lanes)
            self.registers.note(batch, lanes, instruction.operands[0], NOT_DATA)

        return run_and_note

    def _steering(self, instruction: Instruction) -> Action:
        def note(batch: Batch, lanes: Lanes) -> None:
            assert instruction.guard is not None
            if (nodes := self.registers.nodes(batch, instruction.guard)[lanes.ids]).any():
                self.operations.tape.steering.append((instruction, nodes))

        return note

    def _following(self, fork: Fork) -> Action:
        def follow(batch: Batch, lanes: Lanes) -> None:
            self.accesses.is_speculating = True
            self._fork(fork, batch, lanes, None)
            self.accesses.is_speculating = False

        return follow

    def _fork(self, fork: Fork, batch: Batch, lanes: Lanes, guard: Word | None) -> None:
        """Run both ways of a fork. `guard` says which lanes are really here, inside another fork."""
        branch, registers = fork.branch, self.registers
        assert branch.guard is not None
        issue, decoder = issue_of(branch, batch, lanes), Decoder(self.plain.program, branch)
        test = registers.reader(decoder, branch.guard, BOOL)(batch, lanes)
        starts = (branch.site + 1, fork.target) if branch.guard_negated else (fork.target, branch.site + 1)
        open_ = test.nodes != NOT_DATA
        both = Lanes(lanes.ids[open_]) if open_.any() else None
        merged = [r for r in fork.merged if both and self._is_data(r)]
        reads = [registers.reader(decoder, register, _dtype_of(register)) for register in merged]

        def held() -> list[Word]:
            return [read(batch, both) for read in reads] if both else []

        def restore(words: list[Word]) -> None:
            for register, word in zip(merged, words, strict=True):
                assert both is not None
                decoder.writer(register)(batch, both, word.values)
                registers.note(batch, both, register, word.nodes)

        before, outcomes = held(), []
        for start, condition in zip(starts, (test, registers.negated(issue, test)), strict=True):
            if (going := condition.values | open_).any() and start != fork.meeting:
                if guard is not None:
                    condition = self.operations.apply(
                        Op.AND, issue, [guard, condition], guard.values & condition.values
                    )
                own = condition.of(going) if both or guard is not None else None
                self._speculate(start, fork.meeting, batch, Lanes(lanes.ids[going]), own)
            outcomes.append(held())
            restore(before)
        restore(
            [
                self.operations.select(issue.of(open_), test.of(open_), *arms)
                for arms in zip(*outcomes, strict=True)
            ]
        )

    def _speculate(self, site: int, end: int, batch: Batch, lanes: Lanes, guard: Word | None) -> None:
        program, forks = self.plain.program, self.branching.forks
        while site != end:
            instruction = program.instructions[site]
            batch.session.count(instruction, lanes.size)
            if site in forks:
                self._fork(forks[site], batch, lanes, guard)
                site = forks[site].meeting
            elif instruction.opcode == "bra":
                site = target_of(program, instruction)
            else:
                decoded = self[site]
                if guard is not None and instruction.opcode in ("ld", "ldu", *_WRITES):
                    self.operations.tape.guards_memory |= instruction.space != "param"
                if site in self._writes:
                    self._writes[site](batch, lanes, guard)
                else:
                    decoded.run(batch, lanes)
                site += 1

    def _call(self, instruction: Instruction, plain: Decoded) -> Decoded:
        function = self.program.functions[self.program.instructions[plain.target].function]
        at = next(k for k, operand in enumerate(instruction.operands) if isinstance(operand, Symbol))
        received, passed = (
            [name for group in groups[:1] for name in elements(group) if isinstance(name, Symbol)]
            for groups in (instruction.operands[:at], instruction.operands[at + 1 :])
        )
        parameters, returns = (
            [Symbol(v.name, v.name) for v in variables]
            for variables in (function.parameters, function.returns)
        )

        def copying(run: Action, sources: list[Symbol], targets: list[Symbol]) -> Action:
            def copy(batch: Batch, lanes: Lanes) -> None:
                for source, target in zip(sources, targets, strict=False):
                    issue = issue_of(instruction, batch, lanes)
                    self.accesses.copy_parameters(issue, batch.region(source), batch.region(target))
                run(batch, lanes)

            return copy

        return replace(
            plain, run=copying(plain.run, passed, parameters), finish=copying(plain.finish, returns, received)
        )

    def _together(self, decoder: Decoder, plain: WarpOperation) -> WarpOperation:
        instruction, registers = decoder.instruction, self.registers
        if instruction.opcode != "shfl":
            vote = self._vote(decoder, instruction.operands[1], lambda batch, lanes: None)

            def combine(batch: Batch, lanes: Lanes, present: np.ndarray, offers: Offers) -> None:
                vote(batch, lanes, batch.warp_of[lanes.at].astype(np.int64) << 32 | present)
                plain.exchange(batch, lanes, present, offers)

            return replace(plain, exchange=combine)
        target, value, *rest = instruction.operands
        mode, offered = decoder.choice(("up", "down", "bfly", "idx")), Register("offered", "b32", "")
        read = registers.reader(decoder, value, decoder.dtype())
        read_lane, read_clamp = (registers.reader(decoder, operand, np.dtype("i4")) for operand in rest[:2])

        def offer(batch: Batch, lanes: Lanes) -> Offers:
            registers.nodes(batch, offered)[lanes.at] = read(batch, lanes).nodes
            return plain.offer(batch, lanes)

        def shuffle(batch: Batch, lanes: Lanes, present: np.ndarray, offers: Offers) -> None:
            lane, asked = batch.lane[lanes.at], read_lane(batch, lanes)
            source, _ = source_lanes(mode, lane, asked.values, read_clamp(batch, lanes).values)
            if asked.nodes.any():
                self.operations.tape.steering.append((instruction, asked.nodes))
            nodes = registers.nodes(batch, offered).take(lanes.ids + source - lane, mode="clip")
            own = registers.nodes(batch, offered)[lanes.ids]
            self.operations.tape.shuffles.append((issue_of(instruction, batch, lanes), own, nodes))
            plain.exchange(batch, lanes, present, offers)
            for index, result in enumerate(elements(target)):
                registers.note(
                    batch,
                    lanes,
                    result,
                    NOT_DATA if index else np.where(present >> source & 1, nodes, GARBAGE),
                )

        return replace(plain, offer=offer, exchange=shuffle)

    def _vote(
        self, decoder: Decoder, operand: Operand, run: Action
    ) -> Callable[[Batch, Lanes, np.ndarray], None]:
        """For an instruction that gives each lane of a group one result, made of all their values."""
        instruction, operations = decoder.instruction, self.operations
        op = next((op for name, op in _VOTES.items() if decoder.has(name)), Op.OTHER)
        is_number = instruction.opcode in ("redux", "match")
        read = self.registers.reader(decoder, operand, decoder.dtype() if is_number else BOOL)

        def vote(batch: Batch, lanes: Lanes, groups: np.ndarray) -> None:
            (nodes, values), issue = read(batch, lanes), issue_of(instruction, batch, lanes)
            word = Word(nodes, values.astype(np.int32) if op == Op.ADD and not is_number else values)
            keys, totals = operations.combine(op, issue, groups, word)
            word = totals.of(np.searchsorted(keys, groups))
            if decoder.has("ballot"):
                word = operations.apply(Op.BALLOT, issue, [word], word.values)
            run(batch, lanes)
            for result in results(instruction):
                self.registers.note(batch, lanes, result, word.nodes)

        return vote


def _dtype_of(register: Register) -> np.dtype:
    """A register of plain bits is read as a signed integer, which is what a constant in it usually is."""
    return np.dtype(f"i{TYPE_BYTES[register.type]}") if register.type[0] == "b" else DTYPES[register.type]
