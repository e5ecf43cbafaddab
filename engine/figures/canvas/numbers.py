"""Numbers as text: exactly, or in as few characters as a cell has room for."""

import math
from functools import lru_cache

import numpy as np

from ...core.problems.reference import Number, Result
from .drawing import text_width

UNKNOWN = "?"


def exact(number: Number | None, dtype: str = "float64") -> str:
    """The shortest text that tells this value from every other of its type."""
    if number is None:
        return UNKNOWN
    if isinstance(number, int):
        return str(number)
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "∞" if number > 0 else "-∞"
    if number.is_integer() and abs(number) < 1e15:
        return str(int(number))
    if dtype == "float32" and abs(number) < 3.4e38 and float(np.float32(number)) == number:
        return _tidy(str(np.float32(number)))
    return _tidy(repr(number))


def result_text(result: Result, dtype: str = "float64", most: int = 4) -> str:
    """An answer for a headline: thousands are grouped, and a vector is cut after `most` values."""
    if result is None:
        return "no answer"
    if isinstance(result, tuple):
        rest = [f"… {len(result):,} values"] if len(result) > most else []
        return f"[{', '.join([*(rounded(v, 6) for v in result[:most]), *rest])}]"
    text = exact(result, dtype)
    return f"{int(text):,}" if text.lstrip("-").isdigit() and abs(result) >= 10_000 else text


def side_by_side(result: Result, expected: Result, dtype: str) -> tuple[str, str]:
    """An answer and its reference with the same decimals: enough to show where they part."""
    if isinstance(result, float) and isinstance(expected, float) and 0 < abs(result - expected) < math.inf:
        decimals = max(1 - math.floor(math.log10(abs(result - expected))), 3)
        largest = max(abs(result), abs(expected))
        if 1e-3 < largest < 10 ** (16 - decimals) and not (result.is_integer() and expected.is_integer()):
            form = f"{',' if largest >= 10_000 else ''}.{decimals}f"
            return format(result, form), format(expected, form)
    return result_text(result, dtype), result_text(expected, dtype)


def rounded(number: Number | None, digits: int) -> str:
    """Whole numbers in full, and fractions to `digits` significant digits."""
    if number is None or isinstance(number, int) or not math.isfinite(number) or number.is_integer():
        text = exact(number)
        return text if "e" not in text else _tidy(f"{number:.{digits}g}")
    return _tidy(f"{number:.{max(digits, len(str(int(abs(number)))) if abs(number) < 1e7 else 0)}g}")


@lru_cache(maxsize=1 << 14, typed=True)
def spellings(number: Number | None) -> tuple[tuple[str, float], ...]:
    """Ways to write a number, from the best to the shortest, each with its width at font size 1.

    None has fewer than two significant digits: a blank cell misleads less than that would.
    """
    texts = [rounded(number, 4)]
    if number is not None and math.isfinite(number):
        if isinstance(number, float):
            texts += [rounded(number, 3), rounded(number, 2)]
        if texts[-1].lstrip("-").startswith("0."):
            texts.append(texts[-1].replace("0.", ".", 1))
        if abs(number) >= 10_000:
            texts += [_tidy(f"{number:.{decimals}e}") for decimals in (3, 2, 1)]
    return tuple((text, text_width(text, 1)) for text in dict.fromkeys(texts))


def fitted(number: Number | None, width: float, size: float) -> str:
    """The best spelling that fits `width` at font `size`; empty if none does."""
    ways = spellings(number)
    if not _whole(number):  # a digit fewer reads better than digits that touch the next cell's
        ways = (*((text, wide + 0.45) for text, wide in ways if "e" not in text), *ways)
    return next((text for text, wide in ways if wide * size <= width), "")


def one_digit(number: Number | None) -> str:
    """A small fraction among larger numbers, by its first digit: .03, .002 or 4e-5. Otherwise empty."""
    if not number or not abs(number) < 0.1:
        return ""
    first = float(f"{number:.0e}")
    return f"{first:g}".replace("0.", ".") if abs(first) >= 0.001 else _tidy(f"{first:.0e}")


def least_width(number: Number | None) -> float:
    """At font size 1, the room that a number needs to be read: all its digits, if it is whole."""
    ways = spellings(number)
    if number is None or _whole(number):
        return ways[0][1]
    return text_width(rounded(number, 3), 1) if 10 <= abs(number) < 100 else min(wide for _, wide in ways)


def _whole(number: Number | None) -> bool:
    return number is None or isinstance(number, int) or (number.is_integer() and abs(number) < 1e15)


def _tidy(text: str) -> str:
    mantissa, _, exponent = text.partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else text
