"""What a step does to its operands. The PTX suggests an operation, and the numbers have to bear it out.

Arithmetic on one value, such as an exponential, leaves no event, so an opcode alone may mislead.
"""

import math
import re
from collections.abc import Sequence
from typing import Literal

import numpy as np

from ..core.errors import LabError
from ..core.number_types import TYPES
from ..problems.reference import Number
from ..ptx.parser import parse
from ..ptx.program import Instruction
from ..trace.data import Events, Kind, Trace

Operation = Literal["copy", "convert", "add", "max", "min", "multiply", "multiply-add", "other"]

_NAMED: dict[str, Operation] = {"add": "add", "max": "max", "min": "min", "mul": "multiply"}
_SAMPLE = 24


def follows(
    operation: Operation, operands: Sequence[Number | None], result: Number | None, eps: float
) -> bool:
    """Allowing for floats that round by `eps` and integers that wrap. Anything follows from garbage."""
    known = [number for number in operands if number is not None]
    if result is None or len(known) < len(operands) or not known or operation in ("multiply-add", "other"):
        return True
    if operation in ("copy", "convert"):
        whole = operation == "convert" and (not math.isfinite(known[0]) or abs(known[0] - result) < 1)
        return len(known) == 1 and (whole or follows("add", known, result, eps))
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


def operations_at(trace: Trace, types: np.ndarray) -> dict[tuple[int, int], Operation]:
    """For the site and part of each instruction that combines values, or is an atomic."""
    events, instructions = trace.events, _instructions(trace.ptx)
    rows = np.flatnonzero(np.isin(events.kind, (Kind.COMBINE, Kind.ATOMIC)))
    keys = events.site[rows].astype(np.int64) << 8 | events.part[rows]
    order = np.argsort(keys, kind="stable")
    found: dict[tuple[int, int], Operation] = {}
    for own in np.split(rows[order], np.flatnonzero(np.diff(keys[order])) + 1) if len(rows) else ():
        site, part = int(events.site[own[0]]), int(events.part[own[0]])
        suggested = _suggested(instructions[site], part, trace.op) if 0 <= site < len(instructions) else []
        sample = own[:: len(own) // _SAMPLE + 1].tolist() if events.kind[own[0]] == Kind.COMBINE else []
        borne_out = (
            each for each in suggested if all(_bears_out(each, events, types, row) for row in sample)
        )
        found[site, part] = next(borne_out, "other")
    return found


def joined(operations: set[Operation]) -> Operation:
    if operations == {"multiply", "add"}:
        return "multiply-add"
    return "other" if len(operations) > 1 else next(iter(operations), "copy")


def _instructions(ptx: str) -> tuple[Instruction, ...]:
    """Sites are numbered through the whole module, so any of its kernels will do."""
    entry = re.search(r"\.entry\s+([\w$]+)", ptx)
    try:
        return parse(ptx, entry[1]).instructions if entry else ()
    except LabError:  # a saved run may hold any text
        return ()


def _suggested(instruction: Instruction, part: int, op: str | None) -> list[Operation]:
    if instruction.opcode in ("fma", "mad"):
        return ["multiply" if part == 1 else "add"]
    if instruction.opcode == "selp":
        return ["min", "max"] if op == "min" else ["max", "min"]
    names = instruction.modifiers if instruction.opcode in ("atom", "red") else (instruction.opcode,)
    return [_NAMED[name] for name in names if name in _NAMED]


def _bears_out(operation: Operation, events: Events, types: np.ndarray, row: int) -> bool:
    def number(event: int) -> Number | None:
        while event >= 0 and events.kind[event] == Kind.SHUFFLE:  # which may carry only half of the bits
            event = events.left[event]
        return TYPES[types[event]].from_bits(events.bits[event]).item() if event >= 0 else None

    operands = [number(events.left[row]), number(events.right[row])]
    return follows(operation, operands, number(row), TYPES[types[row]].eps)
