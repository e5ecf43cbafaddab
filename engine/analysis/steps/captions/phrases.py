"""What the threads of a step do, as the verb and the rest of its caption's first sentence."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ....core.text import counted
from ...operations import CHOOSING, Operation
from ...story import MANY, Strip
from ...words import number
from ..apply_writes import Played
from ..operands import Arithmetic
from ..provenance import Provenance
from ..step_writes import Draft, Write

Phrase = tuple[str, str, str]
"""The verb, what follows it, and a clause with an example."""

_CHOICES = {
    "max": ("the larger", "the largest"),
    "min": ("the smaller", "the smallest"),
    "keep": ("one", "one"),
}
_MOST_NAMED = 3
_VERBS = {"add": "add", "multiply": "multiply", "multiply-add": "multiply and add"}


@dataclass(frozen=True, eq=False)
class Observed:
    """What a step's name and caption are made from."""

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

    @property
    def members(self) -> list[list[Write]]:
        return self.arithmetic.members if self.arithmetic else []

    @property
    def leads(self) -> Operation | None:
        """How the leading one of values that travel together is chosen, if it is."""
        return self.arithmetic.leads if self.arithmetic else None

    @property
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
        return len(moves.target) > 2 * len(writes) and not again(self.draft) and not self.named_stages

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


def again(draft: Draft) -> str:
    turns = Counter(write.thread for write in draft.writes).values()
    if max(turns) == 1:
        return ""
    return f", {'at most ' if min(turns) < max(turns) else ''}{max(turns):,} times over"


def two_cells(stride: int | None) -> str:
    return "two neighbouring cells" if stride == 1 else f"two cells {stride} apart" if stride else "two cells"


def combining(operation: Operation, what: str, count: int = 2) -> tuple[str, str]:
    if operation in _CHOICES:
        return "keep", f"{_CHOICES[operation][count > 2]} of {what}"
    return _VERBS.get(operation, "combine"), what


