"""For a race within a block: a barrier between the two accesses, or between a statement's read and write."""

from collections.abc import Iterator, Sequence
from itertools import product

from ....compiler.syntax.changes import Change
from ....compiler.syntax.code import Code, is_barrier, is_stored
from ....compiler.syntax.spelling import operand
from ....compiler.syntax.tree import STATEMENTS, Node, first
from ....core.trace.hazards import Race
from .branches import parted
from .edit import Edit
from .scene import EditContext

_WARP_WORDS = {"32", "31", "5", "warpSize", "warpsize"}


def sides(scene: EditContext, race: Race) -> tuple[list[Node], list[Node]]:
    """The statements that may be the write, and those that may be the other access."""
    write, other = (race.other, race.at) if race.at.action == "read" else (race.at, race.other)
    return scene.statements(write, race.array), scene.statements(other, race.array)


def gaps(scene: EditContext, race: Race) -> Iterator[tuple[Node, bool]]:
    """The places between the race's two accesses. Each is a statement, and True for after it."""
    code, (writes, others) = scene.code, sides(scene, race)
    for statements, after in ((writes, True), (others, False), (others, True), (writes, False)):
        sites = (site for statement in statements for site in code.outwards(statement))
        for statement in (each for site in sites for each in site.upwards(*STATEMENTS) if each.function):
            if _separates(code, statement, after, writes, others):
                yield statement, after


def _separates(code: Code, statement: Node, after: bool, writes: list[Node], others: list[Node]) -> bool:
    position = statement.end if after else statement.start
    here = [
        [site for each in side for site in code.outwards(each) if site.function is statement.function]
        for side in (writes, others)
    ]
    loops = list(statement.parent.upwards("loop"))
    return any(
        min(a.end, b.end) <= position <= max(a.start, b.start) or any(a in lp and b in lp for lp in loops)
        for a, b in product(*here)
    )


def _whole_warps_reach(code: Code, node: Node) -> bool:
    def is_even(branch: Node) -> bool:
        sources = [each for test in (branch.test, *branch.items) for each in code.sources(test)]
        steady = all(len(code.setters(each)) < 2 for each in sources if each.kind == "name")
        return steady and any(each.text.rpartition(".")[2] in _WARP_WORDS for each in sources)

    return all(is_even(branch) for site in code.outwards(node) for branch in code.uneven(site))


def _barriers(scene: EditContext, race: Race, at: Node) -> list[str]:
    """The barriers that all their threads would reach at this place, the more suitable one first."""
    in_one_warp = all(each.reach == 0 for each in scene.fault_of(race))
    block = ["syncthreads"] if scene.code.all_reach(at) else []
    warp = ["syncwarp"] if in_one_warp and _whole_warps_reach(scene.code, at) else []
    return [scene.words.intrinsic(name) for name in (warp + block if scene.threads > 32 else block + warp)]


def add_barrier(scene: EditContext, race: Race) -> Iterator[Edit]:
    if race.reach == 2:
        return
    cost = 2 if race.one_statement else 1
    why = f"so that each thread waits until the others have finished with {race.array}"
    between = dict.fromkeys(gaps(scene, race))
    places = [(at, after, name) for at, after in between for name in _barriers(scene, race, at)]
    for rank, (at, after, name) in enumerate(places):
        beside = (
            first(at.following()) if after else first(s for s in at.parent.items[::-1] if s.end <= at.start)
        )
        if beside.kind == "simple" and any(map(is_barrier, beside.walk("call"))):
            continue
        put = scene.layout.after if after else scene.layout.before
        advice = f"Put {name} {'after' if after else 'before'} @"
        yield Edit(
            advice, why, at.end - 1 if after else at.start, put(at, [scene.words.say(name)]), cost + rank / 5
        )
    for at, after in between:
        branch, name = at.parent.parent, scene.words.intrinsic("syncthreads")
        if after and at.following() and scene.code.uneven(at) == [branch] and branch.kind == "if":
            cut = branch.body.items.index(at) + 1 if at in branch.body else 0
            runs: list[Sequence[Node | str]] = [
                branch.body.items[:cut],
                [scene.words.say(name)],
                branch.body.items[cut:],
            ]
            if cut and not branch.orelse:
                yield Edit(
                    f"Split the branch in two after @, and put {name} between the parts",
                    why,
                    at.start,
                    parted(scene, branch, runs),
                    1.8,
                )


