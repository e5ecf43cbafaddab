"""The words for inputs that never reach the answer."""

from ....core.problems import problems
from ....core.text import counted
from ....core.trace.hazards import DroppedInput
from ...cell_names import cell_named
from .wording import Wording, Words

_ASSIGNS = "If this line is in a loop, it may assign with = where it should combine, as += does"


def dropped_input(hazard: DroppedInput, tell: Wording) -> Words:
    at, other, source = (
        hazard.at,
        hazard.other or hazard.at,
        cell_named(tell.trace, hazard.array, hazard.cell),
    )
    reach = "never reaches" if hazard.count == 1 else "never reach"
    lost = f"{hazard.count:,} of the inputs {reach} {'the answer' if _is_plain(tell) else 'the total'}"
    if hazard.fate == "beyond-grid":
        blocks = counted(tell.trace.passes[at.launch].blocks, "block")
        return Words(
            "The grid is too small",
            f"no thread reads {counted(hazard.count, 'value')} of {hazard.array}, starting with {source}. "
            f"The launch has {blocks}, and with more blocks the kernel would read on.",
            "Round the number of blocks up, as in (n + threads - 1) / threads, or loop over the array.",
            has_moment=False,
        )
    if {other.kind for other in tell.trace.hazards} - {"wrong-result", "overflow"}:  # which say why
        return Words("Inputs are dropped", f"{lost}, such as {source}.", "", has_moment=False)
    cell = tell.cell(hazard)
    fate, advice = {
        "never-read": (
            "no thread ever reads it",
            "Check the bounds test and the end of the loop. If the grid is too small, loop over the array, "
            "or launch more blocks.",
        ),
        "skipped": (
            "no thread ever reads it, although later ones are read",
            f"{_ASSIGNS}: the compiler removes a read whose value is overwritten. If not, check the index, "
            "and that a loop covers all the values.",
        ),
        "overwritten": (
            f"it gets as far as {cell}, which {tell.who(at)} overwrites here",
            "Combine with what the cell holds, or give each writer a cell of its own.",
        ),
        "left-in-cell": (
            f"it gets as far as {cell}, written on line {other.line}, and nothing reads that cell again",
            "The tree may miss a cell that holds a partial result, or its result may never be stored. Check "
            "its first stride, its last, an odd number of cells, and the final store."
            if tell.may_be_a_tree
            else "Check the indices and bounds of the code that should read this cell.",
        ),
        "left-in-register": (
            f"it gets as far as a register of {tell.who(at)}, and no further",
            f"Check that this thread's partial result is stored or passed on. {_ASSIGNS}.",
        ),
        "stored": (
            f"it gets as far as a cell of {hazard.home}, which {tell.who(at)} writes here, and no further",
            "Check that this cell is read before anything overwrites it.",
        ),
        "lost-to-nan": (
            f"{tell.who(at)} compares it with a NaN, and keeps the NaN, since no comparison with one is true",
            f"Start from {tell.identity}, not from an input; or use a max or min function, which skips NaN.",
        ),
    }[hazard.fate]
    problem = problems().get(tell.trace.op or "")
    if problem and problem.answer == "bins" and hazard.fate == "left-in-cell":
        advice = "Check that every bin is added to the result, also where there are more bins than threads."
    unread = hazard.fate in ("never-read", "skipped")
    return Words("Inputs are dropped", f"{lost}. Take {source}: {fate}.", advice, has_moment=not unread)


def _is_plain(tell: Wording) -> bool:
    """Whether the answer is itself one total.

    In a softmax, an input can miss the sum and still reach the answer.
    """
    problem = problems().get(tell.trace.op or "")
    return bool(problem and (problem.operator or problem.gives_index or problem.answer == "bins"))
