"""Finds the line at which one other operation would make every value right, by running the kernel with it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ....core.comparison import judge
from ....core.plan import Plan
from ....core.problems.reference import Reference
from ....core.ptx.arithmetic import value_sites
from ....core.ptx.flow import data_registers, sources
from ....core.ptx.library import library_calls
from ....core.ptx.parser import parse
from ....core.ptx.program import Instruction, Program
from ....core.trace.hazards import Access, Hazard, WrongOperation
from ..machine import atomics
from ..machine.arithmetic import operation
from ..machine.batch import Batch, Lanes
from ..machine.compute import decode as decode_arithmetic
from ..machine.instructions import Decoded, DecodedProgram, code_of
from ..machine.launches import run_launches
from ..machine.operands import Action, Decoder
from ..machine.stops import OutOfTime
from ..tape import fresh_session
from ..tape.nodes import QUICK, Op, Tape

_MOST_RUNS = 48
_MOST_WORK = 3 * QUICK
"""Over all the runs. A run that records nothing is several times quicker than the tape's."""
_SECONDS = 1.0
"""For each run. A change may make a loop very long."""

_Place = tuple[object, ...]


@dataclass(frozen=True)
class OpcodeChange:
    opcode: str
    does: str
    instead: str
    compute: Callable[..., object] | None = None
    """The new result, from the operands."""
    modifiers: tuple[tuple[str, str], ...] = ()
    """Or else, for an atomic or a comparison, the modifiers that are replaced."""


_ADDS, _LARGER, _SMALLER = (
    "adds two values",
    "keeps the larger of two values",
    "keeps the smaller of two values",
)
_REVERSED = tuple(
    (first + suffix, second + suffix)
    for first, second in (("lt", "gt"), ("gt", "lt"), ("le", "ge"), ("ge", "le"))
    for suffix in ("", "u")
)
_CHANGES = (
    OpcodeChange("add", _ADDS, "kept the larger", np.fmax),
    OpcodeChange("add", _ADDS, "kept the smaller", np.fmin),
    OpcodeChange("max", _LARGER, "kept the smaller", np.fmin),
    OpcodeChange("min", _SMALLER, "kept the larger", np.fmax),
    OpcodeChange("max", _LARGER, "added them", np.add),
    OpcodeChange("min", _SMALLER, "added them", np.add),
    OpcodeChange(
        "selp", "chooses one of two values", "chose the other", lambda a, b, test: np.where(test, b, a)
    ),
    OpcodeChange("setp", "compares two values", "compared them the other way round", modifiers=_REVERSED),
    OpcodeChange("sub", "subtracts one value from another", "added them", np.add),
    OpcodeChange(
        "sub", "subtracts one value from another", "subtracted them the other way round", lambda a, b: b - a
    ),
    OpcodeChange("div", "divides", "did not divide", lambda a, b: a),
    OpcodeChange("div", "divides", "divided by one more", lambda a, b: a / (b + 1)),
    OpcodeChange("div", "divides", "divided by one less", lambda a, b: a / (b - 1)),
    OpcodeChange("div", "divides", "multiplied", np.multiply),
    OpcodeChange("div", "divides", "divided by the square root of that", lambda a, b: a / np.sqrt(b)),
    OpcodeChange("sqrt", "takes a square root", "did not", lambda a: a),
    OpcodeChange("sqrt", "takes a square root", "took one over the square root", lambda a: 1 / np.sqrt(a)),
    OpcodeChange("rsqrt", "takes one over a square root", "took the square root itself", np.sqrt),
    OpcodeChange("abs", "takes an absolute value", "did not", lambda a: a),
    OpcodeChange("abs", "takes an absolute value", "took the square", np.square),
    OpcodeChange("atom.add", "adds to a cell", "kept the larger value", modifiers=(("add", "max"),)),
    OpcodeChange("atom.add", "adds to a cell", "kept the smaller value", modifiers=(("add", "min"),)),
    OpcodeChange(
        "atom.max", "keeps the larger value in a cell", "kept the smaller", modifiers=(("max", "min"),)
    ),
    OpcodeChange(
        "atom.min", "keeps the smaller value in a cell", "kept the larger", modifiers=(("min", "max"),)
    ),
    OpcodeChange("add", _ADDS, "subtracted one from the other", np.subtract),
    OpcodeChange("add", _ADDS, "subtracted one from the other", lambda a, b: b - a),
    OpcodeChange("add", _ADDS, "multiplied them", np.multiply),
    OpcodeChange("add", "adds a value", "did not add it", lambda a, b: a),
    OpcodeChange("mul", "multiplies", "divided", np.divide),
    OpcodeChange("mul", "multiplies", "did not multiply", lambda a, b: a),
    OpcodeChange("mul", "multiplies two values", "added them", np.add),
    OpcodeChange("fma", "multiplies", "divided", lambda a, b, c: a / b + c),
    OpcodeChange("fma", "adds a product", "subtracted it", lambda a, b, c: c - a * b),
    OpcodeChange("fma", "adds a value to a product", "subtracted it", lambda a, b, c: a * b - c),
    OpcodeChange(
        "fma", "adds a product", "added the absolute value of one factor", lambda a, b, c: c + np.abs(a)
    ),
    OpcodeChange("fma", "adds a product", "added one factor alone", lambda a, b, c: c + a),
)


