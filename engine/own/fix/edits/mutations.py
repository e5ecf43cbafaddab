"""For a wrong index or bound: small changes that undo the usual mistakes, such as `<=` for `<`."""

from collections.abc import Iterator

from ....compiler.syntax.code import is_stored, is_warp_call
from ....compiler.syntax.spelling import operand, swap
from ....compiler.syntax.tree import NOTHING, Node, first
from ....core.trace.hazards import DroppedInput, Hazard, OutOfBounds, Race, RepeatedInput, UnwrittenRead
from .edit import Edit
from .scene import EditContext

_WIDER = {"<": "<=", ">": ">="}
_TIGHTER = {"<=": "<", ">=": ">"}

Mutation = tuple[Node, str, float]
"""What to replace, by what, and how unlikely that is."""


def _why(hazard: Hazard) -> str:
    if isinstance(hazard, OutOfBounds):
        return f"so that no thread goes outside {hazard.array}"
    if isinstance(hazard, Race):
        return f"so that no two threads use one cell of {hazard.array} at once"
    if isinstance(hazard, UnwrittenRead):
        return f"so that only the cells of {hazard.array} that were written are read"
    return "so that each input is used exactly once, in the right place"


def _edits(scene: EditContext, hazard: Hazard, mutations: Iterator[Mutation]) -> Iterator[Edit]:
    """An edit for each mutation. Those near the hazard are the likeliest."""
    code = scene.code
    there = [s for side in (hazard.at, hazard.other) if side for s in scene.statements(side)]
    around = [each for s in there for site in code.outwards(s) for each in site.upwards("if", "loop")]
    near = {n for each in there for n in code.sources(each)}
    near |= {n for each in around for part in (each.test, each.step, *each.items) for n in code.sources(part)}
    for node, text, cost in mutations:
        if "".join(text.split()) != node.compact:
            whole = node.parent if node.kind in ("number", "name") and len(node.parent.text) < 30 else node
            new = whole.text[: node.start - whole.start] + text + whole.text[node.end - whole.start :]
            advice = f"Change {whole.text} to {new} on @"
            if node not in near:
                cost += 0.7
            yield Edit(
                advice,
                _why(hazard),
                node.start,
                [swap(node, text)],
                cost,
                guess=not _only_tightens(hazard, node),
            )


def _only_tightens(hazard: Hazard, node: Node) -> bool:
    return isinstance(hazard, OutOfBounds) and node.op in _TIGHTER


