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
from ....core.ptx.library import library_calls
from ....core.ptx.parser import parse
from ....core.ptx.program import Instruction, Program
from ....core.trace.hazards import Access, Hazard, WrongOperation
from ..machine import atomics
from ..machine.arithmetic import operation
from ..machine.batch import Batch, Lanes
from ..machine.instructions import Decoded, DecodedProgram, code_of
from ..machine.launches import run_launches
from ..machine.operands import Action, Decoder
from ..tape import fresh_session
from ..tape.nodes import QUICK, Op, Tape

_MOST_RUNS = 48
_MOST_WORK = 3 * QUICK
"""Over all the runs. A run that records nothing is several times quicker than the tape's."""


@dataclass(frozen=True)
class Change:
    opcode: str
    does: str
    instead: str
    compute: Callable[..., object] | None = None
    """The new result, from the operands.

    An atomic has none, and gets `modifier` in place of its operation.
    """
    modifier: str = ""


_ADDS, _LARGER, _SMALLER = (
    "adds two values",
    "keeps the larger of two values",
    "keeps the smaller of two values",
)
_CHANGES = (
    Change("add", _ADDS, "kept the larger", np.fmax),
    Change("add", _ADDS, "kept the smaller", np.fmin),
    Change("max", _LARGER, "kept the smaller", np.fmin),
    Change("min", _SMALLER, "kept the larger", np.fmax),
    Change("max", _LARGER, "added them", np.add),
    Change("min", _SMALLER, "added them", np.add),
    Change("selp", "chooses one of two values", "chose the other", lambda a, b, test: np.where(test, b, a)),
    Change("sub", "subtracts one value from another", "added them", np.add),
    Change(
        "sub", "subtracts one value from another", "subtracted them the other way round", lambda a, b: b - a
    ),
    Change("div", "divides", "did not divide", lambda a, b: a),
    Change("div", "divides", "divided by one more", lambda a, b: a / (b + 1)),
    Change("div", "divides", "divided by one less", lambda a, b: a / (b - 1)),
    Change("div", "divides", "multiplied", np.multiply),
    Change("div", "divides", "divided by the square root of that", lambda a, b: a / np.sqrt(b)),
    Change("sqrt", "takes a square root", "did not", lambda a: a),
    Change("sqrt", "takes a square root", "took one over the square root", lambda a: 1 / np.sqrt(a)),
    Change("rsqrt", "takes one over a square root", "took the square root itself", np.sqrt),
    Change("abs", "takes an absolute value", "did not", lambda a: a),
    Change("abs", "takes an absolute value", "took the square", np.square),
    Change("atom.add", "adds to a cell", "kept the larger value", modifier="max"),
    Change("atom.add", "adds to a cell", "kept the smaller value", modifier="min"),
    Change("atom.max", "keeps the larger value in a cell", "kept the smaller", modifier="min"),
    Change("atom.min", "keeps the smaller value in a cell", "kept the larger", modifier="max"),
    Change("add", _ADDS, "subtracted one from the other", np.subtract),
    Change("add", _ADDS, "subtracted one from the other", lambda a, b: b - a),
    Change("add", _ADDS, "multiplied them", np.multiply),
    Change("add", "adds a value", "did not add it", lambda a, b: a),
    Change("mul", "multiplies", "divided", np.divide),
    Change("mul", "multiplies", "did not multiply", lambda a, b: a),
    Change("mul", "multiplies two values", "added them", np.add),
    Change("fma", "adds a product", "subtracted it", lambda a, b, c: c - a * b),
    Change("fma", "adds a value to a product", "subtracted it", lambda a, b, c: a * b - c),
    Change("fma", "adds a product", "added the absolute value of one factor", lambda a, b, c: c + np.abs(a)),
    Change("fma", "adds a product", "added one factor alone", lambda a, b, c: c + a),
)


class _Changed(DecodedProgram):
    def __init__(self, program: Program, instructions: set[Instruction], change: Change) -> None:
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
            modifiers = tuple(
                self.change.modifier if m in atomics.UPDATES else m for m in instruction.modifiers
            )
            return atomics.decode(replace(decoder, instruction=replace(instruction, modifiers=modifiers)))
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


def _candidates(
    plan: Plan, tape: Tape, used: np.ndarray
) -> dict[tuple[object, ...], tuple[Access, set[Instruction]]]:
    """The instructions that go into the wrong value, by opcode and line: a loop may be unrolled into many."""
    programs = [parse(launch.kernel.ptx, launch.kernel.entry) for launch in plan.launches]
    first: dict[tuple[object, ...], Access] = {}
    inside = [
        {site for call in library_calls(p).values() for site in call.insides} | set(library_calls(p))
        for p in programs
    ]
    for step in tape.steps:
        if step.issue and step.op != Op.SCATTER and (own := used[step.nodes]).any():
            instruction = step.issue.instruction
            if instruction.site not in inside[step.issue.place.launch]:
                first.setdefault(_place(instruction), step.issue.access(int(own.argmax())))
    groups: dict[tuple[object, ...], set[Instruction]] = defaultdict(set)
    for program, hidden in zip(programs, inside, strict=True):
        for instruction in (
            i for i in program.instructions if i.site in value_sites(program) or i.opcode in ("atom", "red")
        ):
            if _place(instruction) in first and instruction.site not in hidden:
                groups[_place(instruction)].add(instruction)
    return {place: (at, groups[place]) for place, at in first.items()}


def _place(instruction: Instruction) -> tuple[object, ...]:
    return _name(instruction), instruction.line, instruction.called_from, instruction.types


def repairs(plan: Plan, tape: Tape, used: np.ndarray, reference: Reference, depth: int) -> Iterator[Hazard]:
    candidates = _candidates(plan, tape, used)
    tries = [
        (change, *each)
        for change in _CHANGES
        for place, each in candidates.items()
        if place[0] == change.opcode
    ]
    affordable = min(_MOST_RUNS, _MOST_WORK // tape.work)
    for change, at, instructions in tries[:affordable]:
        session = fresh_session(plan)
        stop = run_launches(
            session, lambda batch: (), partial(_Changed, instructions=instructions, change=change)
        )
        if not stop and judge(plan.result(session.read), reference, plan.dtype, depth).correct:
            yield WrongOperation(at=at, does=change.does, instead=change.instead)
