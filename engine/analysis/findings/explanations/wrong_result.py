"""The words for where a wrong answer came from, and for inputs that do not reach it exactly once."""

from ....core.trace.hazards import (
    AnswerNeverStored,
    EndsAtStart,
    LostTie,
    RepeatedInput,
    StrayConstant,
    WrongAnswerStored,
    WrongInputs,
    WrongOperation,
)
from ...cell_names import answer_cell_named, cell_named
from ...words import number
from .wording import Wording, Words


def stray_constant(hazard: StrayConstant, tell: Wording) -> Words:
    value = number(hazard.value)
    if hazard.latent:
        does = f"takes part as if it were an input. Where it beats all the inputs, the answer is {value}"
    elif tell.trace.op in ("max", "min"):
        does = "beats all the inputs, so it becomes the answer"
    else:
        does = "is added to the answer" + (f" {hazard.times:,} times" if hazard.times > 1 else "")
    return Words(
        "The wrong starting value",
        f"the constant {value} enters on this line and {does}.",
        f"Start from, and pad with, the value that changes nothing: {tell.identity}. That goes for the "
        "output's first value too.",
        has_moment=False,
    )


def ends_at_start(hazard: EndsAtStart, tell: Wording) -> Words:
    name, best, side, far = (
        ("max", "largest", "below", "lowest") if hazard.larger else ("min", "smallest", "above", "highest")
    )
    start = number(hazard.start)
    starts = (
        f"the cell that this line updates starts at {start}"
        if hazard.in_cell
        else f"the {name} on this line starts at {start}"
    )
    return Words(
        "The wrong starting value",
        f"{starts}, and all the values are {side} that. So the {name} stays {start}, although the {best} "
        f"value is {number(hazard.best)}.",
        f"Start from {'-' if hazard.larger else '+'}infinity (for integers, the {far} one), or from one of "
        "the values.",
        has_moment=False,
    )


def wrong_inputs(hazard: WrongInputs, tell: Wording) -> Words:
    source, who = tell.cell(hazard), tell.who(hazard.at)
    output = "the answer" if hazard.output < 0 else answer_cell_named(tell.trace, hazard.output)
    assigns = "In a loop, = in place of += keeps only the last value."
    if hazard.fault == "extra":
        what = (
            f"here {who} reads {source}, and that goes into {output}. The right value does not depend on it."
        )
        return Words(
            "A wrong input is used", what, "Check the index and the loop's bounds.", has_moment=False
        )
    if hazard.fault not in ("missing", "shuffled"):
        total = "sum" if hazard.fault == "add" else hazard.fault
        what = (
            f"the {total} that takes its terms from this line leaves out {hazard.count:,} of the values of "
            f"{hazard.array} that {output} depends on, starting with {source}."
        )
        return Words(
            f"A {total} leaves out inputs", what, f"Check the loop's bounds. {assigns}", has_moment=False
        )
    what = f"the right value of {output} depends on {source}, but that never gets there."
    if hazard.fault == "shuffled":
        what += f" It takes part in the shuffle on this line, in which {who} receives another value."
    elif hazard.home:
        what += (
            f" It gets as far as {cell_named(tell.trace, hazard.home, hazard.home_cell)}, and here {who} "
            "reads another cell of "
            f"{hazard.home}."
        )
    else:
        what += f" Here {who} reads another cell of {hazard.array}."
    if _is_misplaced(tell):
        advice = "Check the order of the indices, here and where the value is stored."
        return Words("Values end up in the wrong places", what, advice, has_moment=False)
    return Words(
        "An input is missing",
        what,
        f"Check the {'offsets' if hazard.fault == 'shuffled' else 'index'} and the loop's bounds. {assigns}",
        has_moment=False,
    )


def _is_misplaced(tell: Wording) -> bool:
    """Whether the answer has all the right values, but in another order."""
    got, wanted = tell.trace.result, tell.trace.reference.expected
    return isinstance(got, tuple) and isinstance(wanted, tuple) and sorted(got) == sorted(wanted)


def wrong_operation(hazard: WrongOperation, tell: Wording) -> Words:
    return Words(
        "The wrong operation",
        f"this line {hazard.does}. If it {hazard.instead}, the whole answer would be right on this data.",
        "Check the operation on this line.",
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
    at, other = hazard.at, hazard.other
    how = f"here {tell.who(at)} adds two values that both contain it"
    if other:
        how = f"{tell.who(other)} uses it on line {other.line}, and {tell.who(at, other)} again here"
    return Words(
        "Inputs are counted twice",
        f"{hazard.count:,} of the inputs {'is' if hazard.count == 1 else 'are'} counted more than once. "
        f"{tell.cell(hazard)} arrives {hazard.times} times: {how}.",
        "Check the indices and the loop bounds, so that each value is taken by one thread, once.",
    )
