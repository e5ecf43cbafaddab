"""Drafts of steps: the writes that each one makes."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..operations import Operation
from ..rounds import Round
from .formulas import Formula
from .stretches import RoundGroup

StepKind = Literal["load", "combine", "shuffle", "atomic", "store"]
UNCHANGED = -4
"""In place of an event, for a cell that keeps its value, having won a comparison."""
_MERGE_ABOVE = 80


class Write(NamedTuple):
    """One thread puts one value in one slot."""

    event: int
    """The event whose value it is."""
    thread: int
    target: int
    sources: list[int]
    """The slots of its operands; -1 for one that is in no drawn cell."""
    reads: list[int]
    """The events that gave it those operands."""
    undrawn: int = 0
    """How many operands it has from cells that are left out."""
    distance: int | None = None
    padding: tuple[int, ...] = ()
    """For a constant, which has no event of its own: the shuffles that carried it."""
    number: float | None = None
    """For a constant that no shuffle carried: its value."""
    operations: frozenset[Operation] = frozenset()
    formula: Formula | None = None
    """For a write of a group: what went into it, and how, if that is short."""


@dataclass(eq=False)
class Draft:
    kind: StepKind
    line: int
    writes: list[Write]
    rounds: list[Round] = field(default_factory=list)
    barriers: int = 0
    warp_barrier: bool = False
    group: RoundGroup | None = None


def condensed(drafts: list[Draft]) -> list[Draft]:
    """Where there are too many steps to watch, the turns of a loop with no barrier in it become one."""
    if len(drafts) <= _MERGE_ABOVE:
        return drafts
    merged, apart = drafts[:1], {"store"}
    if sum(draft.kind == "shuffle" for draft in drafts) <= _MERGE_ABOVE // 2:
        apart.add("shuffle")  # each is a level of a tree
    for draft in drafts[1:]:
        last = merged[-1]
        single = not (last.group or draft.group or last.barriers)
        if last.line == draft.line and apart.isdisjoint((last.kind, draft.kind)) and single:
            last.writes += draft.writes
            last.rounds += draft.rounds
            last.barriers, last.warp_barrier = draft.barriers, draft.warp_barrier
        else:
            merged.append(draft)
    return merged