def right_bound(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    short = isinstance(hazard, DroppedInput)
    over = isinstance(hazard, OutOfBounds | RepeatedInput | UnwrittenRead | Race)
    late = 1.5 if isinstance(hazard, Race) else 0
    mutations = (
        (node, text, cost + late + (1.5 if (over if more else short) else 0))
        for node, text, cost, more in (*_tests(scene), *_ranges(scene))
    )
    return _edits(scene, hazard, mutations)


def _tests(scene: EditContext) -> Iterator[tuple[Node, str, float, bool]]:
    """Mutations of the comparisons, each with whether it lets more threads or indices through."""
    for owner in scene.code.walk("loop", "if", "choice"):
        leaves = [each.kind for each in owner.body.items] == ["jump"]
        for test in (t for t in owner.test.walk("binary") if not scene.carries(t.left)):
            left, right = operand(test.left, "<"), operand(test.right, "<")
            cost = 0.9 if owner.kind == "loop" else 1.3
            if test.op in _TIGHTER:
                yield test, f"{left} {_TIGHTER[test.op]} {right}", 0.8, leaves
            elif test.op == ">" and right == "1":
                yield test.right, "0", cost, True
            elif test.op in _WIDER and right != "0":
                sized = any(
                    name in test.right.text for name in (*scene.named("count"), "size", "len(", "shape")
                )
                yield (
                    test,
                    f"{left} {_WIDER[test.op]} {right}",
                    0.8 if leaves else cost + (2 if sized else 0),
                    not leaves,
                )
            elif test.op == "==" and test.right.kind == "number" and right != "0":
                yield test.right, "0", 1.5, True
            if test.op in (*_WIDER, *_TIGHTER):
                for node, text, unlikely, larger in _sizes(scene, test.right):
                    yield node, text, cost + unlikely, larger == ("<" in test.op)


def _sizes(scene: EditContext, node: Node) -> Iterator[tuple[Node, str, float, bool]]:
    """Other values for a start or a bound, each with whether it is larger."""
    node, words = scene.code.resolved(node) if node.function else node, scene.words
    if node.kind == "number" and node.text.isdigit() and (value := int(node.text)) > 1:
        yield node, str(value * 2), 0.2, True
        yield node, str(value // 2), 0.2, False
        if value & (value + 1) == 0:
            yield node, str(value + 1), 0.2, True
    elif node.op in ("-", "+") and node.right.text == "1":
        yield node, node.left.text, 0, node.op == "-"
    elif node.op in ("/", "//", ">>") and node.right.text.isdigit():
        by = int(node.right.text)
        less = by - 1 if node.op == ">>" else by // 2
        whole = less == (node.op != ">>")
        yield (node, node.left.text, 0.3, True) if whole else (node.right, str(less), 0.1, True)
        if node.op != ">>":
            yield node, f"({operand(node.left, '<')} + {by - 1}) {node.op} {by}", 0.1 if by == 32 else 1, True
    elif "blockDim" in node.text or node.text.isupper():
        yield node, f"{operand(node)} {words.over} 2", 0.4, False
        yield node, words.threads, 0.6, scene.threads > 32


def _ranges(scene: EditContext) -> Iterator[tuple[Node, str, float, bool]]:
    code, words = scene.code, scene.words
    for loop in code.walk("loop"):
        if loop.op == "range":
            bounds = [NOTHING, *loop.items] if len(loop.items) == 1 else loop.items
            start, stop, step = [*bounds, NOTHING, NOTHING][:3]
            yield from ((n, text, 1 + cost, larger) for n, text, cost, larger in _sizes(scene, stop))
            yield from [(stop, str(int(stop.text) + 1), 1.1, True)] if stop.text.isdigit() else []
            scaled = False
        else:
            setters = [s for name in list(loop.test.walk("name"))[:1] for s in code.setters(name)]
            start = first(
                s for s in reversed(setters) if s.end <= loop.body.start and s not in loop.step
            ).right
            moved = first(s for s in setters if s in loop.body or s in loop.step)
            step, scaled = moved.right, moved.op not in ("+=", "++", "-=", "--")
            if (
                moved.op in ("/=", "//=", "*=")
                and step.text != "2"
                or moved.op in (">>=", "<<=")
                and step.text != "1"
            ):
                yield step, "1" if moved.op in (">>=", "<<=") else "2", 0.9, True
            if scaled and ("/" in moved.text or ">>" in moved.text):
                yield from ((n, text, 0.9 + cost, larger) for n, text, cost, larger in _sizes(scene, start))
                yield start, f"{words.threads} {words.over} 2", 1.6, True
        if start.text in ("1", "2") and (start.text, scaled) != ("1", True):
            yield start, str(int(start.text) - 1), 1, True
        if start.text == "0" and not scaled:
            yield start, "1", 1.3, False
        if step and not scaled and code.by_thread(start):
            whole = words.all_threads if code.by_block(start) else words.threads
            for more in (True, False):
                yield code.resolved(step), whole, 1, more
                yield code.resolved(step), f"2 * {whole}", 1.6, more


def right_index(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    needs_barrier = isinstance(hazard, Race) and hazard.reach < 2 and hazard.at.action != hazard.other.action
    late = 1.0 if needs_barrier else 0

    return _edits(scene, hazard, ((node, text, cost + late) for node, text, cost in _indices(scene, hazard)))


def _indices(scene: EditContext, hazard: Hazard) -> Iterator[Mutation]:
    code = scene.code
    for cell in (cell for function in code.functions for cell in code.cells(function) if cell.right):
        yield from _in_parameter(scene, cell) if scene.is_global(cell) else _in_own_array(scene, cell, hazard)
        for node in code.sources(cell.right):
            yield from _arithmetic(scene, node)
    for call in code.walk("call"):
        if is_warp_call(call) and "shfl_up" in call.op:
            yield call.left, call.left.text.replace("shfl_up", "shfl_down"), 1.2


def _positions(scene: EditContext, cell: Node) -> list[Node]:
    """The names, known at a cell, that say which thread this is: in the grid, the block or the warp."""
    code = scene.code
    setters = (each for each in cell.function.walk("assign", "declare") if each.end < cell.start)
    known = [each.left for each in setters if first(code.setters(cell, each.left.text)) is each]
    return [name for name in known if code.by_thread(name) and not any(map(code.cells, code.values(name)))]


def _in_own_array(scene: EditContext, cell: Node, hazard: Hazard) -> Iterator[Mutation]:
    code, index = scene.code, cell.right
    local = "shared" not in scene.array(cell).words
    counters = (
        [loop.left or first(loop.test.walk("name")) for loop in cell.upwards("loop")][:1] if local else []
    )
    for name in (n for n in index.walk("name") if code.by_block(n) or (local and code.by_thread(n))):
        yield from (
            (name, text, 0.8) for text in [*(each.text for each in counters), scene.words.thread(cell)]
        )
    if index.kind not in ("name", "number"):
        return
    if code.line(cell) in (hazard.at.line, hazard.other and hazard.other.line):
        others = (
            name for name in _positions(scene, cell) if not code.by_block(name) and not scene.carries(name)
        )
        yield from ((index, name.text, 1.5) for name in others)
    is_result = any(map(scene.is_global, code.cells(cell.statement))) or "atomic" in cell.statement.text
    if is_result and not is_stored(cell):
        yield index, "0", 1.4


def _in_parameter(scene: EditContext, cell: Node) -> Iterator[Mutation]:
    code, words, index = scene.code, scene.words, cell.right
    if is_stored(cell):
        if not scene.is_input(cell):
            yield index, words.named(words.block, cell), 1.3
            yield index, "0", 2.2
    elif code.by_thread(index) and not code.by_block(index):
        yield from [(index, name.text, 0.9) for name in _positions(scene, cell) if code.by_block(name)][:1]
        everyone = f"{words.cuda}grid(1)" if scene.python else "blockIdx.x * blockDim.x + threadIdx.x"
        for source in code.sources(index) if scene.symptoms.grid != (1,) else ():
            if (
                source.kind == "member"
                and source.text.endswith("threadIdx.x")
                and source.parent.kind != "binary"
            ):
                yield source, everyone, 1.2


def _arithmetic(scene: EditContext, node: Node) -> Iterator[Mutation]:
    if node.kind != "binary":
        return
    threads, sides = scene.words.threads, {role: name for name, role in scene.symptoms.roles.items()}
    for one, other in ((node.left, node.right), (node.right, node.left)):
        is_block = scene.code.resolved(one).text == scene.words.block
        if node.op == "*" and is_block and other.text not in scene.symptoms.roles:
            yield other, threads, 0.9 if "gridDim" in other.text else 1.5
            yield node, f"2 * {node.text}", 1.5
        if node.op == "*" and one.text == "2":
            yield node, operand(other), 1.9
        if node.op == "*" and one.text == sides.get("rows") and "columns" in sides:
            yield one, sides["columns"], 1
        if node.op == "+" and is_block and scene.code.by_thread(other):
            yield one, f"{one.text} * {threads}", 0.9
    if node.op in ("+", "-") and node.right.text == "1":
        yield node, node.left.text, 1.7
