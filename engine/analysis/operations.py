"""What a step does to its operands. The PTX suggests an operation, and the numbers have to bear it out.

Work on bits leaves no event, so an opcode alone may mislead.
"""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any, Literal, cast

import numpy as np

from ..core.errors import LabError
from ..core.number_types import TYPES
from ..core.problems.reference import Number
from ..core.ptx.arithmetic import operation_name
from ..core.ptx.parser import parse
from ..core.ptx.program import Program
from ..core.trace.data import CONSTANT, HIGH_HALF, Events, Kind, Trace
from .membership import among

Operation = Literal[
    "copy", "convert", "add", "subtract", "multiply", "divide", "multiply-add", "max", "min", "keep",
    "negate", "abs", "reciprocal", "sqrt", "rsqrt", "exp", "exp2", "log", "log2", "sin", "cos", "tanh", "pow",
    "other",
]  # fmt: skip
"""`keep` gives one of its operands, and neither the larger each time nor the smaller."""
Operations = dict[tuple[int, int], Operation]
"""The operation of each instruction, by its site and part."""

CHOOSING = frozenset[Operation]({"max", "min", "keep"})
ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": np.add, "subtract": np.subtract, "multiply": np.multiply, "divide": np.divide,
    "max": np.fmax, "min": np.fmin, "negate": np.negative, "abs": np.abs, "reciprocal": lambda x: 1 / x,
    "sqrt": np.sqrt, "rsqrt": lambda x: 1 / np.sqrt(x), "exp": np.exp, "exp2": np.exp2, "log": np.log,
    "log2": np.log2, "sin": np.sin, "cos": np.cos, "tanh": np.tanh, "pow": np.power,
}  # fmt: skip
OF_TWO = frozenset({"add", "subtract", "multiply", "divide", "max", "min", "keep", "pow"})
_Case = tuple[list[Number | None], Number | None, float]
_SAMPLE = 24
_APPROXIMATE = 64
"""By how many roundings a GPU's quick functions may be out."""


def follows(
    operation: Operation, operands: Sequence[Number | None], result: Number | None, eps: float
) -> bool:
    """Whether the operands give the result, if floats round by `eps` and integers wrap. Garbage does."""
    known = [number for number in operands if number is not None]
    if (operation == "add" or (operation == "copy" and len(known) == 1)) and sum(known) == result:
        return True
    if result is None or len(known) < len(operands) or not known or operation in ("multiply-add", "other"):
        return True
    if operation in ("copy", "convert"):
        whole = operation == "convert" and (not math.isfinite(known[0]) or abs(known[0] - result) < 1)
        return len(known) == 1 and (whole or follows("add", known, result, eps))
    if operation == "keep":
        return any(follows("add", [number], result, eps) for number in known)
    if operation not in ("add", "multiply", "max", "min"):
        return len(known) == 1 + (operation in OF_TWO) and _applies(operation, known, result, eps)
    if operation in ("max", "min"):
        choose = max if operation == "max" else min
        numbers = [number for number in known if not math.isnan(number)]
        if math.isnan(result):
            return len(numbers) < len(known)
        return bool(numbers) and follows("add", [choose(numbers)], result, eps)
    exact = sum(known) if operation == "add" else math.prod(known)
    if isinstance(exact, int) and isinstance(result, int):
        return (exact - result) % 2**32 == 0
    if not (math.isfinite(exact) and math.isfinite(result)):
        overflows = len(known) > 1 and not math.isfinite(result)
        return overflows or repr(float(exact)) == repr(float(result))
    return abs(exact - result) <= eps * len(known) * max(sum(map(abs, known)), abs(result))


def _applies(operation: Operation, operands: Sequence[Number], result: Number, eps: float) -> bool:
    if operation == "subtract":
        return follows("add", [operands[0], -operands[1]], result, eps)
    with np.errstate(all="ignore"):
        exact = float(ARITHMETIC[operation](*np.array(operands, float)))
    if isinstance(result, int):
        return abs(exact - result) < 1
    if not (math.isfinite(exact) and math.isfinite(result)):
        return repr(exact) == repr(result) or (math.isinf(result) and abs(exact) > 1 / eps)
    # A logarithm or a sine is out by a share of 1, however small it is, and a tiny result may become 0.
    least = 1 if operation in ("log", "log2", "sin", "cos") else eps
    return abs(exact - result) <= min(_APPROXIMATE * eps, 0.02) * max(abs(exact), least)


