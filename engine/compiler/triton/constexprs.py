"""A `constexpr` value as text, as `--arg` and the report have it, and back."""

import ast
import re
from typing import Any

from ...core.errors import InputError
from ..arguments import number
from ..python.constants import Constants, Ref
from ..python.script import Spot
from . import allowed

_WORDS = {"none": None, "true": True, "false": False}


def as_text(node: ast.expr, at: Spot) -> str:
    """Empty for what is no constant."""
    written = at.follow(node)[0]
    if isinstance(written, ast.Constant) and written.value is None:
        return "None"
    value = Constants().known(node, *at)
    if isinstance(value, Ref):
        return f"tl.{value.name.rpartition('.')[2]}" if value.name in allowed.TYPES else ""
    return repr(value) if isinstance(value, int | float | str) else ""


def from_text(name: str, text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if (value := number(text)) is not None:
        return value
    if (dotted := f"{allowed.LANGUAGE}.{text.removeprefix('tl.')}") in allowed.TYPES:
        return Ref(dotted)
    if word := re.fullmatch(r"""(["']?)([\w .-]{0,100})\1""", text):
        return word[2]
    raise InputError(f"{name} must be a number, True, False, None, a type or a word, not {text[:100]!r}.")
