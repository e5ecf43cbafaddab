"""The words for a value that loses its range, its fraction or its digits."""

from ....core.text import counted
from ....core.trace.hazards import (
    Absorbed,
    Cancellation,
    DoesNotFit,
    FloatOverflow,
    FunctionOverflow,
    Narrowing,
    Wraparound,
)
from ...words import number
from .wording import Wording, Words

_WIDEN = "Use a wider type for the running total, the shared array and the output, or scale the data down."


def _exact(value: int | float) -> str:
    """With enough digits to tell a float32 from the float64 that it was rounded from."""
    return number(value) if isinstance(value, int) else f"{value:,.10g}"


def narrowing(hazard: Narrowing, tell: Wording) -> Words:
    before, after, bits = hazard.before, hazard.after, hazard.bits
    target = f"a {bits}-bit {'float' if hazard.loses == 'digits' else 'integer'}"
    advice = (
        f"Use the data's own type, {tell.trace.dtype}, for the shared array and for every variable that "
        "holds a partial result."
    )
    if hazard.latent:
        what = (
            f"{tell.who(hazard.at)} turns {number(before)} into {target}. That does not change these "
            f"values, but other {tell.trace.dtype} data would lose its fractions."
        )
        return Words("Fractions would be lost", what, advice)
    what = f"{tell.who(hazard.at)} turns {_exact(before)} into {target}, which makes it {_exact(after)}."
    return Words(f"A value loses {'' if hazard.loses == 'digits' else 'its '}{hazard.loses}", what, advice)


def absorbed(hazard: Absorbed, tell: Wording) -> Words:
    small = hazard.right if hazard.result == hazard.left else hazard.left
    what = (
        f"{tell.who(hazard.at)} adds {number(small)} to {number(hazard.result)}, and a {hazard.bits}-bit "
        f"float rounds that back to {number(hazard.result)}. This line loses "
        f"{counted(hazard.count, 'value')} in that way."
    )
    instead = "add in a tree" if tell.may_be_a_tree else "add up small groups of values first"
    return Words("Precision was lost", what, f"Keep the running total in a wider type, or {instead}.")


def cancellation(hazard: Cancellation, tell: Wording) -> Words:
    form = ",.17g" if hazard.bits == 64 else ",.12g"
    what = (
        f"{tell.who(hazard.at)} subtracts {hazard.right:{form}} from {hazard.left:{form}}, which leaves "
        f"{number(hazard.result)}. Their leading digits cancel, and their rounding to {hazard.bits} bits is "
        "enough to explain the error."
    )
    advice = "Subtract the mean from each value before squaring it, or use Welford's method."
    return Words("Two large numbers cancel", what, advice)


def float_overflow(hazard: FloatOverflow, tell: Wording) -> Words:
    what = (
        f"{tell.who(hazard.at)} combines {number(hazard.left)} and {number(hazard.right)}. The result is "
        "too large for its type, so it becomes infinity."
    )
    return Words("The total overflows to infinity", what, _WIDEN)


def function_overflow(hazard: FunctionOverflow, tell: Wording) -> Words:
    what = (
        f"{tell.who(hazard.at)} takes {hazard.function} of {number(hazard.argument)}. The result is more "
        f"than a {hazard.bits}-bit float can hold, so it becomes infinity."
    )
    advice = "Scale the data down."
    if tell.trace.op == "softmax":
        advice = "Find the row's maximum first, and subtract it from each value. The softmax stays the same."
    return Words(f"{hazard.function} overflows to infinity", what, advice)


def does_not_fit(hazard: DoesNotFit, tell: Wording) -> Words:
    what = (
        f"{tell.who(hazard.at)} puts {number(hazard.before)} into {hazard.bits} bits. It does not fit, "
        f"and becomes {number(hazard.after)}."
    )
    return Words("The total does not fit its type", what, _WIDEN)


def wraparound(hazard: Wraparound, tell: Wording) -> Words:
    a, b = hazard.left, hazard.right
    sign, exact = {"add": ("+", a + b), "sub": ("-", a - b), "mul": ("x", a * b)}[hazard.operation]
    what = (
        f"{tell.who(hazard.at)} computes {number(a)} {sign} {number(b)} = {number(exact)}, which "
        f"{hazard.bits} bits cannot hold, so it wraps around to {number(hazard.result)}."
    )
    return Words("The total does not fit its type", what, _WIDEN)
