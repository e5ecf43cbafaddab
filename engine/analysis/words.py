"""Numbers, threads and cells as they read in a sentence."""

from collections.abc import Sequence

import numpy as np

from ..core.problems.reference import Result

_EXTREMES = {
    end: name
    for limits in (np.finfo("float32"), np.finfo("float64"), np.iinfo("int32"), np.iinfo("int64"))
    for end, name in ((np.array(limits.min).item(), "lowest"), (np.array(limits.max).item(), "highest"))
}


def number(value: Result) -> str:
    if value is None:
        return "garbage"
    if isinstance(value, tuple):
        return f"[{', '.join(map(number, value[:4]))}{', ...' if len(value) > 4 else ''}]"
    if isinstance(value, int) or (abs(value) < 1e15 and value == int(value)):
        return f"{int(value):,}"
    return f"{value:,.7g}".replace("nan", "NaN")


def threads_named(active: np.ndarray, total: int) -> str:
    if len(active) == 1:
        return f"thread {active[0]}"
    if len(active) == total:
        return f"each of the {total:,} threads"
    gaps = list(set(np.diff(active).tolist()))
    if len(active) == 2:
        return f"threads {active[0]} and {active[1]}"
    if len(gaps) == 1:
        middle = " to " if gaps[0] == 1 else f", {active[1]}, " + ("... " if len(active) > 3 else "")
        return f"threads {active[0]}{middle}{active[-1]}"
    return f"{len(active):,} of the {total:,} threads"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def extreme_name(value: Result) -> str:
    """The word for an end of a type's finite range, with which kernels pad; nothing for other values."""
    return _EXTREMES.get(value, "") if isinstance(value, int | float) else ""