def call_the_barrier(scene: EditContext, race: Race) -> Iterator[Edit]:
    named = [
        each.items[0] for each in scene.code.walk("simple") if first(each.items).kind in ("name", "member")
    ]
    if bare := [each for each in named if each.text.endswith(("syncthreads", "syncwarp"))]:
        changes = [Change(each.end, each.end, "()") for each in bare]
        yield Edit(
            f"Write {bare[0].text}() on @",
            "because without the parentheses it is never called",
            bare[0].start,
            changes,
            0.5,
        )


def _reads_a_neighbour(scene: EditContext, statement: Node) -> bool:
    store = first(statement.items)
    if statement.kind != "simple" or store.kind != "assign" or store.left.kind != "index":
        return False
    cells = [cell for cell in scene.code.cells(store.right) if not is_stored(cell)]
    return any(c.left.compact == store.left.left.compact and c.compact != store.left.compact for c in cells)


def _new_value(store: Node) -> str:
    return (
        store.right.text if store.op == "=" else f"{store.left.text} {store.op[:-1]} {operand(store.right)}"
    )


def split_read_from_write(scene: EditContext, race: Race) -> Iterator[Edit]:
    """Splits `s[t] += s[t + k]`, where another thread is writing `s[t + k]` in the same statement."""
    if race.reach == 2:
        return
    words, name = scene.words, scene.words.fresh("mine", "updated", "combined")
    why = "so that every thread has read its neighbour's cell before any thread overwrites it"
    for statement in [
        each for side in sides(scene, race) for each in side if _reads_a_neighbour(scene, each)
    ][:1]:
        store = statement.items[0]
        for barrier in _barriers(scene, race, statement):
            changes = _split_all(scene, statement, name, words.say(barrier))
            yield Edit(
                f"Starting on @, read the cells first, call {barrier}, and then write",
                why,
                changes[0].start,
                changes,
                1.5,
            )
        if branch := statement.own_branch:
            for barrier in _barriers(scene, race, branch):
                lines = [
                    *([] if scene.python else [f"{scene.type_of(store.left)} {name};"]),
                    *scene.layout.when(branch.test.text, [words.say(f"{name} = {_new_value(store)}")]),
                    words.say(barrier),
                    *scene.layout.when(branch.test.text, [words.say(f"{store.left.text} = {name}")]),
                    *([] if _barrier_follows(branch) else [words.say(barrier)]),
                ]
                changes = scene.layout.rebuild(branch, lines)
                yield Edit(
                    f"On @, read the cells first, call {barrier}, and then write",
                    why,
                    statement.start,
                    changes,
                    1.5,
                )


def _barrier_follows(statement: Node) -> bool:
    after = first(statement.following())
    return after.kind == "simple" and any(
        "sync" in call.op and "shfl" not in call.op for call in after.walk("call")
    )


def _split_all(scene: EditContext, statement: Node, name: str, barrier: str) -> list[Change]:
    """Splits the statement and all that are like it, since each step of an unrolled warp needs the same."""
    uneven = scene.code.uneven(statement)
    region = uneven[-1] if uneven else statement.parent.around("loop", "function")
    alike = [
        s for s in region.walk("simple") if _reads_a_neighbour(scene, s) and scene.code.uneven(s) == uneven
    ]
    changes: list[Change] = []
    declared: list[Node] = []
    for each in alike:
        store, say = each.items[0], scene.words.say
        known = any(each in block for block in declared)
        declared.append(each.parent)
        value = _new_value(store)
        read = say(f"{name} = {value}") if known else scene.words.let(scene.type_of(store.left), name, value)
        lines = [
            read,
            barrier,
            say(f"{store.left.text} = {name}"),
            *([] if _barrier_follows(each) else [barrier]),
        ]
        # Unrolled steps keep a line each.
        one_line = not scene.python and len(alike) > 1
        text = " ".join(lines) if each.parent.op else f"{{ {' '.join(lines)} }}"
        changes += scene.layout.replace(each, [text] if one_line else lines)
    return changes
