"""What the writes of a group do, as far as their numbers bear it out."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ...core.problems.reference import Number
from ..operations import ARITHMETIC, CHOOSING, Operation, follows, joined, rounding_size
from ..story import Strip
from .apply_writes import Board, Played
from .formulas import Applied, Formula
from .step_writes import Draft, Write

_ROUNDINGS = 16
_EXTREMES: tuple[Operation, ...] = ("max", "min")
_OF_MANY = CHOOSING | {"add", "multiply"}


@dataclass(frozen=True, eq=False)
class Arithmetic:
    operation: Operation
    formulas: dict[int, Formula]
    """The formula of each slot that is written."""
    members: list[list[Write]]
    """For values that travel together: each thread's writes, the leading one first."""
    choices: list[Operation] | None = None
    """If the members are chosen: the ways to choose a leader that fit, with the others from its side."""

    @property
    def leads(self) -> Operation | None:
        return self.choices[0] if self.choices else None


def arithmetic_of(draft: Draft, played: Played, board: Board, usual: Operation) -> Arithmetic:
    """`usual` names a choice between values that are all equal."""
    writes, together, eps = draft.writes, bool(draft.group and draft.group.together), board.eps(draft)
    numbers, times = board.provenance.numbers, Counter(write.target for write in writes)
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

    def choices(some: list[Write]) -> list[Operation]:
        fitting = [each for each in _EXTREMES if borne_out(each, some)]
        return [usual, *fitting, "keep"] if len(fitting) > 1 else [*fitting, "keep"]

    operation = joined({operation for write in writes for operation in write.operations})
    alike: dict[str, list[Write]] = defaultdict(list)
    for write in whole:
        if write.formula is not None and None not in (*operands[write.target], results[write.target]):
            alike[repr((write.formula, len(write.sources)))].append(write)
    formulas: dict[int, Formula] = {}
    for some in alike.values():
        if (formula := some[0].formula) is not None:
            given = _gives(
                formula, [operands[w.target] for w in some], [results[w.target] for w in some], eps
            )
            formulas |= {write.target: formula for write in compress(some, given)}
    rest = [write for write in whole if write.target not in formulas]
    if operation != "copy":  # some threads may only pass a value on
        rest = [write for write in rest if write.operations or not borne_out("copy", [write])]
    if operation in CHOOSING and not borne_out(operation, rest):
        operation = "keep"
    if operation == "keep" and not together:
        operation = choices(rest)[0]
    if rest and not (operation in (*_OF_MANY, "copy", "multiply-add") and borne_out(operation, rest)):
        operation = "convert" if operation == "copy" and borne_out("convert", rest) else "other"
    members = _members(writes, played, board) if together else []
    if not (members and operation in CHOOSING):
        return Arithmetic(operation, formulas, members)
    # A tree's last level may keep the index alone, as the value is no longer needed.
    if draft.kind == "shuffle" and not members[0][1:]:
        return Arithmetic("keep", formulas, members)
    as_one = all(_sides(own, operands, results) for own in members)
    return Arithmetic(operation, formulas, members, choices([own[0] for own in members]) if as_one else [])


def _members(writes: list[Write], played: Played, board: Board) -> list[list[Write]]:
    by_thread: dict[int, list[Write]] = defaultdict(list)
    for write in sorted(writes, key=lambda each: each.target):
        by_thread[write.thread].append(write)
    most = max(map(len, by_thread.values()))
    members = [own for own in by_thread.values() if len(own) == most and own[0].target >= 0]
    done = {operation for write in writes for operation in write.operations}
    if not (members and done and done <= CHOOSING):
        return members

    def follower(write: Write) -> tuple[bool, bool]:
        value = played.cells[write.target]
        return not board.provenance.inputs[value], not isinstance(board.provenance.numbers[value], float)

    # One thread may store its members while the rest keep theirs in registers, in another order.
    orders: dict[tuple[Strip, ...], list[int]] = {}
    for own in members:
        if (strips := tuple(board.strips[write.target] for write in own)) not in orders:
            orders[strips] = [own.index(write) for write in sorted(own, key=follower)]
        own[:] = [own[column] for column in orders[strips]]
    return members


def _sides(
    own: list[Write], operands: dict[int, list[Number | None]], results: dict[int, Number | None]
) -> set[int]:
    """Which of the two sides, own and other, could have given all of a thread's members."""
    sides = {0, 1}
    for pair, result in ((operands[w.target], results.get(w.target)) for w in own):
        if len(pair) == 2 and None not in (*pair, result):
            sides &= {side for side in (0, 1) if repr(pair[side]) == repr(result)}
    return sides


def _gives(
    formula: Formula, operands: list[list[Number | None]], results: list[Number | None], eps: float
) -> np.ndarray:
    """For each row of operands, whether it gives that result. Integers are cut, and floats may overflow."""
    got = np.array(results, float)
    with np.errstate(all="ignore"):
        exact, size = _worked_out(formula, np.array(operands, float).T)
        room = 0.999 if isinstance(results[0], int) else min(_ROUNDINGS * eps, 0.02) * np.fmax(size, eps**2)
        overflows = ~np.isfinite(got) & (size * eps > 1)
        return np.isclose(exact, got, 0, np.where(np.isfinite(room), room, 0), equal_nan=True) | overflows


def _worked_out(formula: Formula, operands: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Its values, and the sizes of which their rounding errors are a share."""
    if not isinstance(formula, Applied):
        value = operands[formula] if isinstance(formula, int) else np.array(formula)
        return value, np.abs(value)
    values, sizes = zip(*(_worked_out(each, operands) for each in formula.operands), strict=True)
    value = ARITHMETIC[formula.operation](*values)
    return value, rounding_size(formula.operation, value, values, sizes)
