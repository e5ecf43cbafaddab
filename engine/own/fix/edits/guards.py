"""For an access outside its array, or one that too many threads make: a test in front of it."""

from collections.abc import Iterator

from ....compiler.syntax.changes import Change
from ....compiler.syntax.code import is_atomic, is_meeting, is_stored
from ....compiler.syntax.spelling import operand
from ....compiler.syntax.tree import Node, first
from ....core.trace.hazards import Hazard, OutOfBounds, Race, UnwrittenRead
from .edit import Edit
from .scene import EditContext


def padded(scene: EditContext, cell: Node, test: str, identity: str) -> Change:
    """Uses the identity in place of a load where the test fails. A product or call is replaced whole."""
    value = cell
    while _is_one_term(scene, value.parent, cell):
        value = value.parent
    if value.parent.kind == "choice" and value.parent.left is value:
        return scene.layout.narrow(value.parent.test, test)
    return scene.words.only_if(value, test, identity)


def _is_one_term(scene: EditContext, node: Node, cell: Node) -> bool:
    """Whether one thread computes the node by itself, from this input and no other."""
    arithmetic = node.kind in ("cast", "unary", "member") or node.op in ("*", "/", "-", "**")
    function = node.kind == "call" and len(node.items) == 1 and not scene.code.runs(node, is_meeting)
    alone = all(other.right.compact == cell.right.compact for other in scene.loads(node))
    return (arithmetic or function) and alone and node.parent.kind != "simple"


def _is_update(statement: Node) -> bool:
    """Whether skipping it leaves a sound value: `a += b`, `a = max(a, b)` or an atomic."""
    step = first(statement.items)
    again = any(each.compact == step.left.compact for each in step.right.walk())
    return is_atomic(step) or (step.kind == "assign" and (step.op != "=" or again))


def _guarded(scene: EditContext, cell: Node, test: str) -> Iterator[list[Change]]:
    statement = cell.statement
    if cell in statement.test:
        mine = next(term for term in statement.test.terms("&&") if cell in term)
        yield [Change(mine.start, mine.start, f"{test}{scene.words.both}")]
        return
    others = [other for other in scene.loads(statement) if other.right.compact != cell.right.compact]
    if is_stored(cell) or (_is_update(statement) and not others):
        yield scene.layout.guard(statement, test)
    else:
        for identity, imports in scene.identities(cell):
            yield [padded(scene, cell, test, identity), *imports]


