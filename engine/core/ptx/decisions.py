"""`if (b > a)` on the data, where the compiler made it a branch. The winner is then moved, not computed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from .arithmetic import followed_registers, value_sites
from .flow import reachable, registers, results, sources
from .program import Instruction, Operand, Program, Register, Symbol

KEPT = 2
"""The `part` of the event that says what a register holds once the ways have met."""
_LONGEST = 48
_LEAVING = ("ret", "exit", "call", "trap", "brx", "bar", "barrier", "shfl", "atom")


@dataclass(frozen=True)
class ChosenRegister:
    """A register that the ways leave with different values."""

    move: Instruction
    offered: tuple[Operand, ...]
    """What they may put in it, of that which was at hand before they parted."""


@dataclass(frozen=True)
class Decision:
    branch: int
    meeting: int
    choices: tuple[ChosenRegister, ...]


@lru_cache(maxsize=64)
def _comparisons(program: Program) -> dict[str, list[Instruction]]:
    """For each predicate, the comparisons of two values of the data that go into it."""
    data, feeds = followed_registers(program), defaultdict[str, list[str]](list)
    for instruction in program.instructions:
        for source in (r for r in sources(instruction) if r.type == "pred"):
            feeds[source.name] += [r.name for r in results(instruction) if r.type == "pred"]
    found: dict[str, list[Instruction]] = defaultdict(list)
    for instruction in (i for i in program.instructions if i.opcode == "setp"):
        if len({r.name for r in registers(instruction.operands[1:3])} & data) == 2:
            for name in reachable([r.name for r in results(instruction) if r.name in data], feeds):
                found[name].append(instruction)
    return dict(found)


@lru_cache(maxsize=64)
def deciding_sites(program: Program) -> frozenset[int]:
    """The comparisons that steer."""
    return _ordering(program, (i.guard for i in program.instructions if i.guard))


@lru_cache(maxsize=64)
def bare_comparisons(program: Program) -> frozenset[int]:
    """The comparisons that steer or select, where no instruction keeps one of the two values themselves."""
    choosing = [i for i in program.instructions if i.opcode in ("selp", "max", "min")]
    pairs = {frozenset(i.operands[1:3]) for i in choosing}
    guards = [i.guard for i in program.instructions if i.guard]
    sites = _ordering(program, [*guards, *registers(o for i in choosing for o in i.operands[3:])])
    return frozenset(s for s in sites if frozenset(program.instructions[s].operands[1:3]) not in pairs)


def _ordering(program: Program, predicates: Iterable[Register]) -> frozenset[int]:
    """A comparison for each pair of values whose order goes into these."""
    pairs: dict[frozenset[Operand], list[Instruction]] = defaultdict(list)
    for predicate in predicates:
        for comparison in _comparisons(program).get(predicate.name, ()):
            pairs[frozenset(comparison.operands[1:3])].append(comparison)
    return frozenset(
        min(each.site for each in comparisons)
        for comparisons in pairs.values()
        if any(each.modifiers[0] not in ("eq", "ne", "equ", "neu", "num", "nan") for each in comparisons)
    )


@lru_cache(maxsize=64)
def decisions(program: Program) -> tuple[Decision, ...]:
    found, nested = [], set[int]()
    for branch in program.instructions:
        steered = branch.opcode == "bra" and branch.guard and branch.guard.name in _comparisons(program)
        if steered and branch.site not in nested and (parted := _parted(program, branch.site)):
            between, meeting = parted
            nested |= between
            if choices := _choices(program, between):
                found.append(Decision(branch.site, meeting, choices))
    return tuple(found)


def _next_sites(program: Program, site: int) -> list[int]:
    instruction = program.instructions[site]
    if instruction.opcode != "bra" or not isinstance(label := instruction.operands[0], Symbol):
        return [site + 1]
    target = program.labels.get(label.name, site)
    return [target, site + 1] if instruction.guard else [target]


def _parted(program: Program, branch: int) -> tuple[set[int], int] | None:
    """The sites between a branch and the first that all its ways come to, and that one. None if it is far."""

    def short_of(meeting: int) -> set[int] | None:
        between, todo = set[int](), _next_sites(program, branch)
        while todo:
            if (site := todo.pop()) == meeting or site in between:
                continue
            gone = site in (branch, len(program.instructions)) or len(between) == _LONGEST
            if gone or program.instructions[site].opcode in _LEAVING:
                return None
            between.add(site)
            todo += _next_sites(program, site)
        return between

    site = branch
    for _ in range(_LONGEST):
        if (site := _next_sites(program, site)[0]) == len(program.instructions):
            break
        if (between := short_of(site)) is not None:
            return between, site
    return None


def _choices(program: Program, between: set[int]) -> tuple[ChosenRegister, ...]:
    setters: dict[Register, list[Instruction]] = defaultdict(list)
    for site in sorted(between):
        for register in results(program.instructions[site]):
            setters[register].append(program.instructions[site])
    outlasting = {r for i in program.instructions if i.site not in between for r in sources(i)}
    choices = []
    for register, moves in setters.items():
        matters = register.name in followed_registers(program) and moves[0].site in value_sites(program)
        if matters and register in outlasting and all(i.opcode in ("mov", "selp") for i in moves):
            offered = (o for i in moves for o in i.operands[1:3] if o not in setters)
            choices.append(ChosenRegister(moves[0], tuple(dict.fromkeys(offered))))
    return tuple(choices)
