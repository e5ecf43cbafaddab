"""The words for where a wrong answer came from, and for inputs that do not reach it exactly once."""

from ...trace.hazards import AnswerNeverStored, DroppedInput, RepeatedInput, StrayConstant, WrongAnswerStored
from ..words import number
from .telling import Teller, Words


def stray_constant(hazard: StrayConstant, tell: Teller) -> Words:
    return Words(
        "The wrong starting value",
        f"the constant {number(hazard.value)}, which is not an input, enters on this line and reaches the "
        "answer.",
        f"Start from, and pad with, the value that changes nothing: {tell.identity}. That goes for the "
        "output's first value too.",
        has_moment=False,
    )


def answer_never_stored(hazard: AnswerNeverStored, tell: Teller) -> Words:
    return Words(
        "The answer is never written",
        "no thread writes the cell that should hold the answer.",
        "Check the condition on the final store, and where the result is expected.",
        has_moment=False,
    )


def wrong_answer_stored(hazard: WrongAnswerStored, tell: Teller) -> Words:
    advice = "Check that the kernel computes the operation that was asked for."
    return Words("The answer is wrong", f"{tell.who(hazard.at)} writes it here.", advice, has_moment=False)


def repeated_input(hazard: RepeatedInput, tell: Teller) -> Words:
    at, other = hazard.at, hazard.other or hazard.at
    return Words(
        "Inputs are counted twice",
        f"{hazard.count:,} of the inputs {'is' if hazard.count == 1 else 'are'} counted more than once. "
        f"{hazard.array}[{hazard.cell}] arrives {hazard.times} times: {tell.who(other)} uses it on line "
        f"{other.line}, and {tell.who(at, other)} again here.",
        "Check the indices and the loop bounds, so that each value is taken by one thread, once.",
    )


def dropped_input(hazard: DroppedInput, tell: Teller) -> Words:
    at, other, source = hazard.at, hazard.other or hazard.at, f"{hazard.array}[{hazard.cell}]"
    inputs = f"{hazard.count:,} of the inputs"
    causes = {other.kind for other in tell.trace.hazards} - {"wrong-result"}
    if causes:  # which say why
        return Words(
            "Inputs are dropped", f"{inputs} never reach the answer, starting with {source}.", "", False
        )
    cell = f"{hazard.home}[{hazard.home_cell}]"
    fate, advice = {
        "never-read": (
            "no thread ever reads it",
            "Launch enough threads for n, or loop over the array, and check the bounds test.",
        ),
        "overwritten": (
            f"it gets as far as {cell}, which {tell.who(at)} overwrites here",
            "Combine with what the cell holds, or give each writer a cell of its own.",
        ),
        "left-in-cell": (
            f"it gets as far as {cell}, written on line {other.line}, and nothing reads that cell again",
            "Make the tree cover every cell that holds a partial result: check its first stride, "
            "its last, and an odd number of cells.",
        ),
    }.get(
        hazard.fate,
        (
            f"it gets as far as a register of {tell.who(at)}, and no further",
            "Check that this thread's partial result is stored or passed on.",
        ),
    )
    return Words(
        "Inputs are dropped",
        f"{inputs} never {'reaches' if hazard.count == 1 else 'reach'} the answer. The first is "
        f"{source}: {fate}.",
        advice,
        has_moment=hazard.fate != "never-read",
    )
