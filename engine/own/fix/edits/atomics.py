"""For an update that threads or blocks lose: make it atomic."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....compiler.syntax.changes import Change
from ....compiler.syntax.code import is_atomic
from ....compiler.syntax.spelling import operand, swap
from ....compiler.syntax.tree import NOTHING, Node, first
from ....core.trace.hazards import Hazard, Race
from .edit import Edit
from .scene import EditContext

_WHY = "so that no update is lost between the read and the write"


class _Update(NamedTuple):
    operator: str
    value: str
    comparison: Node = NOTHING
    """The `v > a` of `if (v > a) a = v`, which the atomic takes over."""


def _update(store: Node) -> _Update | None:
    """`a += v`, `a = a + v`, `a = max(a, v)`, `a = v > a ? v : a` or `if (v > a) a = v`."""
    cell, value = store.left.compact, store.right
    if store.op in ("+=", "-=", "++", "--"):
        return _Update("add" if "+" in store.op else "sub", value.text or "1")
    if store.op != "=":
        return None
    sides = value.items or (value.terms("+") if value.kind == "binary" else [value.left, value.right])
    others = [each for each in sides if each.compact != cell]
    if len(others) == len(sides) - 1 and value.op == "+":
        return _Update("add", " + ".join(each.text for each in others))
    if len(sides) == 2 and len(others) == 1:
        picks = re.search("max|min", value.op)
        operator = picks[0] if picks else _picked(value.test, value.left.compact, value.right.compact)
        return _Update(operator, others[0].text) if operator else None
    if branch := store.statement.own_branch:
        for test in branch.test.terms("&&"):
            if operator := _picked(test, value.compact, cell):
                return _Update(operator, value.text, test)
    return None


def _picked(test: Node, then: str, otherwise: str) -> str:
    """`max` or `min`, if that is what the test does in choosing between the two."""
    if test.op not in ("<", "<=", ">", ">=") or {test.left.compact, test.right.compact} != {then, otherwise}:
        return ""
    return "max" if (">" in test.op) == (test.left.compact == then) else "min"


def _replaced(scene: EditContext, statement: Node, comparison: Node, call: str) -> list[Change]:
    branch, lines = statement.parent.parent, [scene.words.say(call)]
    if comparison is branch.test and comparison:
        return scene.layout.rebuild(branch, lines)
    rest = scene.words.both.join(
        operand(each, "&&") for each in branch.test.terms("&&") if each is not comparison
    )
    return [*scene.layout.replace(statement, lines), *([swap(branch.test, rest)] if comparison else [])]


def _starts_at(scene: EditContext, cell: Node, operator: str) -> str:
    """The note for the host code, now that blocks add to a cell that they used to overwrite."""
    start = scene.words.identity(operator, scene.dtype_of(cell))[0]
    return f"{cell.text} must hold {start} before each launch."


def make_atomic(scene: EditContext, race: Race) -> Iterator[Edit]:
    writes = [side for side in (race.at, race.other) if side.action == "write"]
    for cell in dict.fromkeys(cell for side in writes for cell in scene.cells(side, race.array)):
        store, duty = cell.parent, ""
        if store.parent.kind != "simple":
            continue
        update = _update(store)
        shared_by_blocks = race.reach == 2 and len(writes) == 2 and not scene.code.by_block(cell.right)
        if not update and shared_by_blocks and scene.carries(store.right) and not scene.is_input(cell):
            update = _Update(scene.operators()[0], store.right.text)
            duty = _starts_at(scene, cell, update.operator)
        if update:
            call, helper = scene.words.atomic(update.operator, cell, update.value, scene.dtype_of(cell))
            changes = [*helper, *_replaced(scene, store.statement, update.comparison, call)]
            why = "so that the blocks combine their results and do not overwrite each other" if duty else _WHY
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


def start_on_the_host(scene: EditContext, race: Race) -> Iterator[Edit]:
    """One block zeroes the total while another is already adding to it."""
    actions = {side.action: side for side in (race.at, race.other)}
    if race.reach < 2 or actions.keys() != {"write", "atomic"}:
        return
    for cell in scene.cells(actions["write"], race.array):
        if not scene.carries(cell.parent.right):
            whole = cell.statement.own_branch or cell.statement
            why = "because other blocks may add to it before one block has set it"
            duty = f"{cell.text} must hold {cell.parent.right.text} before each launch."
            yield Edit(
                f"Set {cell.text} before the launch, not on @",
                why,
                cell.start,
                scene.layout.remove(whole),
                duty=duty,
            )


def right_atomic(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    """Replaces an atomic of the wrong kind, such as an atomicAdd of the blocks' maxima."""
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
                f"so that the partial results are combined with {operator}",
            )
            yield Edit(advice, why, call.start, [*helper, swap(call, text)], guess=True)
