"""For a wrong answer whose threads did nothing wrong: the usual faults of a problem's own arithmetic."""

from collections.abc import Iterator

from ....compiler.syntax.spelling import operand, swap
from ....compiler.syntax.tree import first
from ....core.trace.hazards import Hazard
from .edit import Edit
from .scene import EditContext


def break_ties(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    """An argmax moves a value and its index together. Of equal values, the lower index is to win."""
    if scene.symptoms.op not in ("argmax", "argmin"):
        return
    words = scene.words
    for branch in scene.code.walk("if"):
        moves = [store for statement in branch.body.items for store in statement.items if store.op == "="]
        index = first(store for store in moves if not scene.carries(store.right))
        for test in branch.test.terms("&&"):
            if index and test.op in ("<", ">", "<=", ">=") and scene.carries(test.left):
                a, b = test.left.text, test.right.text
                tie = f"{a} == {b}{words.both}{operand(index.right, '<')} < {index.left.text}"
                text = f"{a} {test.op[0]} {b}{words.either}({tie})"
                changes = [swap(test, text if test is branch.test else f"({text})")]
                cost = 1.2 if scene.loads(branch) and test.op in ("<", ">") else 0.8
                why = "so that the first of equal values wins, whichever thread holds it"
                yield Edit("On @, let the lower index win a tie", why, test.start, changes, cost, guess=True)


def shift_the_data(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    """A variance is the same after a shift, and its squares no longer cancel."""
    loads = [cell for function in scene.code.functions for cell in scene.loads(function) if cell.right]
    if scene.symptoms.op == "variance" and loads:
        changes = [swap(cell, f"({cell.text} - {cell.left.text}[0])") for cell in loads]
        why = "which does not change the variance, but avoids subtracting two large, nearly equal numbers"
        yield Edit(
            "Starting on @, subtract the first input from every input",
            why,
            loads[0].start,
            changes,
            guess=True,
        )


def rescale(scene: EditContext, hazard: Hazard) -> Iterator[Edit]:
    """For a softmax whose threads each sum `exp(x - own maximum)`, and add those sums unscaled."""
    code = scene.code
    powers = [c for c in code.walk("call") if c.op.strip("_f") == "exp" and first(c.items).op == "-"]
    if scene.symptoms.op != "softmax" or len(powers) < 2:
        return
    total, final = powers[0].around("assign").left, powers[-1].items[0].right
    own = powers[0].items[0].left if not scene.loads(powers[0]) else powers[0].items[0].right
    final_at = max((setter.end for setter in code.setters(final)), default=0)
    later = (n for n in total.function.walk("name") if n.text == total.text and n.start > final_at)
    use = first(later)
    if use and own.text != final.text:
        factor = f"{powers[0].left.text}({own.text} - {final.text})"
        at = first(reversed([s for s in use.upwards("simple", "loop", "if") if s.start > final_at]))
        changes = scene.layout.before(at, [scene.words.say(f"{total.text} *= {factor}")]) if at else []
        why = "so that every thread's sum is relative to the same maximum before they are added"
        yield Edit(f"Multiply {total.text} by {factor} before @", why, at.start, changes, guess=True)
