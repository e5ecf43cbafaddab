"""What the threads of a step do, as the verb and the rest of its caption's first sentence."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ....core.text import counted
from ...operations import CHOOSING, Operation
from ...story import MANY, Strip
from ...words import extreme_name, listed, number
from ..provenance import Provenance
from ..step_writes import Write
from .observed import Observed
from .patterns import part_read, transposes

_CHOICES = {
    "max": ("the larger", "the largest"),
    "min": ("the smaller", "the smallest"),
    "keep": ("one", "one"),
}
_VERBS = {"add": "add", "multiply": "multiply", "multiply-add": "multiply and add"}


class Phrase(NamedTuple):
    verb: str
    rest: str
    example: str = ""
    """A clause that begins ", so"."""
    of_one_write: bool = False
    """Whether it tells one write, of which a thread may make several."""


def two_cells(stride: int | None) -> str:
    return "two neighbouring cells" if stride == 1 else f"two cells {stride} apart" if stride else "two cells"


def values(counts: Iterable[int]) -> str:
    """How many values each thread has, given the counts of all of them."""
    least, most = min(counts := list(counts)), max(counts)
    if most == 1 or most >= MANY:
        return "one value" if most == 1 else "many values"
    return f"at most {most:,} values" if least < most else f"{most:,} values"


def combining(operation: Operation, what: str, count: int = 2) -> tuple[str, str]:
    if operation in _CHOICES:
        return "keep", f"{_CHOICES[operation][count > 2]} of {what}"
    return _VERBS.get(operation, "combine"), what


class Phrases:
    def __init__(self, threads: int, blocks: int, strips: list[Strip], provenance: Provenance) -> None:
        """`strips` has an entry for each slot."""
        self.threads, self.blocks, self.strips, self.provenance = threads, blocks, strips, provenance

    def phrase(self, seen: Observed) -> Phrase:
        return self._products(seen) if seen.factors else getattr(self, f"_{seen.draft.kind}")(seen)

    def is_singular(self, seen: Observed) -> bool:
        """Whether the subject is "thread 3" or "each of the 32 threads", and not "threads 0 to 15"."""
        return len(seen.threads) in (1, self.threads)

    def cell(self, slot: int) -> str:
        return self.strips[slot].cell_name(slot) if slot >= 0 else "another value"

    def number(self, value: int) -> str:
        held = self.provenance.numbers[value] if value >= 0 else None
        name = extreme_name(held) if value in self.provenance.padding else ""
        return f"the {name} possible value" if name else number(held)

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

    def read_from(self, writes: Iterable[Write]) -> list[Strip]:
        """The strips that these writes read, in the story's order."""
        found = {self.strips[slot] for write in writes for slot in write.sources if slot >= 0}
        return sorted(found, key=lambda strip: strip.first)

    def loaded(self, seen: Observed) -> tuple[str, int]:
        """What each thread takes from memory, and the most values that one does."""
        taken: dict[int, set[int]] = {}
        undrawn: Counter[int] = Counter()
        strips, slots = self.strips, [slot for slot in seen.example.sources if slot >= 0]
        first = min(slots, key=lambda slot: strips[slot].role == "register", default=-1)
        space = strips[first].space if slots else "global"
        for write in seen.draft.writes:
            own = [slot for slot in write.sources if slot >= 0 and strips[slot].space == space]
            if own or write.undrawn:
                taken.setdefault(write.thread, set()).update(own)
            if write.undrawn:
                undrawn[write.thread] += write.undrawn
        if not taken:
            return "", 0
        counts = [len(reads) + undrawn.get(thread, 0) for thread, reads in taken.items()]
        return f"{values(counts)} from {self.where(first) if slots else 'global memory'}", max(counts)

    def _products(self, seen: Observed) -> Phrase:
        first, second = (part_read(strip, seen.draft.writes) for strip in seen.factors)
        adding = "adds the products to its sum" if self.is_singular(seen) else "add the products to a sum"
        example = self.example(seen)
        if max(seen.turns) == 1 and self.where(seen.example.target) == "a register":
            example = f", so thread {seen.example.thread}'s sum becomes {self.result(seen, seen.example)}"
        return Phrase("multiply", f"{first} by {second} and {adding}", example, of_one_write=True)

    def _load(self, seen: Observed) -> Phrase:
        (what, most), into = self.loaded(seen), self.where(seen.example.target)
        if into == "a register" and max(seen.turns) > 1:
            into = "registers"
        if not most and seen.stages and CHOOSING.issuperset(seen.stages):
            rest = f"a number by comparing values, with the result in {into}"
            return Phrase("choose", rest, self.example(seen))
        if not most:
            return Phrase("set", f"a starting value in {into}", self.example(seen))
        if seen.operation in ("copy", "convert"):
            return Phrase(
                seen.operation, f"{what} into {into}{self._routes(seen)}", self._copied(seen, False)
            )
        if len(arrays := self.read_from(seen.draft.writes)) > 1:
            what += f" ({listed([strip.name for strip in arrays])})"
        if most == 1 or all(len(write.reads) + write.undrawn < 2 for write in seen.draft.writes):
            return Phrase("compute", f"with {what}, and the result goes into {into}")
        verb, what = combining(seen.operation, what, most)
        return Phrase(verb, f"{what}, with the result in {into}")

    def _routes(self, seen: Observed) -> str:
        """Which array goes into which, where a step fills more than one."""
        strips, writes = (
            self.strips,
            (w for w in seen.working if w.sources and min(w.target, *w.sources) >= 0),
        )
        routes = dict.fromkeys((strips[write.sources[0]], strips[write.target]) for write in writes)
        if len(routes) < 2 or any(target.role == "register" for _, target in routes):
            return ""
        return f": {listed([f'from {source.name} into {target.name}' for source, target in routes])}"

    def _copied(self, seen: Observed, always: bool) -> str:
        """An example that names both cells. Unless `always`, only for a copy between two 2-D arrays."""
        if not (always or self.strips[seen.example.target].indexing.shape):
            return ""
        copies = [w for w in seen.played.kept if len(w.sources) == 1 and min(w.target, *w.sources) >= 0]
        if not copies or seen.played.unsure or len(self.read_from(copies)) > 1:
            return ""
        write = seen.example if seen.example in copies[:1] else copies[0]
        if transposes(copies, self.strips):  # the first cell lies on the diagonal, and would show nothing
            write = copies[1]
        if not (always or self.strips[write.sources[0]].indexing.shape):
            return ""
        target, source = self.cell(write.target), self.cell(write.sources[0])
        return f", so {target} gets the {self.result(seen, write)} in {source}"

    def _combine(self, seen: Observed) -> Phrase:
        draft, example, stride = seen.draft, seen.example, seen.stride
        if len(example.sources) < 2:
            if example.sources == [example.target]:
                return Phrase("update", "a cell in place", self.example(seen), of_one_write=True)
            if seen.operation == "copy":
                return Phrase("copy", "one cell over another", self.example(seen), of_one_write=True)
            return Phrase("compute", "one cell from another", self.example(seen), of_one_write=True)
        a, b = sorted(example.sources, key=lambda slot: (slot < 0, slot))[:2]
        if len(draft.writes) > 1 and all(example.target == w.target in w.sources for w in draft.writes):
            verb, what = combining(seen.operation, f"{self.cell(example.target)} and another value")
            result = self.example(seen).replace(self.cell(example.target), "it")
            return Phrase(verb, what, result, of_one_write=True)
        if seen.operation == "add" and all(
            len(set(w.sources)) == 1 and w.sources[0] >= 0 for w in seen.working
        ):
            return Phrase("double", "a value", self.example(seen), of_one_write=True)
        of_cells = (
            b >= 0 and a != b and "register" not in {each.role for each in self.read_from(seen.working)}
        )
        if not (stride or of_cells) or max(seen.turns) > 1 or len(draft.writes) == 1:
            named = len(draft.writes) == 1 and a != b and a >= 0
            what = f"{self.cell(a)} and {self.cell(b)}" if named else "two values"
            return Phrase(*combining(seen.operation, what), self.example(seen), of_one_write=True)
        given = f"{self.result(seen, example)} in {self.cell(example.target)}"
        verb, what = combining(seen.operation, two_cells(stride))
        return Phrase(verb, what, f", so {self.cell(a)} and {self.cell(b)} give {given}")

    def _shuffle(self, seen: Observed) -> Phrase:
        other = f"the one {counted(seen.stride, 'lane')} away" if seen.stride else "another lane's"
        verb, what = combining(seen.operation, f"a register and {other}")
        return Phrase(verb, f"{what}, with no shared memory", self.example(seen), of_one_write=True)

    def _atomic(self, seen: Observed) -> Phrase:
        writes = seen.draft.writes
        cells = {write.target for write in writes}
        verb, what = ("add", "a value to ") if seen.operation == "add" else ("update", "")
        if seen.increment:
            what = f"{number(seen.increment)} to "
        if seen.choosers:
            return Phrase(verb, f"{what}the cell that a value picks, atomically", of_one_write=True)
        where = self.cell(seen.example.target) if len(cells) == 1 else f"one of {len(cells):,} cells"
        where = "memory" if -1 in cells else where
        turns = ", one after another" if len(writes) > len(cells) else ""
        return Phrase(verb, f"{what}{where} atomically{turns}", self.example(seen), of_one_write=True)

    def _store(self, seen: Observed) -> Phrase:
        example, where, writes = seen.example, self.where(seen.example.target), seen.draft.writes
        made = {"copy": "", "convert": "converted"}.get(seen.operation, "computed")
        if len(writes) == 1:
            how = f", {made} from {self.cell(example.sources[0])}," if made and example.sources else ""
            place = f"{self.cell(example.target)} in {where}" if example.target >= 0 else where
            return Phrase("write", f"{self.result(seen, example)}{how} to {place}")
        if made:
            return Phrase("write", f"a {made} value to {where}", self.example(seen), of_one_write=True)
        origins = {self.where(write.sources[0] if write.sources else -1) for write in writes}
        if len(origins) > 1 or origins & {"memory", "a register"}:
            return Phrase("write", f"{values(seen.turns)} to {where}", self.example(seen))
        source = origins.pop()
        if source == where and len(arrays := self.read_from(writes)) == 1:
            source, where = arrays[0].name, self.strips[example.target].name
        rest = f"{values(seen.turns)} from {source} to {where}"
        return Phrase("copy", rest, self._copied(seen, True) or self.example(seen))
