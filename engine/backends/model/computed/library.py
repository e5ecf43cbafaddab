"""Knows a function of the math library by its values. The compiler inlines each as dozens of instructions."""

import heapq
import math
from collections.abc import Callable, Iterator

import numpy as np

from ..tape.nodes import Op, Tape
from .expressions import Apply, Expression, Number

Function = Callable[[Expression], Expression]

_LONGEST = 500
_TELLING = (Op.EX2, Op.LG2, Op.BITS, Op.PAIR, Op.OTHER, Op.SHR, Op.RINT)
"""Operations that only the math library's own code, or a division by a constant, are likely to use."""
_MANY = 12
_WIDEST = 32
"""A function keeps fewer values at hand than this. A total of many inputs has more."""
_NAMES = "exp log tanh sin cos tan exp2 log2 log10 log1p expm1 arctan arcsin arccos sinh cosh cbrt sqrt round"


def _named(name: str) -> Function:
    return lambda argument: Apply(name, (argument,))


_FUNCTIONS: list[tuple[Callable[[np.ndarray], np.ndarray], Function]] = [
    *((getattr(np, name), _named(name)) for name in _NAMES.split()),
    *((np.vectorize(getattr(math, name)), _named(name)) for name in ("erf", "erfc")),
    (lambda x: np.exp(-x), lambda argument: Apply("exp", (Apply("neg", (argument,)),))),
]


def library_call(
    tape: Tape, nodes: np.ndarray, values: np.ndarray | None = None
) -> tuple[Function, np.ndarray] | None:
    """A function and its arguments, if nodes of one form are each that function of one earlier node.

    `values` stand in for the nodes' own, as an index does for an address.
    """
    for path in reversed(list(_bottlenecks(tape, int(nodes[0])))):
        arguments = nodes
        for side in path:
            arguments = tape.operands[arguments, side]
        x, y = (
            tape.values[arguments[:32]],
            tape.values[nodes[:32]] if values is None else values[:32].astype(float),
        )
        if np.isfinite(y).any():
            for compute, function in (*_FUNCTIONS, *_with_constant(x, y)):
                if _agree(compute(x), y, 8 * max(tape.eps, 1e-7)):
                    return function, arguments
    return None


def _agree(computed: np.ndarray, found: np.ndarray, tolerance: float) -> bool:
    close = np.abs(computed - found) <= tolerance * np.abs(found) + 1e-30
    return bool((close | (computed == found) | (np.isnan(computed) & np.isnan(found))).all())


def _with_constant(
    x: np.ndarray, y: np.ndarray
) -> Iterator[tuple[Callable[[np.ndarray], np.ndarray], Function]]:
    """A power, an integer division and a remainder, with the constant that these values suggest."""
    at = int(np.argmax(np.nan_to_num(np.abs(x))))
    power = round(float(np.nan_to_num(np.log(abs(y[at])) / np.log(abs(x[at])), posinf=0, neginf=0)), 4)
    # Some constant fits any one value, so an unusual one needs several.
    is_varied = len(np.unique(y)) > 2
    if power not in (0, 1) and (is_varied or power % 0.5 == 0):
        yield lambda values: values**power, lambda argument: Apply("**", (argument, Number(power)))
    if (x % 1 != 0).any() or (y % 1 != 0).any():
        return
    if is_varied and (modulus := int(np.gcd.reduce((x - y).astype(np.int64)))) > 1:
        yield (
            lambda values: np.fmod(values, modulus),
            lambda argument: Apply("fmod", (argument, Number(modulus))),
        )
    if y.any() and (divisor := int(np.min(x[y != 0] // y[y != 0]))) > 1:
        yield (
            lambda values: np.trunc(values / divisor),
            lambda argument: Apply("trunc", (Apply("/", (argument, Number(divisor))),)),
        )


def _bottlenecks(tape: Tape, node: int) -> Iterator[tuple[int, ...]]:
    """The earlier nodes through which all of a node's data passes, each as the operands that lead to it."""
    paths: dict[int, tuple[int, ...]] = {node: ()}
    front, is_telling, leaves = [-node], False, 0
    for walked in range(_LONGEST):
        node = -heapq.heappop(front)
        if not front and walked > 1 and (is_telling or walked > _MANY):
            yield paths[node]
        is_telling |= tape.ops.item(node) in _TELLING
        for side, operand in enumerate(tape.operands[node].tolist()):
            if (op := tape.ops.item(operand)) > Op.GARBAGE and operand not in paths:
                paths[operand] = (*paths[node], side)
                leaves += op <= Op.SCALAR
                heapq.heappush(front, -operand)
        if not 0 < len(front) <= _WIDEST or leaves > 1:
            return
