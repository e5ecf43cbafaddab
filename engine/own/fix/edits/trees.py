"""For inputs that never reach the answer: a tree that loses a cell, an `=` for `+=`, or no final store."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ....compiler.syntax.changes import Change
from ....compiler.syntax.code import is_atomic, is_meeting, is_stored
from ....compiler.syntax.spelling import operand, swap
from ....compiler.syntax.tree import Node, first
from ....core.trace.hazards import DroppedInput, Hazard
from .edit import Edit
from .scene import EditContext

_STRIDES = {str(2**power) for power in range(10)}


def _is_half(node: Node) -> bool:
    return node.kind == "binary" and (node.op, node.right.text) in (("/", "2"), ("//", "2"), (">>", "1"))


def any_width(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    """A stride that starts at half the cells and halves loses one at each odd count."""
    code, words, layout = scene.code, scene.words, scene.layout
    for loop in code.walk("loop"):
        stride = first(loop.test.walk("name"))
        setters = code.setters(stride)
        start = first(s for s in reversed(setters) if _is_half(s.right) and s.end <= loop.body.start)
        if not start or not any(s in loop and s is not start for s in setters):
            continue
        width = start.right.left
        if not scene.threads & (scene.threads - 1) and "blockDim" in code.resolved(width).text:
            continue
        in_header = start in loop
        name = words.fresh("widest", "first_stride") if in_header else stride.text
        doubling = layout.under(
            f"while 2 * {name} < {width.text}"
            if scene.python
            else f"while (2 * {name} < {operand(width, '<')})",
            [words.say(f"{name} *= 2")],
        )
        if in_header:
            changes = [
                swap(start.right, name),
                *layout.before(loop, [words.let("int", name, "1"), *doubling]),
            ]
        else:
            changes = [swap(start.right, "1"), *layout.after(start.statement, doubling)]
        partners = [c for c in code.cells(loop.body) if stride.text in c.right.names() and not is_stored(c)]
        for partner in partners[:1]:
            test = f"{operand(partner.right, '<')} < {operand(width, '<')}"
            branch = first(reversed([b for b in partner.upwards("if") if b in loop.body]))
            if "".join(test.split()) not in loop.compact:
                changes += (
                    [layout.narrow(branch.test, test)] if branch else layout.guard(partner.statement, test)
                )
        advice = "Start the stride on @ at a power of two"
        if partners:
            advice += ", and test that the partner cell exists"
        why = f"so that no cell is left over when {width.text} does not halve evenly"
        yield Edit(advice, why, start.start, changes, 1.1, guess=True)


def missing_step(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    """Adds the step that is missing from an unrolled tree, whose statements differ only in the stride."""
    for block in scene.code.walk("block"):
        runs: dict[str, dict[int, Node]] = defaultdict(dict)
        for statement in block.items:
            strides = {int(n.text) for n in statement.walk("number") if n.text in _STRIDES}
            if len(strides) == 1 and scene.carries(first(statement.walk("assign")).left):
                stride = strides.pop()
                runs[re.sub(rf"\b{stride}\b", "@", statement.compact)][stride] = statement
        for steps in (steps for steps in runs.values() if len(steps) > 2):
            wanted = sorted({each for known in steps for each in (known // 2, known * 2)} - {0, *steps})
            for stride in wanted:
                beside = stride // 2 if stride // 2 in steps else stride * 2
                model = steps[beside]
                changes = [swap(n, str(stride)) for n in model.walk("number") if n.text == str(beside)]
                lines = scene.layout.lines(model, changes)[-model.text.count("\n") - 1 :]
                barrier = [each.text for each in model.following()[:1] if is_meeting(first(each.items))]
                if beside < stride:
                    changes = scene.layout.before(model, [*lines, *barrier])
                else:
                    changes = scene.layout.after(model, [*barrier, *lines])
                advice = f"Add the step for stride {stride} {'before' if beside < stride else 'after'} @"
                yield Edit(advice, "because the tree skips it", model.start, changes, 1.1, guess=True)


def accumulate(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    code = scene.code
    for store in code.walk("assign"):
        again = any(each.compact == store.left.compact for each in store.right.walk())
        in_loop = any(store.around("loop") for store in code.outwards(store))
        neighbour = any(cell.left.compact == store.left.left.compact for cell in code.cells(store.right))
        reused = in_loop or neighbour or "shfl" in store.right.op or len(code.setters(store.left)) > 2
        if store.op == "=" and not again and reused and scene.carries(store.right):
            for operator in scene.operators():
                text = scene.words.combine(operator, store.left.text, store.right.text)
                cost = 0.9 if code.line(store) == hazard.at.line else 1.4
                how = "+= instead of =" if operator == "add" else text
                why = f"so that each value is combined with {store.left.text} and does not overwrite it"
                yield Edit(f"Write {how} on @", why, store.start, [swap(store, text)], cost, guess=True)


def store_the_result(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    code, words = scene.code, scene.words
    output = scene.outputs[0] if scene.outputs else ""
    targets = [c for c in code.walk("index") if is_stored(c)]
    targets += [call.items[0] for call in code.walk("call") if is_atomic(call) and call.items]
    if not output or any(output in code.arrays(target) for target in targets):
        return
    why = f"because nothing else puts the result in {output}"
    for cell in (cell for cell in targets if scene.is_input(cell) and not code.by_thread(cell)):
        yield Edit(f"Store to {output} on @", why, cell.start, [swap(cell.left, output)], 0.9, guess=True)
    last = code.kernel.body.items[-1]
    held = [
        s.left.text for s in code.kernel.walk("assign") if s.left.kind == "name" and scene.carries(s.left)
    ]
    if isinstance(hazard, DroppedInput) and hazard.home:
        held.append(f"{hazard.home}[{hazard.home_cell}]")
    operator = scene.operators()[0]
    for value in list(dict.fromkeys(reversed(held)))[:2]:
        store, duty = f"{output}[{words.block}] = {value}", ""
        helper: list[Change] = []
        if scene.symptoms.result != "partials" and scene.symptoms.grid != (1,):
            store, helper = words.atomic(operator, (output, "0"), value, scene.symptoms.dtypes[output])
            duty = f"{output}[0] must hold {words.identity(operator, scene.dtype)[0]} before each launch."
        lines = scene.layout.when(scene.first_thread(last), [words.say(store)])
        changes = [*helper, *scene.layout.after(last, lines)]
        yield Edit(f"After @, let one thread do {store}", why, last.end - 1, changes, duty=duty, guess=True)


def loop_over_inputs(scene: EditContext, hazard: DroppedInput) -> Iterator[Edit]:
    """For a kernel that loads one input per thread, and has more inputs than threads."""
    words, operator = scene.words, scene.symptoms.operator
    loads = scene.loads(scene.code.kernel)
    if hazard.fate != "never-read" or not operator or len({cell.right.compact for cell in loads}) != 1:
        return
    cell = loads[0]
    store = cell.around("assign", "declare")
    if cell.around("loop") or store.op != "=" or not scene.count(cell):
        return
    value = store.right.left if store.right.kind == "choice" else store.right
    name = words.fresh("k", "at", "further")
    step = words.all_threads if scene.code.by_block(cell.right) else words.threads
    text = value.text.replace(f"[{cell.right.text}]", f"[{name}]")
    header = words.counting(name, f"{operand(cell.right, '<')} + {step}", scene.count(cell), step)
    lines = scene.layout.under(header, [words.say(words.combine(operator, store.left.text, text))])
    advice, why = (
        "After @, let each thread loop over further inputs",
        "because there are more inputs than threads",
    )
    yield Edit(advice, why, store.start, scene.layout.after(store.statement, lines), 2.5, guess=True)
