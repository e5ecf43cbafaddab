"""What a program's instructions say about the order of its threads."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from .flow import functions_in_use, is_result_used, polling_sites, reachable, results, sources
from .program import Immediate, Instruction, Program, Symbol

_WHOLE_WARP = 0xFFFFFFFF
_SCOPES = ("cta", "cluster", "gpu", "sys", "global", "shared", "relaxed")


def _in_use(program: Program) -> Iterator[Instruction]:
    return (i for i in program.instructions if i.function in functions_in_use(program))


def _releases(instruction: Instruction) -> bool:
    return instruction.opcode in ("membar", "fence") or bool(
        {"release", "acq_rel"} & {*instruction.modifiers}
    )


@lru_cache(maxsize=64)
def has_releases(program: Program) -> bool:
    """Whether flags can put its accesses in order. If so, a race may show in only some orders of threads."""
    return any(map(_releases, _in_use(program)))


@lru_cache(maxsize=64)
def orders_some_threads(program: Program) -> bool:
    """Whether it can put threads in order that are not a whole warp, block or grid."""

    def is_for_some_lanes(instruction: Instruction) -> bool:
        if instruction.opcode != "bar" or "warp" not in instruction.modifiers:
            return False
        mask = instruction.operands[-1] if instruction.operands else None
        return not (isinstance(mask, Immediate) and int(mask.value) & _WHOLE_WARP == _WHOLE_WARP)

    return has_releases(program) or any(map(is_for_some_lanes, _in_use(program)))


@lru_cache(maxsize=64)
def can_see_order(program: Program) -> bool:
    """Whether a thread can tell, without a race, in which order the threads run."""
    updates = set()
    for instruction in _in_use(program):
        if instruction.opcode in ("atom", "red"):
            if is_result_used(program, instruction) or {"exch", "cas"} & {*instruction.modifiers}:
                return True
            updates.add(tuple(each for each in instruction.modifiers if each not in _SCOPES))
        peeks = instruction.site in polling_sites(program) or instruction.opcode == "activemask"
        flags = instruction.opcode == "st" and "relaxed" in instruction.modifiers
        if peeks or flags or _releases(instruction):
            return True
    return len(updates) > 1  # an addition and a max of one cell give another result in the other order


@lru_cache(maxsize=64)
def volatile_data_sites(program: Program) -> frozenset[int]:
    """Volatile loads that fetch data and watch no flag: they decide nothing about where a thread goes, or
    only by being compared with each other, as in a running max."""
    loads = [each for each in program.instructions if each.opcode == "ld" and "volatile" in each.modifiers]
    loaded = {result.name for each in loads for result in results(each)}
    made_from: dict[str, list[str]] = defaultdict(list)
    deciding = [each.guard.name for each in program.instructions if each.guard]
    for each in program.instructions:
        for result in results(each):
            made_from[result.name] += [source.name for source in sources(each)]
        if each.opcode == "brx" or "cas" in each.modifiers or each.space == "param":
            deciding += [source.name for source in sources(each)]
    among_themselves = [
        each
        for each in program.instructions
        if each.opcode == "setp" and {"lt", "le", "gt", "ge", "ltu", "leu", "gtu", "geu"} & {*each.modifiers}
        if len(sources(each)) == 2
        and loaded.intersection(*(reachable([r.name], made_from) for r in sources(each)))
    ]
    for each in among_themselves:
        made_from[results(each)[0].name] = []
    decides, may_relay = reachable(deciding, made_from), _in_loops_with_barriers(program)
    return frozenset(
        each.site
        for each in loads
        if each.site not in may_relay and decides.isdisjoint(result.name for result in results(each))
    )


def _in_loops_with_barriers(program: Program) -> set[int]:
    """There, one thread may watch a flag for its whole block."""
    sites: set[int] = set()
    branches = (each for each in program.instructions if each.opcode == "bra")
    for branch, target in ((each, to) for each in branches for to in each.operands if isinstance(to, Symbol)):
        body = program.instructions[program.labels.get(target.name, branch.site) : branch.site]
        if any(each.opcode in ("bar", "barrier") for each in body):
            sites.update(each.site for each in body)
    return sites
