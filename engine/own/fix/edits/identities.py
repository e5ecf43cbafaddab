"""For a missing or wrong starting value: the operation's identity, such as 0 for a sum."""

import re
from collections.abc import Iterator

from ....compiler.syntax.code import is_atomic, is_stored
from ....compiler.syntax.spelling import swap
from ....compiler.syntax.tree import Node, first
from ....core.trace.hazards import Hazard, StrayConstant, UnwrittenRead
from .edit import Edit
from .scene import EditContext

_LIMIT = re.compile(r"(\w+\.)?inf|INFINITY|\w+_(MIN|MAX)|.*(numeric_limits|[fi]info).*")


def fill_tail(scene: EditContext, hazard: UnwrittenRead) -> Iterator[Edit]:
    """`if (i < n) s[t] = in[i];` leaves the cells of the other threads unwritten."""
    code = scene.code
    cell = first(c for c in code.walk("index") if is_stored(c) and hazard.array in code.arrays(c))
    # Its first store may also be a `+=`, with no branch around it.
    at = first(reversed(code.uneven(cell))) or (list(cell.upwards("simple", "loop"))[-1] if cell else cell)
    setters = [first(code.setters(name)) for name in cell.right.walk("name")]
    if not code.by_thread(cell.right) or (cell.parent.op == "=" and at.kind == "simple"):
        return
    # The index may be worked out within the branch.
    index = code.resolved(cell.right) if any(setter in at for setter in setters) else cell.right
    target = f"{cell.left.text}[{index.text}]"
    why = f"so that the cells of {hazard.array} that get no input do not change the result"
    for identity, imports in scene.identities(cell):
        changes = [*imports, *scene.layout.before(at, [scene.words.say(f"{target} = {identity}")])]
        cost = 1 if scene.loads(cell.statement) else 1.6
        yield Edit(f"Set {target} to {identity} before @", why, at.start, changes, cost)


def start_shared(scene: EditContext, hazard: UnwrittenRead) -> Iterator[Edit]:
    """Clears a shared total, or shared bins, that threads add to without clearing."""
    code, words, layout = scene.code, scene.words, scene.layout
    declared = first(d for d in code.walk("declare") if d.left.text == hazard.array and "shared" in d.words)
    users = [s for s in declared.statement.following() if hazard.array in s.names()]
    if not users or "extern" in declared.words or len(declared.items) > 1:
        return
    at, size = users[0], first(declared.items)
    added_to = any(is_atomic(call) and hazard.array in call.names() for call in code.walk("call"))
    for identity, imports in scene.identities(declared.left):
        if size.text in ("", "1"):
            cell = f"{hazard.array}[0]" if size else hazard.array
            lines = layout.when(scene.first_thread(at), [words.say(f"{cell} = {identity}")])
        else:
            name = words.fresh("k", "cell", "slot")
            header = words.counting(name, words.thread(at), size.text, words.threads)
            lines = layout.under(header, [words.say(f"{hazard.array}[{name}] = {identity}")])
        changes = [*imports, *layout.before(at, [*lines, words.say(words.intrinsic("syncthreads"))])]
        advice = f"Set {hazard.array} to {identity} before @, followed by a barrier"
        yield Edit(
            advice,
            "because shared memory does not start at zero",
            at.start,
            changes,
            0.9 if added_to else 1.8,
        )


