"""Reads the value of an `--arg`: a number, or the description of an array."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from ..core.data.counts import parse_size
from ..core.errors import InputError
from ..core.number_types import NAMED
from ..core.problems.reference import Number

ARRAY_ROLES = ("input", "output", "scratch")

_ARRAY = re.compile(r"(?P<role>[a-z]+)?(:(?P<dtype>\w+))?(\[(?P<shape>[^\]]*)\])?(=(?P<fill>.+))?")


@dataclass(frozen=True)
class ArraySetting:
    """`--arg` for an array: a number to fill it with, or `role:dtype[shape]=fill` with any part left out."""

    role: str | None = None
    dtype: str | None = None
    shape: tuple[int, ...] | None = None
    fill: Number | None = None

    @classmethod
    def of(cls, name: str, text: str) -> "ArraySetting":
        if (fill := number(text)) is not None:
            return cls(fill=fill)
        parts = _ARRAY.fullmatch(text)
        if not parts or parts["role"] not in (None, *ARRAY_ROLES) or number(parts["fill"] or "0") is None:
            raise InputError(
                f"{name} is an array, so it cannot be {text!r}. Give its role ({', '.join(ARRAY_ROLES)}), a "
                "number to fill it with, or a role with type, size and fill, as in scratch:int32[64]=0."
            )
        return cls(
            parts["role"],
            choice(f"The type of {name}", parts["dtype"], tuple(NAMED)),
            None if parts["shape"] is None else parse_size(f"The size of {name}", parts["shape"]),
            number(parts["fill"] or ""),
        )


def number(text: str) -> Number | None:
    if len(text) > 100:
        return None
    if text.lower() in ("true", "false"):
        return int(text.lower() == "true")
    for read in (int, lambda t: int(t, 0), float, lambda t: float(t.removesuffix("f"))):
        try:
            return read(text)
        except ValueError:
            continue
    return None


def choice(what: str, value: object, allowed: Collection[str]) -> str | None:
    if value is not None and str(value) not in allowed:
        raise InputError(f"{what} cannot be {str(value)!r}. Choose from {', '.join(allowed)}.")
    return None if value is None else str(value)
