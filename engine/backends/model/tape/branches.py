"""Finds the branches on data whose two ways meet again soon, so that the tape can follow both."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from ....core.ptx.flow import data_registers, reachable, reads_kernel_parameter, results, sources
from ....core.ptx.program import Instruction, Program, Register, Symbol

_LONGEST = 1500
"""The instructions that following both ways of one branch may take."""
_NOT_SPECULATED = ("ret", "exit", "call", "trap", "brx", "bar", "barrier", "shfl", "vote", "match", "redux")
UPDATES = ("add", "max", "min", "and", "or", "xor")
"""The atomics for which a thread that takes no part can be given a value that changes nothing."""


@dataclass(frozen=True)
class Fork:
    """A conditional branch with no loop, barrier or call before its ways meet."""

    branch: Instruction
    target: int
    meeting: int
    sites: frozenset[int]
    merged: tuple[Register, ...]
    """The registers that may hold different values after the two ways."""
    cost: int


@dataclass(frozen=True)
class Branching:
    program: Program
    """The program in which each outermost fork on data jumps straight to its meeting."""
    forks: dict[int, Fork]
    on_data: frozenset[int]
    data: frozenset[str]
    """The registers that can hold data, a float parameter, or whatever a fork on those decides."""


@lru_cache(maxsize=64)
def branching(program: Program) -> Branching:
    forks, feeds, seeds = _forks(program), defaultdict[str, list[str]](list), set(data_registers(program))
    for instruction in program.instructions:
        made = [register.name for register in results(instruction)]
        if reads_kernel_parameter(program, instruction):
            seeds.update(r.name for r in results(instruction) if r.type in ("f32", "f64"))
        for source in sources(instruction):
            feeds[source.name] += made[:1] if instruction.opcode == "shfl" else made
    for fork in forks.values():
        assert fork.branch.guard is not None
        feeds[fork.branch.guard.name] += [register.name for register in fork.merged]
    data = reachable(seeds, feeds)
    on_data = frozenset(
        s for s, fork in forks.items() if fork.branch.guard and fork.branch.guard.name in data
    )
    instructions, labels = list(program.instructions), dict(program.labels)
    for site in on_data:
        label = f"meeting of {site}"
        labels[label] = forks[site].meeting
        instructions[site] = replace(instructions[site], guard=None, operands=(Symbol(label, label),))
    return Branching(replace(program, instructions=tuple(instructions), labels=labels), forks, on_data, data)


def target_of(program: Program, branch: Instruction) -> int:
    label = branch.operands[0]
    return program.labels.get(label.name, branch.site) if isinstance(label, Symbol) else branch.site


def _forks(program: Program) -> dict[int, Fork]:
    setters: dict[Register, int] = defaultdict(int)
    for instruction in program.instructions:
        for register in results(instruction):
            setters[register] += 1
    forks: dict[int, Fork] = {}
    branches = [i for i in reversed(program.instructions) if i.opcode == "bra" and i.guard]
    # An inner fork must be known first. It nearly always comes later in the text, hence two sweeps backwards.
    for branch in (branch for branch in 2 * branches if branch.site not in forks):
        target = target_of(program, branch)
        first, second = (list(_way(program, forks, site)) for site in (target, branch.site + 1))
        meeting = next(filter(set(second).__contains__, first), None)
        if meeting is None:
            continue
        own = [*first[: first.index(meeting)], *second[: second.index(meeting)]]
        inner = [forks[site] for site in own if site in forks]
        sites = frozenset(own).union(*(fork.sites for fork in inner))
        if (cost := len(own) + sum(fork.cost for fork in inner)) <= _LONGEST:
            written = dict.fromkeys(r for site in sorted(sites) for r in results(program.instructions[site]))
            merged = tuple(register for register in written if setters[register] > 1)
            forks[branch.site] = Fork(branch, target, meeting, sites, merged, cost)
    return forks


def _way(program: Program, forks: dict[int, Fork], site: int) -> Iterator[int]:
    """The sites that every thread passes from this one on, up to the first that cannot be speculated."""
    for _ in range(_LONGEST // 3):
        yield site
        instruction = program.instructions[site]
        is_odd_atomic = instruction.opcode in ("atom", "red") and {*UPDATES}.isdisjoint(instruction.modifiers)
        if site in forks:
            site = forks[site].meeting
        elif instruction.guard or instruction.opcode in _NOT_SPECULATED or is_odd_atomic:
            return
        else:
            site = target_of(program, instruction) if instruction.opcode == "bra" else site + 1
