"""What a cell holds, as an expression in index notation: `out[r] = sum of x[r, k] for k in 0:32`."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import reduce

Ranges = Mapping[str, range]
"""The values that each index variable takes."""
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


@dataclass(frozen=True)
class Affine:
    """A constant plus multiples of index variables, such as `100 * r + k - 1`."""

    offset: float
    steps: tuple[tuple[str, float], ...] = ()

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.steps)

    def bounds(self, ranges: Ranges) -> tuple[int, int]:
        """Its lowest and its highest value."""
        ends = [sorted((step * ranges[name][0], step * ranges[name][-1])) for name, step in self.steps]
        return int(self.offset + sum(end[0] for end in ends)), int(self.offset + sum(end[1] for end in ends))

    def shifted(self, by: float) -> "Affine":
        return Affine(self.offset + by, self.steps)


@dataclass(frozen=True)
class ShapedArray:
    """An array, in the shape in which its indices are simplest."""

    name: str
    declared: tuple[int, ...]
    shape: tuple[int, ...]
    """It may have fewer cells than the array, if the last ones are never read."""


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class Scalar:
    name: str


@dataclass(frozen=True)
class ConstantTable:
    """Constants that an index variable picks from, such as a filter's weights."""

    values: tuple[float, ...]
    variable: str


@dataclass(frozen=True)
class Read:
    view: ShapedArray
    indices: tuple[Affine, ...]


@dataclass(frozen=True)
class Lookup:
    """A read of a flat array, at an index that comes from the data."""

    view: ShapedArray
    index: "Expression"


@dataclass(frozen=True)
class Apply:
    function: str
    """An operator of Python, `neg`, or the name of a NumPy function."""
    arguments: tuple["Expression", ...]


@dataclass(frozen=True)
class Total:
    """A sum, a max or the like, over some index variables."""

    function: str
    ranges: tuple[tuple[str, range], ...]
    term: "Expression"
    limit: Affine | None = None
    """Where its one variable stops, if that depends on the output's index, as in a scan."""


@dataclass(frozen=True)
class Bins:
    """The sum of `weight` over the terms whose `bin` equals the output's index, `variable`."""

    ranges: tuple[tuple[str, range], ...]
    bin: "Expression"
    weight: "Expression"
    variable: str


Expression = Number | Scalar | Affine | ConstantTable | Read | Lookup | Apply | Total | Bins


def children_of(part: object) -> list[object]:
    inside = [getattr(part, field.name) for field in fields(part)] if is_dataclass(part) else []
    return [
        each
        for each in (part if isinstance(part, tuple) else inside)
        if isinstance(each, tuple) or is_dataclass(each)
    ]


def parts_of(expression: object) -> Iterator[object]:
    """The expression, and everything in it."""
    yield expression
    for child in children_of(expression):
        yield from parts_of(child)


def plus(left: Expression | None, right: Expression) -> Expression:
    if left is None or left == Number(0):
        return right
    if right == Number(0):
        return left
    if positive := _without_minus(right):
        return Apply("-", (left, positive))
    if positive := _without_minus(left):
        return Apply("-", (right, positive))
    return Apply("+", (left, right))


def _without_minus(expression: Expression) -> Expression | None:
    match expression:
        case Number(value) if value < 0:
            return Number(-value)
        case Apply("neg", (inner,)):
            return inner
        case Apply("*") if isinstance(first := _factors(expression)[0], Number) and first.value < 0:
            return times(Number(-1), expression)
    return None


def times(left: Expression, right: Expression) -> Expression:
    """A product, with its number first, then its scalars, and with equal factors as a power."""
    for factor, other in ((left, right), (right, left)):
        if isinstance(factor, Apply) and factor.function == "/" and factor.arguments[0] == Number(1):
            return over(other, factor.arguments[1])
    factors = [*_factors(left), *_factors(right)]
    number = math.prod(factor.value for factor in factors if isinstance(factor, Number))
    powers = Counter(factor for factor in factors if not isinstance(factor, Number))
    parts = [
        factor if power == 1 else Apply("**", (factor, Number(power)))
        for factor, power in sorted(powers.items(), key=lambda each: not isinstance(each[0], Scalar))
    ]
    if not parts:
        return Number(number)
    product = reduce(lambda first, second: Apply("*", (first, second)), parts)
    divisor = round(1 / number) if 1e-9 < number <= 0.5 else 1
    is_mean = isinstance(product, Total) and divisor > 2
    if abs(divisor * number - 1) < 2e-7 and (is_mean or 10**6 % divisor):
        return over(product, Number(divisor))
    if abs(number) == 1:
        return product if number == 1 else Apply("neg", (product,))
    return reduce(lambda first, second: Apply("*", (first, second)), [Number(number), *parts])


def _factors(expression: Expression) -> list[Expression]:
    match expression:
        case Apply("*", (left, right)):
            return _factors(left) + _factors(right)
        case Apply("**", (base, Number(2 | 3 | 4 as power))):
            return int(power) * [base]
    return [expression]


def negated(test: Expression) -> Expression:
    if isinstance(test, Apply) and test.function in _OPPOSITES:
        return Apply(_OPPOSITES[test.function], test.arguments)
    return Apply("~", (test,))


def _arms(expression: Expression, test: Expression) -> tuple[Expression, ...] | None:
    """What an expression is if the test holds and if it does not, where it makes that test itself."""
    if isinstance(expression, Apply) and expression.function == "where":
        own, *arms = expression.arguments
        return {test: tuple(arms), negated(test): tuple(arms[::-1])}.get(own)
    return None


def choice(test: Expression, first: Expression, second: Expression) -> Expression:
    """`first if test else second`, turned round if that puts the plainer value last."""
    first, second = (_arms(first, test) or [first])[0], (_arms(second, test) or [second])[-1]
    # The stores of `if ... else if ...` come one after the other, each under all the tests that lead to it.
    if isinstance(test, Apply) and test.function == "&" and (arms := _arms(second, test.arguments[0])):
        outer, inner = test.arguments
        return choice(negated(outer), arms[1], choice(inner, first, arms[0]))
    is_plainer = isinstance(first, Number) and (
        first.value == 0
        or not (isinstance(second, Number) or (isinstance(second, Apply) and second.function == "where"))
    )
    if is_plainer and isinstance(test, Apply) and test.function in _OPPOSITES:
        return Apply("where", (negated(test), second, first))
    return Apply("where", (test, first, second))


def over(left: Expression, right: Expression) -> Expression:
    if (
        isinstance(left, Total)
        and left.function == "sum"
        and not left.limit
        and right == Number(_terms(left.ranges))
    ):
        return Total("mean", left.ranges, left.term)
    if isinstance(left, Apply) and left.function == "/" and right in _factors(left.arguments[1]):
        return Apply("/", (left.arguments[0], times(left.arguments[1], right)))
    return Apply("/", (left, right))


def _terms(ranges: tuple[tuple[str, range], ...]) -> int:
    return math.prod(len(span) for _, span in ranges)


def counted(total: Total) -> Expression | None:
    """The condition, if a total only counts how often one holds."""
    match total:
        case Total("sum", _, Apply("where", (test, Number(1), Number(0)))):
            return test
    return None
