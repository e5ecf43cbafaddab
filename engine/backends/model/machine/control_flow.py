"""The order in which waiting threads run, so that those that a branch split meet again after it.

Text order is not enough: compilers put loop exits before loop bodies. Blocks are ranked topologically, with
each loop's body before whatever follows the loop.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from ....core.ptx.flow import polling_sites, reachable
from ....core.ptx.program import Function, Instruction, Program, Symbol

_NESTING = 64


@dataclass(frozen=True)
class Ranks:
    of_site: list[int]
    of_repeat: dict[tuple[int, int], int]
    """For a loop's back edge (from, to): a rank just after the loop, so that an iteration ends first."""
    waiting_loops: set[int]
    """The heads of loops that may be waiting for another thread."""
    limit: int
    in_loops: set[int]
    """The sites that lie in a loop."""


def _successors(program: Program, instruction: Instruction) -> list[int]:
    ends = instruction.opcode in ("bra", "ret", "exit") and not instruction.guard
    target = instruction.operands[0] if instruction.opcode == "bra" and instruction.operands else None
    jumps = (
        [program.labels[target.name]] if isinstance(target, Symbol) and target.name in program.labels else []
    )
    return jumps if ends else [*jumps, instruction.site + 1]


def _search(
    program: Program, function: Function
) -> tuple[list[int], list[tuple[int, int]], dict[int, list[int]]]:
    """Depth first: the sites in reverse post-order, the back edges, and each site's predecessors."""
    start = function.sites.start
    finished, back_edges, before = [], [], defaultdict(list)
    open_, stack = {start: True}, [(start, iter(_successors(program, program.instructions[start])))]
    while stack:
        site, onward = stack[-1]
        following = next(onward, None)
        if following is None:
            open_[site] = False
            finished.append(stack.pop()[0])
            continue
        before[following].append(site)
        if following not in open_:
            open_[following] = True
            stack.append((following, iter(_successors(program, program.instructions[following]))))
        elif open_[following]:
            back_edges.append((site, following))
    return finished[::-1], back_edges, before


def loop_bodies(program: Program, function: Function) -> dict[int, set[int]]:
    """The sites of each loop of a function, by the loop's head."""
    order, back_edges, before = _search(program, function)
    position = {site: index for index, site in enumerate(order)}
    loops: dict[int, set[int]] = {}
    for tail, head in back_edges:
        body, todo = loops.setdefault(head, {head}), [tail]
        while todo:
            site = todo.pop()
            if site not in body and position[site] > position[head]:
                body.add(site)
                todo += before[site]
    return loops


@lru_cache(maxsize=64)
def sites_before_barriers(program: Program) -> frozenset[int]:
    """The sites from which a block barrier can still be reached."""
    before: dict[int, list[int]] = defaultdict(list)
    for instruction in program.instructions:
        callees = (program.functions.get(o.name) for o in instruction.operands if isinstance(o, Symbol))
        for following in (*_successors(program, instruction), *(f.sites.start for f in callees if f)):
            before[following].append(instruction.site)
    barriers = (
        i.site for i in program.instructions if i.opcode in ("bar", "barrier") and "warp" not in i.modifiers
    )
    return reachable(barriers, before)


@lru_cache(maxsize=64)
def ranks(program: Program) -> Ranks:
    of_site, of_repeat, waiting = [0] * len(program.instructions), {}, set()
    peeks = polling_sites(program) | {i.site for i in program.instructions if i.opcode in ("atom", "call")}
    rank, in_loops = 0, set[int]()
    # Callees come first, so that a call returns before its caller's other threads go on.
    for function in sorted(program.functions.values(), key=lambda f: f is program.entry):
        order, back_edges, _ = _search(program, function)
        position = {site: index for index, site in enumerate(order)}
        loops = loop_bodies(program, function)
        heads: dict[int, list[int]] = defaultdict(list)
        for head in sorted(loops, key=position.__getitem__):
            in_loops |= loops[head]
            for site in loops[head]:
                heads[site].append(position[head])
        for _, site in sorted(([*heads[site], position[site]], site) for site in order):
            rank += _NESTING
            of_site[site] = rank
        for tail, head in back_edges:
            end = max(of_site[site] for site in loops[head])
            of_repeat[tail, head] = end + max(1, _NESTING - len(heads[head]))
            if loops[head] & peeks:
                waiting.add(head)
    return Ranks(of_site, of_repeat, waiting, rank + _NESTING, in_loops)
