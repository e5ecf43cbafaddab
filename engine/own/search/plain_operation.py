"""Whether a kernel plainly does nothing to its input but add it up, or compare it."""

from collections.abc import Sequence

from .usage import Usage

COMPARES = "compares"
"""A max or a min: comparisons and branches do not say which."""


def plain_operation(use: Usage, inputs: Sequence[str]) -> str | None:
    """A problem's name, or `COMPARES`."""
    done = {name for name, arrays in use.operations.items() if arrays & set(inputs)}
    reaches_output = not use.written or any(use.holds[name] & set(inputs) for name in use.written)
    if "other" in done or len(inputs) > 2 or not reaches_output:
        return None
    if "product" in done or len(inputs) == 2:
        paired = len(inputs) == 2 and use.operations["product"] >= set(inputs)
        return "dot" if paired and done <= {"product", "add"} else None
    if "add" in done:  # a compare-and-swap loop compares too
        return "sum" if done == {"add"} or (done - {"test"} == {"add", "compare"} and use.atomic) else None
    if {"max", "min"} <= done:
        return None
    return next((op for op in ("max", "min") if op in done), COMPARES if "compare" in done else None)
