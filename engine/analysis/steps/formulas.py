"""How one thread made one value of a step's operands."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..operations import Operation
from ..words import number

_SIGNS = {"add": ("+", 1), "subtract": ("-", 1), "multiply": ("*", 2), "divide": ("/", 2)}


class Applied(NamedTuple):
    operation: Operation
    operands: tuple["Formula", ...]


Formula = Applied | int | float
"""A whole number k is the k-th operand, and a float is a constant."""


def template(formula: Formula) -> str:
    """With {k} for the k-th operand: `exp({0} - {1}) / 4`."""
    return _written(formula, 0)


def spelt(formula: Formula, operands: Sequence[str]) -> str:
    """As it reads in a sentence."""
    signs = template(formula).replace(" - ", " − ").replace(" * ", " × ").replace(" / ", " ÷ ")
    return re.sub(r"(?<=[+−×÷] )-[\w.,+-]*\w", r"(\g<0>)", signs.format(*operands))


def _written(formula: Formula, binding: int) -> str:
    if not isinstance(formula, Applied):
        return f"{{{formula}}}" if isinstance(formula, int) else number(formula).replace(",", "")
    operation, operands = formula
    if operation == "reciprocal":
        operation, operands = "divide", (1.0, *operands)
    if operation == "negate":
        return f"-({template(operands[0])})"
    if operation not in _SIGNS:
        return f"{operation}({', '.join(map(template, operands))})"
    sign, own = _SIGNS[operation]
    text = f"{_written(operands[0], own)} {sign} {_written(operands[1], own + 1)}"
    return f"({text})" if own < binding else text
