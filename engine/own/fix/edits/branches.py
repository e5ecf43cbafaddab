"""For a barrier or a shuffle that only some threads reach: guard the work, and let every thread through."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ....compiler.syntax.changes import Change
from ....compiler.syntax.code import is_atomic, is_meeting, is_stored
from ....compiler.syntax.spelling import operand, swap
from ....compiler.syntax.tree import NOTHING, Node, first
from ....core.trace.hazards import Hazard
from .edit import Edit
from .guards import padded
from .scene import EditContext


def parted(scene: EditContext, branch: Node, runs: Sequence[Sequence[Node | str]]) -> list[Change]:
    """Repeats the branch for each run of its statements. Lines given as text go between the copies."""
    lines: list[str] = []
    for run in runs:
        statements = [each for each in run if isinstance(each, Node)]
        lines += [each for each in run if isinstance(each, str)]
        for harmless, group in groupby(statements, lambda each: _only_names_a_value(scene, each)):
            alike = list(group)
            lines += scene.layout.lines_of(alike) if harmless else _under(scene, branch, alike)
    return scene.layout.rebuild(branch, lines)


def _only_names_a_value(scene: EditContext, statement: Node) -> bool:
    """Whether it only sets a new variable, as `gap = 1` does. Every thread may need that later."""
    new = statement.items and all(first(scene.code.setters(each.left)) is each for each in statement.items)
    return statement.kind == "simple" and bool(new) and not scene.code.cells(statement)


def _under(scene: EditContext, branch: Node, statements: list[Node]) -> list[str]:
    """The statements under the branch's test. A variable that is needed later is declared above it."""
    later = {name for each in statements[-1].following() for name in each.names()}
    lines, changes = [], []
    for declared in (each.items[0] for each in statements if each.kind == "simple" and len(each.items) == 1):
        if declared.kind == "declare" and declared.left.text in later and not scene.python:
            pointer = "*" if "*" in declared.words else ""
            lines.append(f"{scene.type_of(declared.left)}{pointer} {declared.left.text};")
            changes.append(Change(declared.parent.start, declared.left.start, ""))
    return [*lines, *scene.layout.when(branch.test.text, scene.layout.lines_of(statements, changes))]


