"""For an update that threads or blocks lose: make it atomic."""

import re
from collections.abc import Iterator

from ...trace.hazards import Hazard, Race
from ..syntax.code import is_atomic
from ..syntax.spelling import swap
from ..syntax.tree import Node, first
from .edit import Edit
from .scene import Scene

_WHY = "so that no update is lost between the read and the write"


def _update(store: Node) -> tuple[str, str, Node] | None:
    """Of `a += v`, `a = a + v`, `a = max(a, v)` or `if (v > a) a = v`: the operator, `v`, and all of it."""
    cell, value, statement = store.left.compact, store.right, store.statement
    if store.op in ("+=", "-=", "++", "--"):
        return "add" if "+" in store.op else "sub", value.text or "1", statement
    pair = [value.left, value.right] if value.kind == "binary" else value.items
    others = [each for each in pair if each.compact != cell]
    picks = re.search("max|min", value.op)
    if store.op == "=" and len(pair) == 2 and len(others) == 1 and (picks or value.op == "+"):
        return picks[0] if picks else "add", others[0].text, statement
    branch = statement.parent.parent
    test = branch.test
    if branch.kind == "if" and branch.body.items == [statement] and test.op in ("<", "<=", ">", ">="):
        larger, smaller = (test.left, test.right) if ">" in test.op else (test.right, test.left)
        if {larger.compact, smaller.compact} == {cell, value.compact} and not branch.orelse:
            return "max" if smaller.compact == cell else "min", value.text, branch
    return None


def starts_at(scene: Scene, cell: Node, operator: str) -> str:
    """The host's duty, once blocks add to a cell that they used to overwrite."""
    start = scene.words.identity(operator, scene.dtype_of(cell))[0]
    return f"{cell.text} must hold {start} before each launch."


def make_atomic(scene: Scene, race: Race) -> Iterator[Edit]:
    writes = [side for side in (race.at, race.other) if side.action == "write"]
    for cell in dict.fromkeys(cell for side in writes for cell in scene.cells(side, race.array)):
        store, duty = cell.parent, ""
        if store.parent.kind != "simple":
            continue
        update = _update(store)
        shared_by_blocks = race.reach == 2 and len(writes) == 2 and not scene.code.by_block(cell.right)
        if not update and shared_by_blocks and scene.carries(store.right) and not scene.is_input(cell):
            update = scene.operators()[0], store.right.text, store.statement
            duty = starts_at(scene, cell, update[0])
        if update:
            operator, value, statement = update
            call, helper = scene.words.atomic(operator, cell, value, scene.dtype_of(cell))
            changes = [*helper, *scene.layout.replace(statement, [scene.words.say(call)])]
            why = "so that each block's result joins the others' and does not replace them" if duty else _WHY
            # A tree's `s[t] += s[t + k]` wants a barrier: its cell is the thread's own.
            own_cell = scene.code.by_thread(cell.right) and not scene.carries(cell.right) and race.reach < 2
            advice = f"Use {call.partition('(')[0]} on @"
            yield Edit(
                advice,
                why,
                cell.start,
                changes,
                3 if own_cell else 0.9,
                duty=duty,
                guess=bool(duty) or own_cell,
            )


def start_on_the_host(scene: Scene, race: Race) -> Iterator[Edit]:
    """One block zeroes the total while another is already adding to it."""
    actions = {side.action: side for side in (race.at, race.other)}
    if race.reach < 2 or actions.keys() != {"write", "atomic"}:
        return
    for cell in scene.cells(actions["write"], race.array):
        if not scene.carries(cell.parent.right):
            statement = cell.statement
            branch = statement.parent.parent
            whole = (
                branch
                if branch.kind == "if" and branch.body.items == [statement] and not branch.orelse
                else statement
            )
            why = "since no barrier can hold other blocks back until one has set it"
            duty = f"{cell.text} must hold {cell.parent.right.text} before each launch."
            yield Edit(
                f"Set {cell.text} before the launch, not on @",
                why,
                cell.start,
                scene.layout.remove(whole),
                duty=duty,
            )


def right_atomic(scene: Scene, hazard: Hazard) -> Iterator[Edit]:
    """Blocks' maxima that are added, and the like."""
    operator = scene.symptoms.operator or ""
    for call in (
        call for call in scene.code.walk("call") if is_atomic(call) and operator and len(call.items) > 1
    ):
        if operator not in call.op.lower() and scene.carries(call.items[-1]) and call.parent.kind == "simple":
            target = call.items[0]
            cell = (target.text, call.items[1].text if scene.python else "0")
            pointed = first(target.walk("index")) if target.op == "&" else None
            text, helper = scene.words.atomic(
                operator, pointed or cell, call.items[-1].text, scene.dtype_of(target)
            )
            advice, why = (
                f"Use {text.partition('(')[0]} on @",
                f"so that the partial results are joined by {operator}",
            )
            yield Edit(advice, why, call.start, [*helper, swap(call, text)], guess=True)