def _length(scene: EditContext, cell: Node, cells: int) -> str:
    """The length of a shared or local array, by the code's own name for it if there is one."""
    declared, words = scene.array(cell), scene.words
    if declared.items and "extern" not in declared.words:
        return operand(declared.items[-1], "<")
    each = max(cells // scene.threads, 1)
    written = words.threads if each == 1 else f"{each} * {words.threads}"
    spellings = ["".join(written.split()), f"{words.threads}*{each}"]
    return next((name for text in spellings if (name := words.named(text, cell)) != text), written)


def _partner_tests(scene: EditContext, cell: Node) -> list[str]:
    """The test that a cell has a partner: `t < stride` for `s[t + stride]`."""
    terms = cell.right.terms("+")
    own = [term for term in terms if scene.code.by_thread(term)]
    rest = [term for term in terms if term not in own]
    halved = any(
        s.op in ("/=", "//=", ">>=") or s.right.op in ("/", "//", ">>")
        for r in rest
        for s in scene.code.setters(r)
    )
    return [f"{own[0].text} < {rest[0].text}"] if len(own) == len(rest) == 1 and halved else []


def _is_guarded(cell: Node, test: str) -> bool:
    tests = (term.compact for each in cell.upwards("if", "loop", "choice") for term in each.test.terms("&&"))
    return "".join(test.split()) in tests


def guard_access(scene: EditContext, hazard: OutOfBounds) -> Iterator[Edit]:
    cells = [cell for cell in scene.cells(hazard.at, hazard.array) if cell.right]
    cells = cells or [c for s in scene.statements(hazard.at) for c in scene.code.cells(s) if c.right]
    why = f"so that no thread goes outside {hazard.array}"
    loads = [cell for cell in cells if scene.is_input(cell) and not is_stored(cell) and scene.inside(cell)]
    loads = [cell for cell in loads if not _is_guarded(cell, scene.inside(cell))]
    if len({cell.right.compact for cell in loads}) > 1:
        for identity, imports in scene.identities(loads[0]):
            changes = [padded(scene, cell, scene.inside(cell), identity) for cell in loads]
            yield Edit("Guard each load on @", why, loads[0].start, [*changes, *imports], 1.1)
    # The longer index is the likelier to be outside: too high in `s[t + k]`, too low in `s[t - k]`.
    cells.sort(key=lambda cell: ((cell.right.op == "-") != (hazard.cell < 0), -len(cell.right.text)))
    for rank, cell in enumerate(cells):
        # To skip a store of an input loses that input, which only the answer shows.
        loses = is_stored(cell) and bool(scene.loads(cell.statement)) and not scene.is_global(cell)
        for test in _bounds_tests(scene, cell, hazard):
            for changes in _guarded(scene, cell, test) if test and not _is_guarded(cell, test) else ():
                advice = f"Guard {cell.text} on @ with {test}"
                yield Edit(advice, why, cell.start, changes, 1 + loses + rank / 10, guess=loses)


def _bounds_tests(scene: EditContext, cell: Node, hazard: OutOfBounds) -> list[str]:
    index = cell.right
    above = [f"{index.left.text} >= {operand(index.right, '<')}"] if index.op == "-" else []
    if hazard.cell < 0:
        return above or [f"{operand(index, '<')} >= 0"]
    if scene.is_global(cell):
        return [scene.inside(cell), *_partner_tests(scene, cell), *above]
    if index.op == "tuple":
        return []
    length = _length(scene, cell, hazard.array_bytes // hazard.cell_bytes)
    return [*_partner_tests(scene, cell), f"{operand(index, '<')} < {length}", *above]


def guard_read(scene: EditContext, hazard: UnwrittenRead) -> Iterator[Edit]:
    """For an array of which only some cells are meant to be written: one per warp, or one per thread."""
    words = scene.words
    warps = f"({words.threads} + 31) {words.over} 32"
    why = f"so that only the cells of {hazard.array} that were written are read"
    for cell in (cell for cell in scene.cells(hazard.at, hazard.array) if cell.right and not is_stored(cell)):
        index = operand(cell.right, "<")
        by_warp = hazard.cell <= scene.threads // 32 + 1 < scene.threads
        tests = [f"{index} < {warps}"] if by_warp else []
        tests += _partner_tests(scene, cell)
        if hazard.cell >= scene.threads:
            tests.append(f"{index} < {words.threads}")
        for test in (test for test in tests if not _is_guarded(cell, test)):
            for changes in _guarded(scene, cell, test):
                yield Edit(f"Guard {cell.text} on @ with {test}", why, cell.start, changes, 1.3)


def one_thread_stores(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    """Lets one thread store or add a result that every thread stores or adds."""
    code, words = scene.code, scene.words
    if isinstance(hazard, Race):
        writers = [side for side in (hazard.at, hazard.other) if side.action == "write"]
        if len(writers) < 2:
            return
        stores = [
            c for c in scene.cells(writers[0], hazard.array) if not code.by_thread(c) or scene.threads > 32
        ]
        found = [
            (cell.statement, 2.0 if cell.parent.op != "=" or code.by_thread(cell) else 1.0) for cell in stores
        ]
    else:
        atomics = [call for call in code.walk("call") if is_atomic(call) and not scene.loads(call)]
        found = [(call.statement, 1.0) for call in atomics if call.parent.kind == "simple"]
    for statement, cost in found:
        first_thread = scene.first_thread(statement)
        tests = {
            "the block's first thread": first_thread,
            "each warp's first lane": f"{words.thread(statement)} % 32 == 0",
        }
        if hazard.reach == 2:
            first_block = f"{words.block} == 0"
            tests["one thread of the grid"] = words.both.join(
                [first_block] if code.uneven(statement) else [first_block, first_thread]
            )
        for rank, (who, test) in enumerate(tests.items()):
            if not _is_guarded(statement, test):
                same = isinstance(hazard, Race) and hazard.same_value
                changes = scene.layout.guard(statement, test)
                advice, why = f"Guard @ with {test}", f"so that only {who} does it"
                yield Edit(advice, why, statement.start, changes, cost + rank / 2, guess=not same)
