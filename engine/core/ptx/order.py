"""What a program's instructions say about the order of its threads."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from .flow import functions_in_use, is_result_used, polling_sites, reachable, results, sources
from .program import Immediate, Instruction, Program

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
    """Volatile loads that decide nothing about where a thread goes. They fetch data, and watch no flag."""
    made_from: dict[str, list[str]] = defaultdict(list)
    deciding, waiting_loops = list[str](), set[int]()
    for each in program.instructions:
        for result in results(each):
            made_from[result.name] += [source.name for source in sources(each)]
        deciding += [each.guard.name] if each.guard else []
        if each.opcode == "brx" or "cas" in each.modifiers or each.space == "param":
            deciding += [source.name for source in sources(each)]
        if each.opcode == "bra":  # in a loop with a barrier, one thread may watch for its whole block
            body = program.instructions[program.labels[each.operands[0].name] : each.site]  # type: ignore[union-attr]
            if any(inner.opcode in ("bar", "barrier") for inner in body):
                waiting_loops.update(inner.site for inner in body)
    decides = reachable(deciding, made_from)
    return frozenset(
        each.site
        for each in program.instructions
        if each.opcode == "ld" and "volatile" in each.modifiers and each.site not in waiting_loops
        if decides.isdisjoint(result.name for result in results(each))
    )