def start_variable(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    """A compiler may drop all that depends on an unset variable, and then only the answer shows it."""
    code, why = scene.code, "so that it always has a value, and one that does not change the result"
    for name in (name for name in _perhaps_unset(scene) if scene.carries(name)):
        sure = code.setters(name)[1:2] and code.setters(name)[1].op != "=" and not scene.python
        cost, guess = (0.8, False) if sure or hazard.kind == "uninit-read" else (2, True)
        for identity, imports in scene.identities(name):
            if scene.python:
                outermost = list(name.upwards("if", "loop"))[-1]
                changes = scene.layout.before(outermost, [f"{name.text} = {identity}"])
            else:
                start = f"{{{identity}}}" if name.parent.items else identity
                changes = [swap(name.parent, f"{name.parent.text} = {start}")]
            advice = f"Start {name.text} at {identity} on @"
            yield Edit(advice, why, changes[0].start, [*imports, *changes], cost, guess=guess)


def _perhaps_unset(scene: EditContext) -> list[Node]:
    """Names declared with no value; in Python, those first set within a branch or a loop."""
    code = scene.code
    if scene.python:
        stores = (store for store in code.walk("assign") if first(code.setters(store.left)) is store)
        return [store.left for store in stores if store.around("if", "loop")]
    own = (each for each in code.walk("declare") if each.parent.kind == "simple")
    return [each.left for each in own if not each.right and not each.words & {"shared", "*"}]


def _is_constant(scene: EditContext, node: Node) -> bool:
    """Whether it is a number, a limit or a macro, perhaps negated, converted or named."""
    if node.kind in ("unary", "cast"):
        return _is_constant(scene, node.right)
    if node.kind == "call" and len(node.items) == 1 and node.op != "grid" and not scene.code.callees(node):
        return _is_constant(scene, node.items[0])
    if (value := scene.code.resolved(node)) is not node:
        return value.kind != "name" and _is_constant(scene, value)
    return node.kind == "number" or node.text.isupper() or bool(_LIMIT.fullmatch(node.text))


def _starts(scene: EditContext) -> list[Node]:
    """The constants that stand in for an input or a partial result."""
    found = []
    for node in scene.code.walk("assign", "declare", "choice"):
        other = node.left
        if node.kind == "choice" and _is_constant(scene, node.left):
            if scene.carries(node.right):
                found.append(node.left)
        elif node.op in ("=", "") and node.right and _is_constant(scene, node.right) and scene.carries(other):
            found.append(node.right)
    return found


def right_identity(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    starts = _starts(scene)
    named = [each for each in starts if scene.code.line(each) == hazard.at.line]
    groups = [
        *([each] for each in named),
        *([starts] if len(starts) > 1 else []),
        *([e] for e in starts if e not in named),
    ]
    for rank, group in enumerate(groups):
        for identity, imports in scene.identities(group[0].parent.left):
            # `float32(0)` keeps its type.
            inner = [
                e.items[0] if e.kind == "call" and len(e.items) == 1 and e.op != "float" else e for e in group
            ]
            wrong = [
                e
                for e in inner
                if e.compact != identity and not (identity == "0" and re.fullmatch(r"0\.?0*f?", e.text))
            ]
            if wrong:
                changes = [*imports, *(swap(each, identity) for each in wrong)]
                advice = f"Use {identity} instead of {wrong[0].text} on @"
                if len(wrong) > 1:
                    advice += " and in the other places"
                cost = (0.9 if isinstance(hazard, StrayConstant) else 2) + rank / 5
                yield Edit(
                    advice,
                    "because that value does not change the result",
                    wrong[0].start,
                    changes,
                    cost,
                    guess=True,
                )


def start_from_identity(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    """For `low = x[start]` and a loop from `start + 1`. If that first value is NaN, it is never replaced."""
    for loop in scene.code.walk("loop"):
        start = first(loop.items) if loop.op == "range" else first(loop.init.walk("declare", "assign")).right
        earlier = [
            s for statement in loop.parent.items if statement.end <= loop.start for s in statement.items
        ]
        seed = first(s for s in earlier if scene.is_input(s.right) and s.left.text in loop.body.names())
        index = seed.right.right
        if seed and start.compact in (f"{index.compact}+1", "1" if index.text == "0" else ""):
            for identity, imports in scene.identities(seed.left):
                changes = [*imports, swap(seed.right, identity), swap(start, index.text)]
                advice = f"Start {seed.left.text} from {identity} on @, and loop over the first value too"
                yield Edit(
                    advice, "because a comparison never replaces a NaN", seed.start, changes, 1.5, guess=True
                )
