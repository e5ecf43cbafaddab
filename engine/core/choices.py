"""Checks on what a user chose. Each refusal names the values that are allowed."""

from numbers import Integral
from typing import Any

from .errors import InputError


def either(choices: tuple[Any, ...]) -> str:
    *others, last = map(str, choices)
    return f"{', '.join(others)} or {last}" if others else last


def whole(value: Any, what: str, low: int, high: int, remark: str = "") -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high:
        return int(value)
    allowed = f"a whole number from {low:,} to {high:,}" if low < high else str(low)
    raise InputError(f"{what} must be {allowed}{remark}, not {quoted(value)}.")


def quoted(value: Any) -> str:
    if isinstance(value, Integral) and not isinstance(value, bool):
        return f"{int(value):,}" if abs(int(value)) < 10**30 else "a number that long"
    return repr(value)[:40]
