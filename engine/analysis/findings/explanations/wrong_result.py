"""The words for where a wrong answer came from, and for inputs that do not reach it exactly once."""

from ....core.trace.hazards import AnswerNeverStored, LostTie, RepeatedInput, StrayConstant, WrongAnswerStored
from ...words import number
from .wording import Wording, Words


def stray_constant(hazard: StrayConstant, tell: Wording) -> Words:
    return Words(
        "The wrong starting value",
        f"the constant {number(hazard.value)}, which is not an input, enters on this line and reaches the "
        "answer.",
        f"Start from, and pad with, the value that changes nothing: {tell.identity}. That goes for the "
        "output's first value too.",
        has_moment=False,
    )


def lost_tie(hazard: LostTie, tell: Wording) -> Words:
    array, value = hazard.array, number(hazard.value)
    what = (
        f"of equal values the first should win, and {array}[{hazard.cell}] and {array}[{hazard.chosen}] are "
        f"both {value}."
    )
    if hazard.compared:
        what += f" On this line, {tell.who(hazard.at)} compares {value} with {value}."
    advice = (
        "Where two values are equal, keep the one with the smaller index. A lower thread need not hold the "
        "earlier value."
    )
    return Words("A tie goes to the wrong index", what, advice, has_moment=hazard.compared)


def answer_never_stored(hazard: AnswerNeverStored, tell: Wording) -> Words:
    return Words(
        "The answer is never written",
        "no thread writes the cell that should hold the answer.",
        "Check the condition on the final store, and where the result is expected.",
        has_moment=False,
    )


def wrong_answer_stored(hazard: WrongAnswerStored, tell: Wording) -> Words:
    advice = "Check that the kernel computes the operation that was asked for."
    return Words("The answer is wrong", f"{tell.who(hazard.at)} writes it here.", advice, has_moment=False)


def repeated_input(hazard: RepeatedInput, tell: Wording) -> Words:
    at, other = hazard.at, hazard.other or hazard.at
    return Words(
        "Inputs are counted twice",
        f"{hazard.count:,} of the inputs {'is' if hazard.count == 1 else 'are'} counted more than once. "
        f"{hazard.array}[{hazard.cell}] arrives {hazard.times} times: {tell.who(other)} uses it on line "
        f"{other.line}, and {tell.who(at, other)} again here.",
        "Check the indices and the loop bounds, so that each value is taken by one thread, once.",
    )