class _Changed(DecodedProgram):
    def __init__(self, program: Program, instructions: set[Instruction], change: OpcodeChange) -> None:
        self.program, self.plain = program, code_of(program, False)
        self.before, self.instructions, self.change = self.plain.before, instructions, change

    def __missing__(self, site: int) -> Decoded:
        instruction, self[site] = self.program.instructions[site], self.plain[site]
        if instruction in self.instructions:
            self[site] = replace(
                self[site], run=self._action(Decoder(self.program, instruction, has_tags=False))
            )
        return self[site]

    def _action(self, decoder: Decoder) -> Action:
        instruction, compute = decoder.instruction, self.change.compute
        if compute is None:
            modifiers = tuple(dict(self.change.modifiers).get(m, m) for m in instruction.modifiers)
            return (decode_arithmetic if instruction.opcode == "setp" else atomics.decode)(
                replace(decoder, instruction=replace(instruction, modifiers=modifiers))
            )
        (target, *operands), dtypes = instruction.operands, operation(decoder).inputs
        reads, write = (
            [decoder.reader(*each) for each in zip(operands, dtypes, strict=True)],
            decoder.writer(target),
        )

        def run(batch: Batch, lanes: Lanes) -> None:
            write(
                batch, lanes, np.asarray(compute(*(read(batch, lanes) for read in reads))).astype(dtypes[0])
            )

        return run


def _name(instruction: Instruction) -> str:
    """The opcode under which `_CHANGES` lists an instruction."""
    if not {"f16x2", "bf16x2", "wide", "hi"}.isdisjoint(instruction.modifiers):
        return ""
    if instruction.opcode in ("atom", "red"):
        return "atom." + next((m for m in instruction.modifiers if m in atomics.UPDATES), "")
    return "fma" if instruction.opcode == "mad" else instruction.opcode


def _place(instruction: Instruction) -> _Place:
    """Equal for the copies of one operation of the source, such as those of an unrolled loop."""
    return _name(instruction), instruction.line, instruction.called_from, instruction.types


def _changeable(plan: Plan) -> dict[_Place, set[Instruction]]:
    """The instructions that work on the data, apart from the math library's own."""
    groups: dict[_Place, set[Instruction]] = defaultdict(set)
    for program in {parse(launch.kernel.ptx, launch.kernel.entry) for launch in plan.launches}:
        calls, data = library_calls(program), data_registers(program)
        hidden = {
            site for end, call in calls.items() for site in (*call.insides, *([] if call.fused else [end]))
        }
        for each in (each for each in program.instructions if each.site not in hidden):
            compares = each.opcode == "setp" and any(register.name in data for register in sources(each))
            if compares or each.site in value_sites(program) or each.opcode in ("atom", "red"):
                groups[_place(each)].add(each)
    return groups


def _without(constant: float) -> Iterator[OpcodeChange]:
    """For a sum that starts from this constant."""

    def kept(term: np.ndarray) -> np.ndarray:
        return np.where(term == constant, 0, term)

    does, instead = f"adds to a sum that has the constant {constant:g} in it", "left that constant out"
    yield OpcodeChange("add", does, instead, lambda a, b: kept(a) + kept(b))
    yield OpcodeChange("fma", does, instead, lambda a, b, c: a * b + kept(c))


def _tries(plan: Plan, tape: Tape, used: np.ndarray) -> list[tuple[OpcodeChange, Access, set[Instruction]]]:
    """Each change that fits an operation which goes into the wrong value, the likeliest first."""
    groups, first, constants = _changeable(plan), dict[_Place, Access](), dict[float, None]()
    for step in tape.steps:
        # A comparison that the tape has turned into a max goes into no node.
        own = used[step.nodes] | (Op.LT <= step.op <= Op.GE)
        if (
            step.issue
            and step.issue.instruction in groups[place := _place(step.issue.instruction)]
            and own.any()
        ):
            first.setdefault(place, step.issue.access(int(own.argmax())))
            operands = tape.operands[step.nodes.start + int(own.argmax()), : 2 if step.op == Op.ADD else 0]
            constants |= dict.fromkeys(tape.values[operands[tape.ops[operands] == Op.CONSTANT]].tolist())
    changes = [*(change for constant in list(constants)[:2] for change in _without(constant)), *_CHANGES]
    return [
        (change, at, groups[place])
        for change in changes
        for place, at in first.items()
        if place[0] == change.opcode
    ]


def repairs(plan: Plan, tape: Tape, used: np.ndarray, reference: Reference, depth: int) -> Iterator[Hazard]:
    for change, at, instructions in _tries(plan, tape, used)[: min(_MOST_RUNS, _MOST_WORK // tape.work)]:
        session = fresh_session(plan, _SECONDS)
        stop = run_launches(
            session, lambda batch: (), partial(_Changed, instructions=instructions, change=change)
        )
        if isinstance(stop, OutOfTime):
            return
        if not stop and judge(plan.result(session.read), reference, plan.dtype, depth).correct:
            yield WrongOperation(at=at, does=change.does, instead=change.instead)
