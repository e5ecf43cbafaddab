"""What the writes of a group do, as far as their numbers bear it out."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..problems.reference import Number
from .formulas import Applied, Formula
from .moves import Played
from .operations import ARITHMETIC, CHOOSING, Operation, follows, joined, rounding_size
from .provenance import Provenance
from .step_writes import Draft, Write

_ROUNDINGS = 16
_OF_MANY = CHOOSING | {"add", "multiply"}


@dataclass(frozen=True, eq=False)
class Workings:
    operation: Operation
    formulas: dict[int, Formula]
    """By target."""
    members: list[list[Write]]
    """For values that travel together: each thread's writes, the leading one first."""
    leads: Operation | None = None
    """`max` or `min`, if the leader is chosen so, and the others come from the same side."""


def workings(draft: Draft, played: Played, provenance: Provenance, eps: float) -> Workings:
    writes, together = draft.writes, bool(draft.group and draft.group.together)
    numbers, times = provenance.numbers, Counter(write.target for write in writes)
    operands = {
        w.target: [numbers[v] if v >= 0 else None for _, v in r]
        for w, r in zip(writes, played.reads, strict=True)
    }
    whole = [w for w in writes if w.target >= 0 and times[w.target] == 1 and w.target not in played.partial]
    results = {w.target: numbers[v] if (v := played.cells[w.target]) >= 0 else None for w in whole}

    def borne_out(operation: Operation, some: list[Write]) -> bool:
        return all(
            follows(operation, operands[w.target], results[w.target], eps)
            for w in some
            if w.target in results
        )

    operation = joined({operation for write in writes for operation in write.operations})
    with np.errstate(all="ignore"):
        formulas = {
            write.target: write.formula
            for write in whole
            if write.formula is not None
            and _gives(write.formula, operands[write.target], results[write.target], eps)
        }
    rest = [write for write in whole if write.target not in formulas]
    if operation != "copy":  # some threads may only pass a value on
        rest = [write for write in rest if write.operations or not borne_out("copy", [write])]
    if operation == "keep":
        operation = next((each for each in ("max", "min") if not together and borne_out(each, rest)), "keep")
    if rest and not (operation in (*_OF_MANY, "copy", "multiply-add") and borne_out(operation, rest)):
        operation = "convert" if operation == "copy" and borne_out("convert", rest) else "other"
    members = _members(writes, played, provenance) if together else []
    leads = None
    # A tree's last level may keep the index alone, as the value is no longer needed.
    follower = draft.kind == "shuffle" and members and not members[0][1:]
    if (
        members
        and not follower
        and all(write.operations <= CHOOSING for write in writes)
        and operation != "copy"
    ):
        leaders, sides = [own[0] for own in members], [_sides(own, operands, results) for own in members]
        named = [each for write in leaders for each in write.operations if each != "keep"][:1]
        leads = next(
            (each for each in (*named, "max", "min") if borne_out(each, leaders) and all(sides)), None
        )
    return Workings("keep" if follower and operation in CHOOSING else operation, formulas, members, leads)


def _members(writes: list[Write], played: Played, provenance: Provenance) -> list[list[Write]]:
    by_thread: dict[int, list[Write]] = defaultdict(list)
    for write in sorted(writes, key=lambda each: each.target):
        by_thread[write.thread].append(write)
    most = max(map(len, by_thread.values()))
    members = [own for own in by_thread.values() if len(own) == most and own[0].target >= 0]
    done = {operation for write in writes for operation in write.operations}
    if not (members and done and done <= CHOOSING):
        return members

    def follower(column: int) -> tuple[bool, bool]:
        value = played.cells[members[0][column].target]
        return not provenance.inputs[value], not isinstance(provenance.numbers[value], float)

    order = sorted(range(most), key=follower)
    return [[own[column] for column in order] for own in members]


def _sides(
    own: list[Write], operands: dict[int, list[Number | None]], results: dict[int, Number | None]
) -> set[int]:
    """Which of the two sides, own and other, could have given all of a thread's members."""
    sides = {0, 1}
    for pair, result in ((operands[w.target], results.get(w.target)) for w in own):
        if len(pair) == 2 and None not in (*pair, result):
            sides &= {side for side in (0, 1) if repr(pair[side]) == repr(result)}
    return sides


def _gives(formula: Formula, operands: Sequence[Number | None], result: Number | None, eps: float) -> bool:
    known = [number for number in operands if number is not None]
    if result is None or len(known) < len(operands):
        return False
    exact, size = _worked_out(formula, known)
    if not (math.isfinite(exact) and math.isfinite(result)):
        return repr(float(exact)) == repr(float(result)) or (not math.isfinite(result) and size * eps > 1)
    if isinstance(result, int):
        return abs(exact - result) < 1
    return abs(exact - result) <= min(_ROUNDINGS * eps, 0.02) * max(size, eps**2)


def _worked_out(formula: Formula, operands: Sequence[Number]) -> tuple[float, float]:
    """Its value, and a size of which its rounding error is a share."""
    if not isinstance(formula, Applied):
        value = np.float64(operands[formula] if isinstance(formula, int) else formula)
        return value, abs(value)
    values, sizes = zip(*(_worked_out(each, operands) for each in formula.operands), strict=True)
    value = ARITHMETIC[formula.operation](*values)
    return value, float(rounding_size(formula.operation, value, values, sizes))
