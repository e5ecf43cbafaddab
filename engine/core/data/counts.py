"""Whole numbers as people write sizes: 20000, 20,000, 2^20, 2^20+1, 1<<20, 1e6."""

import numbers
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from ..errors import InputError
from ..text import quoted

Size = int | str | Sequence[int]

_PLAIN = re.compile(r"[+-]?(\d{1,30}|[1-9]\d{0,2}([,_ '\u00a0\u202f]\d{3}){1,9})", re.ASCII)
_POWER = re.compile(r"(\d{1,4})(\^|\*\*|<<)(\d{1,2})([+-]\d{1,18})?", re.ASCII)
_SCIENTIFIC = re.compile(r"\d{1,9}(\.\d{1,9})?e\+?\d{1,2}", re.ASCII | re.IGNORECASE)


def parse_count(text: str) -> int:
    """Reads a whole number. Only its spelling is checked, since the caller knows its limits."""
    text = text.strip()
    if _PLAIN.fullmatch(text):
        return int(re.sub(r"[^\d-]", "", text))
    if power := _POWER.fullmatch(text.replace(" ", "")):
        base, exponent = int(power[1]), int(power[3])
        return (base << exponent if power[2] == "<<" else base**exponent) + int(power[4] or 0)
    if _SCIENTIFIC.fullmatch(text) and Decimal(text) == int(Decimal(text)):
        return int(Decimal(text))
    raise InputError(f"{quoted(text)} is not a whole number. Write it like 1000, 20,000, 2^20 or 1e6.")


def parse_size(what: str, value: Size, commas: bool = True) -> tuple[int, ...]:
    """One to three whole numbers, from 256, (16, 16), "16x16", "2^20" or, with `commas`, "16,16"."""
    parts: Sequence[Any] = value if isinstance(value, tuple | list) else [value]
    if isinstance(value, str):
        commas = commas and not re.search(r",0\d\d", value)  # 1,024 is one number
        try:
            parts = [
                parse_count(part) for part in re.split("[,x×]" if commas else "[x×]", value.strip("() "))
            ]
        except InputError:
            parts = []
    if not 1 <= len(parts) <= 3 or not all(isinstance(p, numbers.Integral) and int(p) > 0 for p in parts):
        raise InputError(
            f"{what} must be a whole number above 0, such as 256, or up to three, such as 16x16; "
            f"not {quoted(str(value))}."
        )
    return tuple(int(p) for p in parts)


def parse_count_or_table(text: str) -> int | tuple[int, ...]:
    """A count, or ROWSxCOLUMNS."""
    return parse_size("n", text, commas=False) if re.search("[x×]", text) else parse_count(text)