class Phrases:
    def __init__(self, threads: int, blocks: int, strips: list[Strip], provenance: Provenance) -> None:
        """`strips` has an entry for each slot."""
        self.threads, self.blocks, self.strips, self.provenance = threads, blocks, strips, provenance

    def phrase(self, seen: Observed) -> Phrase:
        return getattr(self, f"_{seen.draft.kind}")(seen)

    def cell(self, slot: int) -> str:
        return self.strips[slot].cell_name(slot) if slot >= 0 else "another value"

    def number(self, value: int) -> str:
        return number(self.provenance.numbers[value] if value >= 0 else None)

    def result(self, seen: Observed, write: Write) -> str:
        drawn = write.target >= 0
        return self.number(
            seen.played.cells[write.target] if drawn else self.provenance.of_event[write.event]
        )

    def example(self, seen: Observed) -> str:
        if seen.example.target < 0 or seen.played.unsure:
            return ""
        return f", so {self.cell(seen.example.target)} becomes {self.result(seen, seen.example)}"

    def where(self, slot: int) -> str:
        space = self.strips[slot].space if slot >= 0 else "memory"
        return {"register": "a register", "memory": "memory"}.get(space, f"{space} memory")

    def loaded(self, seen: Observed) -> tuple[str, int]:
        """What each thread takes from memory, and the most values that one does."""
        taken: dict[int, set[int]] = {}
        undrawn: Counter[int] = Counter()
        source = self.where(seen.example.sources[0]) if seen.example.sources else "global memory"
        for write in seen.draft.writes:
            own = {slot for slot in write.sources if self.where(slot) == source}
            if own or write.undrawn:
                taken.setdefault(write.thread, set()).update(own)
                undrawn[write.thread] += write.undrawn
        if not taken:
            return "", 0
        counts = [len(reads) + undrawn[thread] for thread, reads in taken.items()]
        most = max(counts)
        what = f"{'at most ' if min(counts) < most else ''}{most:,} values" if most > 1 else "one value"
        return f"{'many values' if most >= MANY else what} from {source}", most

    def _load(self, seen: Observed) -> Phrase:
        (what, most), into = self.loaded(seen), self.where(seen.example.target)
        if not most and seen.stages and CHOOSING.issuperset(seen.stages):
            return "choose", f"a number by comparing values, with the result in {into}", self.example(seen)
        if not most:
            return "set", f"a starting value in {into}", self.example(seen)
        if seen.operation in ("copy", "convert"):
            return seen.operation, f"{what} into {into}", ""
        if most == 1 or all(len(write.reads) + write.undrawn < 2 for write in seen.draft.writes):
            return "compute", f"with {what}, and the result goes into {into}", ""
        verb, what = combining(seen.operation, what, most)
        return verb, f"{what}, with the result in {into}", ""

    def _combine(self, seen: Observed) -> Phrase:
        draft, example, stride = seen.draft, seen.example, seen.stride
        times = again(draft)
        if len(example.sources) < 2:
            if example.sources == [example.target]:
                return "update", f"a cell in place{times}", self.example(seen)
            if seen.operation == "copy":
                return "copy", f"one cell over another{times}", self.example(seen)
            return "compute", f"one cell from another{times}", self.example(seen)
        a, b = sorted(example.sources, key=lambda slot: (slot < 0, slot))[:2]
        if len(draft.writes) > 1 and all(example.target == w.target in w.sources for w in draft.writes):
            verb, what = combining(seen.operation, f"{self.cell(example.target)} and another value")
            return verb, what + times, self.example(seen).replace(self.cell(example.target), "it")
        if stride is None or times or len(draft.writes) == 1:
            named = len(draft.writes) == 1 and a != b and a >= 0
            verb, what = combining(
                seen.operation, f"{self.cell(a)} and {self.cell(b)}" if named else "two values"
            )
            return verb, what + times, self.example(seen)
        verb, what = combining(seen.operation, two_cells(stride))
        given = f"{self.result(seen, example)} in {self.cell(example.target)}"
        return verb, what, f", so {self.cell(a)} and {self.cell(b)} give {given}"

    def _shuffle(self, seen: Observed) -> Phrase:
        other = f"the one {counted(seen.stride, 'lane')} away" if seen.stride else "another lane's"
        verb, what = combining(seen.operation, f"a register and {other}")
        return verb, f"{what}{again(seen.draft)}, with no shared memory", self.example(seen)

    def _atomic(self, seen: Observed) -> Phrase:
        writes = seen.draft.writes
        cells = {write.target for write in writes}
        if seen.choosers:
            verb, what = ("add", f"{number(seen.increment)} to ") if seen.increment else ("update", "")
            return verb, f"{what}the cell that a value picks, atomically{again(seen.draft)}", ""
        where = self.cell(seen.example.target) if len(cells) == 1 else f"one of {len(cells):,} cells"
        if len(cells) > 1 and len({(w.thread, w.target) for w in writes}) > len({w.thread for w in writes}):
            where = f"some of {len(cells):,} cells"
        where = "memory" if -1 in cells else where
        turns = ", one after another" if len(writes) > len(cells) else ""
        return "update", f"{where} atomically{turns}", self.example(seen)

    def _store(self, seen: Observed) -> Phrase:
        example, where = seen.example, self.where(seen.example.target)
        made = {"copy": "", "convert": "converted"}.get(seen.operation, "computed")
        if len(seen.draft.writes) > 1:
            return (
                "write",
                f"a {made} value to {where}{again(seen.draft)}".replace("  ", " "),
                self.example(seen),
            )
        how = f", {made} from {self.cell(example.sources[0])}," if made and example.sources else ""
        place = f"{self.cell(example.target)} in {where}" if example.target >= 0 else where
        return "write", f"{self.result(seen, example)}{how} to {place}", ""
