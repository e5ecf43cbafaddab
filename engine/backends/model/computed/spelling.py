"""Operators and numbers as text, with the brackets that they need.

The formula and the sentence share this.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .expressions import Affine, Expression, Number

_BINDING = {
    **dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), 1),
    **{"|": 2, "^": 3, "&": 4, ">>": 5, "+": 6, "-": 6, "*": 7, "/": 7, "@": 7, "%": 7, "**": 9},
}
_PREFIX, ATOM = 8, 10


class Text(NamedTuple):
    text: str
    binding: int = ATOM
    """How tightly its outermost operator binds."""

    def at_least(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def applied(function: str, arguments: Sequence[Text], module: str = "") -> Text:
    if function in ("neg", "~"):
        return Text(("-" if function == "neg" else "~") + arguments[0].at_least(_PREFIX + 1), _PREFIX)
    if function not in _BINDING:
        return Text(f"{module}{function}({', '.join(argument.text for argument in arguments)})")
    binding, (left, right) = _BINDING[function], arguments
    # Few readers know where &, | and >> stand among the operators, so their operands are bracketed.
    least = {1: 6, 9: ATOM}.get(binding, _PREFIX if binding < 6 else binding)
    return Text(f"{left.at_least(least)} {function} {right.at_least(max(least, binding + 1))}", binding)


@dataclass(frozen=True)
class ConstantSpelling:
    """How to write the constants of one kernel."""

    digits: int
    scalars: Mapping[str, float]

    def spelled(self, value: float, module: str = "") -> Text:
        if not math.isfinite(value):
            text = str(value).replace("inf", f"{module}inf").replace("nan", f"{module}nan")
        elif value % 1 == 0 and abs(value) < 1e15:
            text = str(int(value))
        else:
            text = f"{value:.{self.digits}g}"
        return Text(text, _PREFIX if text[0] == "-" else ATOM)

    def divisor(self, expression: Expression) -> Text | None:
        """The one parameter that has a divisor's value, as in `/ n`."""
        names = [name for name, value in self.scalars.items() if expression == Number(value) and value > 2]
        return Text(names[0]) if len(names) == 1 else None

    def affine(self, affine: Affine, variables: Mapping[str, Text] | None = None) -> Text:
        parts: list[tuple[float, Text]] = []
        for name, step in affine.steps:
            own = variables[name] if variables else Text(name)
            parts.append((step, own if abs(step) == 1 else applied("*", [self.spelled(abs(step)), own])))
        if affine.offset or not parts:
            parts.append((affine.offset, self.spelled(abs(affine.offset))))
        (sign, total), *rest = sorted(parts, key=lambda part: part[0] < 0)
        total = applied("neg", [total]) if sign < 0 else total
        for sign, part in rest:
            total = applied("-" if sign < 0 else "+", [total, part])
        return total
