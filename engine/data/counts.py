"""Whole numbers as people write sizes: 20000, 20,000, 2^20, 2^20+1, 1<<20, 1e6."""

import re
from decimal import Decimal

from ..core.errors import InputError
from ..core.text import quoted

_PLAIN = re.compile(r"[+-]?(\d{1,30}|[1-9]\d{0,2}([,_ '\u00a0\u202f]\d{3}){1,9})", re.ASCII)
_POWER = re.compile(r"(\d{1,4})(\^|\*\*|<<)(\d{1,2})([+-]\d{1,18})?", re.ASCII)
_SCIENTIFIC = re.compile(r"\d{1,9}(\.\d{1,9})?e\+?\d{1,2}", re.ASCII | re.IGNORECASE)


def parse_count(text: str) -> int:
    """Only the spelling is checked here: whoever takes the number knows its limits."""
    text = text.strip()
    if _PLAIN.fullmatch(text):
        return int(re.sub(r"[^\d-]", "", text))
    if power := _POWER.fullmatch(text.replace(" ", "")):
        base, exponent = int(power[1]), int(power[3])
        return (base << exponent if power[2] == "<<" else base**exponent) + int(power[4] or 0)
    if _SCIENTIFIC.fullmatch(text) and Decimal(text) == int(Decimal(text)):
        return int(Decimal(text))
    raise InputError(f"{quoted(text)} is not a whole number. Write it like 1000, 20,000, 2^20 or 1e6.")
