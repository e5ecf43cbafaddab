"""What was observed of a step: the facts from which its name and its caption are made."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...operations import Operation
from ...story import Strip
from ..apply_writes import Played
from ..operands import Arithmetic
from ..step_writes import Draft, Write

_MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class Observed:
    draft: Draft
    before: np.ndarray
    """The cells as it begins."""
    played: Played
    operation: Operation
    arithmetic: Arithmetic | None
    """What a group of rounds does; None for a step of a single round."""
    stages: list[Operation]
    """What its rounds do, each once and in order."""
    stride: int | None
    working: list[Write]
    """Without the writes that only pad, or pass a value on, while others do more."""
    example: Write
    unexplained: set[int]
    """The cells that atomics leave with more in them than is drawn going in."""
    spoilt: int
    """A slot that gets a number made of garbage, or -1."""
    broadcast: int
    carries: bool
    """Whether the value that all its threads add is a scan's total so far."""
    clears: bool
    increment: float | None
    """What each of its atomics adds, if that is one constant."""
    factors: tuple[Strip, ...]
    """Where each thread adds up products of cells: the two strips that it takes them from."""
    gathers: bool
    """Whether some write takes several cells of one strip, as a total does."""

    @property
    def members(self) -> list[list[Write]]:
        return self.arithmetic.members if self.arithmetic else []

    @property
    def leads(self) -> Operation | None:
        """How the leading one of values that travel together is chosen, if it is."""
        return self.arithmetic.leads if self.arithmetic else None

    @cached_property
    def threads(self) -> np.ndarray:
        """The threads that the caption speaks of."""
        return np.array(sorted({write.thread for write in self.working}))

    @cached_property
    def turns(self) -> list[int]:
        """How many writes each thread makes."""
        return list(Counter(write.thread for write in self.draft.writes).values())

    @cached_property
    def choosers(self) -> bool:
        return bool((self.played.moves.chooser >= 0).any())

    @property
    def named_stages(self) -> list[Operation]:
        """Its operations, if they are few and plain enough to list."""
        few = len(self.stages) <= _MOST_NAMED and {"other", "keep"}.isdisjoint(self.stages)
        return self.stages if few else []

    @property
    def accumulates(self) -> bool:
        """Whether each thread works many inputs into one result."""
        writes, moves = self.draft.writes, self.played.moves
        return len(moves.target) > 2 * len(writes) and max(self.turns) == 1 and not self.named_stages

    @property
    def swaps(self) -> bool:
        """Whether each thread has two cells, and moves one to the other as it adds that to it."""
        pairs = (sorted(own, key=lambda write: len(write.sources)) for own in self.members)
        return (
            self.operation == "add"
            and bool(self.members)
            and all(
                len(pair) == 2
                and pair[0].sources == [pair[1].target]
                and {*pair[1].sources} == {w.target for w in pair}
                for pair in pairs
            )
        )
