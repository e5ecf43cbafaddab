"""Estimates in words, for the terminal and the pages alike."""

from ..timings.tables import figure_text
from .estimate import Estimate

CARD = "H100"
KNOWN_ERROR = (
    "When the estimate was first tried on 20 new kernels, it was within 1.5 times of the measured time for "
    "17 of them, and at worst 2.7 times off."
)
"""tests/cases/timed has those kernels, with both times."""
CHART = (
    "Each bar is the time that the kernel would take if nothing else held it up. The longest is the limit, "
    "and the one under it comes next."
)
_CLEAR_GAIN = 1.04


def time_text(microseconds: float) -> str:
    """Such as "45.6 µs" or "29.5 ms"."""
    size, unit = (1e6, "s") if microseconds >= 1e6 else (1e3, "ms") if microseconds >= 1e4 else (1, "µs")
    value = microseconds / size
    return f"{value:,.0f} {unit}" if value >= 100 else f"{figure_text(value)} {unit}"


def ratio_text(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.1f}"


def limit_text(estimate: Estimate) -> str:
    """Such as "Atomics, on line 3"."""
    limit = estimate.limit
    return f"{limit.title}, on line {limit.line}" if limit.line else limit.title


def why_faster(before: Estimate, after: Estimate) -> str:
    """What a change to a kernel does to its limits."""
    if before.microseconds < _CLEAR_GAIN * after.microseconds:
        if before.limit.limit != after.limit.limit:
            return "The estimates show no clear gain."
        return f"The estimates show no clear gain: the limit of both is {before.limit.title.lower()}."
    saved = {each: each.microseconds - after.bound(each.limit).microseconds for each in before.bounds}
    lowered = max(saved, key=saved.__getitem__)
    old, new = time_text(lowered.microseconds), after.bound(lowered.limit).microseconds
    change = f"falls from {old} to {time_text(new)}" if new else f"was {old}, and is gone"
    still = "still" if after.limit.limit == before.limit.limit else "now"
    return f"The time for {lowered.title.lower()} {change}. The limit is {still} {after.limit.title.lower()}."