def even_out(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    code = scene.code
    calls = [call for call in code.on_line(hazard.at.line, "call") if is_meeting(call)]
    calls = calls or [call for call in code.on_line(hazard.at.line, "call") if code.runs(call, is_meeting)]
    branches = dict.fromkeys(b for call in calls for site in code.outwards(call) for b in code.uneven(site))
    what = "barrier" if hazard.kind == "barrier-divergence" else "shuffle"
    for branch in branches:
        if branch.kind == "loop":
            yield from _same_trips(scene, branch, what)
            yield from _test_within_the_loop(scene, branch, what)
        else:
            yield from _out_of_branch(scene, branch, what)
            yield from _guard_only_the_work(scene, branch, what)
    for loop in (loop for call in calls for site in code.outwards(call) for loop in site.upwards("loop")):
        yield from _skip_only_the_work(scene, loop, what)


def _out_of_branch(scene: EditContext, branch: Node, what: str) -> Iterator[Edit]:
    def holds(statement: Node) -> bool:
        return scene.code.runs(statement, is_meeting)

    def is_bare(statement: Node) -> bool:
        return statement.kind == "simple" and is_meeting(first(statement.items))

    layout, arms = scene.layout, [arm.items for arm in (branch.body, branch.orelse) if arm.items]
    held = [each for arm in arms for each in arm if holds(each)]
    if not held:
        return
    advice, why = f"Move the {what} on @ out of its branch", "so that every thread reaches it"
    for end, put in ((-1, layout.after), (0, layout.before)):
        if all(is_bare(each) and any(each is arm[end] for arm in arms) for each in held):
            moved = layout.lines(held[0])[-1:]
            if branch.body.items == held and not branch.orelse:
                changes = layout.rebuild(branch, moved)
            else:
                changes = [*(change for each in held for change in layout.remove(each)), *put(branch, moved)]
            yield Edit(advice, why, held[0].start, changes)
            return
    if not branch.orelse:
        groups = ((meets, list(run)) for meets, run in groupby(arms[0], holds))
        runs = [layout.lines_of(run) if meets else run for meets, run in groups]
        yield Edit(
            advice, why, held[0].start, parted(scene, branch, runs), 1.2 if all(map(is_bare, held)) else 2.5
        )


def _kept_in_bounds(scene: EditContext, statements: Sequence[Node], test: str) -> Iterator[list[Change]]:
    """The changes that let threads with no input run these statements, for each possible identity."""
    code = scene.code
    own = [
        s for each in statements for s in each.walk("simple") if len(code.uneven(s)) <= len(code.uneven(each))
    ]
    stores = [
        each
        for each in own
        if any(is_stored(c) and scene.is_global(c) and code.by_thread(c) for c in code.cells(each))
        or any(is_atomic(call) and code.by_thread(call) and scene.loads(call) for call in each.walk("call"))
    ]
    loads = [cell for each in own if each not in stores for cell in scene.loads(each)]
    guards = [change for each in stores for change in scene.layout.guard(each, test)]
    if not loads:
        yield guards
        return
    flat = len(scene.symptoms.shape) == 1
    for identity, imports in scene.identities(loads[0]):
        pads = [padded(scene, cell, (flat and scene.inside(cell)) or test, identity) for cell in loads]
        yield [*guards, *pads, *imports]


def _guard_only_the_work(scene: EditContext, branch: Node, what: str) -> Iterator[Edit]:
    if branch.orelse:
        return
    why = f"so that threads with no input reach the {what} too, with a value that does not change the result"
    loading = any(scene.loads(each) for each in branch.body.items)
    for changes in _kept_in_bounds(scene, branch.body.items, branch.test.text):
        outside = [change for change in changes if change.start < branch.start]
        lines = scene.layout.lines(branch.body, changes)
        advice = "Remove the test on @, and guard only the loads" if loading else "Remove the test on @"
        changes = [*outside, *scene.layout.rebuild(branch, lines)]
        yield Edit(advice, why, branch.start, changes, 1.1 if loading else 2, guess=not loading)


def _same_trips(scene: EditContext, loop: Node, what: str) -> Iterator[Edit]:
    """Keeps the whole block in a loop over the inputs for as long as its first thread has an input."""
    thread, test = scene.words.thread(loop), loop.test
    if loop.op == "range" and len(loop.items) > 1:
        stop = loop.items[1]
        inside, even = f"{loop.left.text} < {stop.text}", swap(stop, f"{operand(stop, '<')} + {thread}")
    elif test.op in ("<", "<="):
        inside, even = test.text, swap(test.left, f"{operand(test.left, '<')} - {thread}")
    else:
        return
    advice = "Let the loop on @ run while any thread of the block has an input, and guard its loads"
    for changes in _kept_in_bounds(scene, loop.body.items, inside):
        yield Edit(
            advice, f"so that all threads reach each {what} equally often", loop.start, [even, *changes], 1.2
        )


def _work_guarded(scene: EditContext, statements: Sequence[Node], test: str) -> list[Change]:
    work = (each for each in statements if scene.code.cells(each) and not scene.code.runs(each, is_meeting))
    return [change for each in work for change in scene.layout.guard(each, test)]


def _test_within_the_loop(scene: EditContext, loop: Node, what: str) -> Iterator[Edit]:
    """For a loop such as `while (t < stride)` that has a barrier inside it."""
    terms = loop.test.terms("&&")
    own = first(term for term in terms if scene.code.by_thread(term))
    if own.op == "<" and len(scene.code.setters(own.right)) > 1:
        rest = (
            scene.words.both.join(term.text for term in terms if term is not own) or f"{own.right.text} > 0"
        )
        changes = [swap(loop.test, rest), *_work_guarded(scene, loop.body.items, own.text)]
        advice = f"Move the test {own.text} inside the loop on @, so that it guards only the work"
        yield Edit(advice, f"and all threads reach each {what}", loop.start, changes, 1.1)


def _skip_only_the_work(scene: EditContext, loop: Node, what: str) -> Iterator[Edit]:
    for branch in (each for each in loop.body.items if each.kind == "if" and not each.orelse):
        jump = branch.body.items[0] if len(branch.body.items) == 1 else NOTHING
        if jump.op in ("break", "continue") and scene.code.by_thread(branch.test):
            guards = _work_guarded(scene, branch.following(), scene.words.opposite(branch.test))
            advice = f"Replace the {jump.op} on @ with an if around the work"
            yield Edit(
                advice,
                f"so that all threads reach each {what}",
                branch.start,
                [*scene.layout.remove(branch), *guards],
            )


def stay_to_the_end(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    """`if (i >= n) return;` leaves a cell unwritten, or a lane absent."""
    for branch in scene.code.walk("if"):
        rest, leaves = branch.following(), [each.op for each in branch.body.items] == ["return"]
        if leaves and not branch.orelse and scene.code.by_thread(branch.test) and rest:
            why = (
                "so that threads with no input still take part, with a value that does not change the result"
            )
            for changes in _kept_in_bounds(scene, rest, scene.words.opposite(branch.test)):
                changes = [*scene.layout.remove(branch), *changes]
                yield Edit(
                    "Remove the return on @, and guard the loads instead", why, branch.start, changes, 1.1
                )