def rounding_size(operation: str, value: Any, operands: Sequence[Any], sizes: Sequence[Any]) -> Any:
    """What a result's rounding error is a share of, given that of its operands. A difference keeps it."""
    sizes = [np.where(np.isfinite(size), size, 0) for size in sizes]
    if operation == "multiply":
        return sizes[0] * sizes[1]
    if operation in ("exp", "exp2"):
        return np.abs(value) * np.maximum(sizes[0], 1)
    if operation == "divide":
        return (sizes[0] + np.abs(value) * sizes[1]) / np.abs(operands[1])
    if operation in ("add", "subtract", "negate", "abs", "sin", "cos", "tanh", *CHOOSING):
        return np.fmax(sum(sizes), np.abs(value))
    return np.fmax(np.abs(value), operation.startswith("log")) * np.fmax(sizes[0] / np.abs(operands[0]), 1)


def operations_at(trace: Trace, types: np.ndarray) -> Operations:
    """The operation of each instruction that computes with data, or is an atomic."""
    events, program = trace.events, _program(trace.ptx)
    used = np.zeros(len(events) + 1, bool)
    used[np.maximum(events.left, -1)] = used[np.maximum(events.right, -1)] = True
    rows = np.flatnonzero(among(events.kind, (Kind.COMBINE, Kind.ATOMIC)))
    keys = events.site[rows].astype(np.int64) << 8 | events.part[rows]
    order = np.argsort(keys, kind="stable")
    found: Operations = {}
    for own in np.split(rows[order], np.flatnonzero(np.diff(keys[order])) + 1) if len(rows) else ():
        site, part = int(events.site[own[0]]), int(events.part[own[0]])
        suggested = _suggested(program, site, part % HIGH_HALF, trace.op)
        own = own[used[own]] if used[own].any() else own  # a function may first set a result that it drops
        computes = events.kind[own[0]] == Kind.COMBINE
        cases = _numbers(events, types, own[:: len(own) // _SAMPLE + 1]) if computes else []
        if "keep" in suggested and all(None in operands for operands, _, _ in cases):  # nothing to go by
            suggested = ["keep"]
        borne_out = (
            each
            for each in suggested
            if all(follows(each, pair[: 1 + (each in OF_TWO)], result, eps) for pair, result, eps in cases)
        )
        found[site, part] = next(borne_out, "other")
    return found


def joined(operations: set[Operation]) -> Operation:
    if len(operations) > 1 and operations <= CHOOSING:
        return "keep"
    if operations == {"multiply", "add"}:
        return "multiply-add"
    return "other" if len(operations) > 1 else next(iter(operations), "copy")


def _program(ptx: str) -> Program | None:
    """Sites are numbered through the whole module, so any of its kernels will do."""
    entry = re.search(r"\.entry\s+([\w$]+)", ptx)
    try:
        return parse(ptx, entry[1]) if entry else None
    except LabError:  # a saved run may hold any text
        return None


def _suggested(program: Program | None, site: int, part: int, op: str | None) -> list[Operation]:
    name = operation_name(program, site, part) if program and site < len(program.instructions) else ""
    if name == "keep":
        return ["min", "max", "keep"] if op in ("min", "argmin") else ["max", "min", "keep"]
    return [cast(Operation, name)] if name else []


def _numbers(events: Events, types: np.ndarray, rows: np.ndarray) -> list[_Case]:
    """For each of these events: its operands, its result, and how its type rounds."""
    sources = np.concatenate([events.left[rows], events.right[rows], rows])
    # A shuffle may carry only half of the bits.
    while (shuffled := (sources >= 0) & (events.kind[np.maximum(sources, 0)] == Kind.SHUFFLE)).any():
        sources[shuffled] = events.left[sources[shuffled]]
    numbers = np.full(len(sources), None, object)
    codes = np.where(sources >= 0, types[np.maximum(sources, 0)].astype(int), -1)
    for code in set(codes.tolist()) - {-1}:
        numbers[codes == code] = TYPES[code].from_bits(events.bits[sources[codes == code]]).tolist()
    cases = []
    constant = (np.array([events.left[rows], events.right[rows]]) == CONSTANT).T.tolist()
    columns = (
        numbers.reshape(3, -1).T.tolist(),
        constant,
        events.constant[rows].tolist(),
        types[rows].tolist(),
    )
    for (*operands, result), flags, value, code in zip(*columns, strict=True):
        if any(flags) and not math.isnan(value):
            given = value if TYPES[code].is_float or not value.is_integer() else int(value)
            operands = [given if flag else each for flag, each in zip(flags, operands, strict=True)]
        cases.append((operands, result, TYPES[code].eps))
    return cases
