"""A sentence or two for each step, made from what its threads did."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..core.text import counted
from .moves import Played
from .operations import Operation
from .provenance import Provenance
from .step_writes import Draft, Write
from .story import MANY, OddRead, Strip
from .words import capitalised, number, threads_named

_CHOICES = {"max": ("larger", "largest"), "min": ("smaller", "smallest")}
_VERBS = {"add": "add", "multiply": "multiply", "multiply-add": "multiply and add"}
_URGENCY = ("stale", "overwritten", "foreign")


@dataclass(frozen=True, eq=False)
class Told:
    """What a caption is made from."""

    draft: Draft
    played: Played
    operation: Operation
    stride: int | None
    example: Write
    unexplained: bool
    """Whether atomics left more in their cells than is drawn going in."""


class Captioner:
    def __init__(self, threads: int, blocks: int, strips: list[Strip], provenance: Provenance) -> None:
        """`strips` has an entry for each slot."""
        self.threads, self.blocks, self.strips, self.provenance = threads, blocks, strips, provenance

    def cell(self, slot: int) -> str:
        return self.strips[slot].cell_name(slot) if slot >= 0 else "another value"

    def caption(self, told: Told, before: np.ndarray) -> str:
        """`before` is the cells as the step begins."""
        writes = told.draft.writes
        if told.draft.kind == "load":  # a thread that only pads does not copy
            writes = [write for write in writes if write.reads or write.undrawn] or writes
        active = np.unique([write.thread for write in writes])
        verb, rest, example = getattr(self, f"_{told.draft.kind}")(told)
        if len(active) in (1, self.threads):
            verb = " and ".join(v[:-1] + "ies" if v.endswith("y") else v + "s" for v in verb.split(" and "))
        else:
            verb = f"each {verb}"
        race = self._race(told, before)
        sentence = f"{threads_named(active, self.threads)} {verb} {rest}{'' if race else example}."
        sentence = capitalised(sentence) if told.stride is None else f"Stride {told.stride}: {sentence}"
        return " ".join(filter(None, [sentence, race, self._losses(told), *self._remarks(told)]))

    def _number(self, value: int) -> str:
        return number(self.provenance.numbers[value] if value >= 0 else None)

    def _result(self, told: Told, write: Write) -> str:
        drawn = write.target >= 0
        return self._number(
            told.played.cells[write.target] if drawn else self.provenance.of_event[write.event]
        )

    def _example(self, told: Told) -> str:
        if told.example.target < 0 or told.played.unsure:
            return ""
        return f", so {self.cell(told.example.target)} becomes {self._result(told, told.example)}"

    def _where(self, slot: int) -> str:
        space = self.strips[slot].space if slot >= 0 else "memory"
        return {"register": "a register", "memory": "memory"}.get(space, f"{space} memory")

    def _load(self, told: Told) -> tuple[str, str, str]:
        example, into = told.example, self._where(told.example.target)
        taken: dict[int, set[int]] = {}
        undrawn: Counter[int] = Counter()
        source = self._where(example.sources[0]) if example.sources else "global memory"
        for write in told.draft.writes:
            own = {slot for slot in write.sources if self._where(slot) == source}
            if own or write.undrawn:
                taken.setdefault(write.thread, set()).update(own)
                undrawn[write.thread] += write.undrawn
        if not taken:
            return "set", f"a starting value in {into}", self._example(told)
        counts = [len(reads) + undrawn[thread] for thread, reads in taken.items()]
        most = max(counts)
        what = f"{'at most ' * (min(counts) < most)}{most:,} values" if most > 1 else "one value"
        what = f"{'many values' if most >= MANY else what} from {source}"
        if told.operation in ("copy", "convert"):
            return told.operation, f"{what} into {into}", ""
        if most == 1 or all(len(write.reads) + write.undrawn < 2 for write in told.draft.writes):
            return "compute", f"with {what}, and the result goes into {into}", ""
        verb, what = _combining(told.operation, what, most)
        return verb, f"{what}, with the result in {into}", ""

    def _combine(self, told: Told) -> tuple[str, str, str]:
        draft, example, stride = told.draft, told.example, told.stride
        again = _again(draft)
        if len(example.sources) < 2:
            if example.sources == [example.target]:
                return "update", f"a cell in place{again}", self._example(told)
            if told.operation == "copy":
                return "copy", f"one cell over another{again}", self._example(told)
            return "compute", f"one cell from another{again}", self._example(told)
        a, b = sorted(example.sources, key=lambda slot: (slot < 0, slot))[:2]
        if len(draft.writes) > 1 and all(example.target == w.target in w.sources for w in draft.writes):
            verb, what = _combining(told.operation, f"{self.cell(example.target)} and another value")
            return verb, what + again, self._example(told).replace(self.cell(example.target), "it")
        if stride is None or again or len(draft.writes) == 1:
            named = len(draft.writes) == 1 and a != b and a >= 0
            verb, what = _combining(
                told.operation, f"{self.cell(a)} and {self.cell(b)}" if named else "two values"
            )
            return verb, what + again, self._example(told)
        verb, what = _combining(
            told.operation, f"two cells {stride} apart" if stride > 1 else "two neighbouring cells"
        )
        given = f"{self._result(told, example)} in {self.cell(example.target)}"
        return verb, what, f", so {self.cell(a)} and {self.cell(b)} give {given}"

    def _shuffle(self, told: Told) -> tuple[str, str, str]:
        other = f"the one {counted(told.stride, 'lane')} away" if told.stride else "another lane's"
        verb, what = _combining(told.operation, f"a register and {other}")
        return verb, f"{what}{_again(told.draft)}, with no shared memory", self._example(told)

    def _atomic(self, told: Told) -> tuple[str, str, str]:
        writes = told.draft.writes
        cells = {write.target for write in writes}
        where = self.cell(told.example.target) if len(cells) == 1 else f"one of {len(cells):,} cells"
        if len(cells) > 1 and len({(w.thread, w.target) for w in writes}) > len({w.thread for w in writes}):
            where = f"some of {len(cells):,} cells"
        where = "memory" if -1 in cells else where
        turns = ", one after another" if len(writes) > len(cells) else ""
        return "update", f"{where} atomically{turns}", self._example(told)

    def _store(self, told: Told) -> tuple[str, str, str]:
        example, where = told.example, self._where(told.example.target)
        made = {"copy": "", "convert": "converted"}.get(told.operation, "computed")
        if len(told.draft.writes) > 1:
            return "write", f"a {made} value to {where}".replace("  ", " "), self._example(told)
        how = f", {made} from {self.cell(example.sources[0])}," if made and example.sources else ""
        place = f"{self.cell(example.target)} in {where}" if example.target >= 0 else where
        return "write", f"{self._result(told, example)}{how} to {place}", ""

    def _race(self, told: Told, before: np.ndarray) -> str:
        """The most telling read that a race spoilt: one that goes into a result, and got another number."""
        kept = {write.event for write in told.played.kept}
        spoilt = [(write, odd) for write, odd in told.played.odd_reads if odd.raced]
        if not spoilt:
            return ""

        def dullness(each: tuple[Write, OddRead]) -> tuple[int, ...]:
            write, odd = each
            unchanged = self._number(odd.value) == self._number(before[odd.slot])
            return _URGENCY.index(odd.kind), write.event not in kept, unchanged, odd.thread

        _, odd = min(spoilt, key=dullness)
        got, cell = self._number(odd.value), self.cell(odd.slot)
        count = sum(other.kind == odd.kind for _, other in spoilt)
        write = f"thread {odd.writer} writes in step {odd.step}"
        if odd.kind == "stale":
            missed = f"the {self._number(before[odd.slot])} that {write}"
            what = f"reads {'a stale ' * (got != 'garbage')}{got} from {cell}, missing {missed}"
        elif odd.kind == "overwritten":
            what = f"reads {cell} too late, and gets the {got} that {write}"
        else:
            what = f"finds {got} in {cell}, written from outside this block"
        others = {"stale": "are stale", "overwritten": "are too late", "foreign": "find such a value"}[
            odd.kind
        ]
        return f"Thread {odd.thread} {what}." + f" In all, {count:,} reads {others}." * (count > 1)

    def _losses(self, told: Told) -> str:
        lost, count = told.played.lost, len(told.draft.writes)
        if told.played.unsure:
            return "The writes overwrite one another, and the GPU's record does not say which came last."
        return (
            f"Of the {count:,} writes, {lost:,} {'is' if lost == 1 else 'are'} overwritten and lost."
            * bool(lost)
        )

    def _remarks(self, told: Told) -> list[str]:
        played, example, remarks = told.played, told.example, []
        if told.draft.kind == "load" and (example.reads or example.undrawn):
            constants = {w.target for w in played.kept if not (w.reads or w.undrawn) and w.target >= 0}
            filled = {self.strips[w.target] for w in played.kept if (w.reads or w.undrawn) and w.target >= 0}
            if constants:
                values, many = played.cells[sorted(constants)].tolist(), len(constants) > 1
                pads = self.provenance.padding.issuperset(values) and len(set(map(self._number, values))) == 1
                pads &= all(self.strips[slot] in filled for slot in constants)
                noun = "more register" if self.strips[min(constants)].role == "register" else "more cell"
                what = f"padded with {self._number(values[0])}" if pads else "given a starting value"
                remarks.append(f"{counted(len(constants), noun)} {'are' if many else 'is'} {what}.")
        if any(write.undrawn for write in played.kept):
            remarks.append("Some of the values are not drawn.")
        if told.unexplained and self.blocks > 1 and self._where(example.target) == "global memory":
            remarks.append("That includes its starting value, and other blocks' updates so far.")
        elif told.unexplained and any(write.sources[1] >= 0 for write in played.kept):
            remarks.append("That includes values that are not drawn.")
        return remarks


def _again(draft: Draft) -> str:
    turns = Counter(write.thread for write in draft.writes).values()
    return f", {'at most ' * (min(turns) < max(turns))}{max(turns):,} times over" * (max(turns) > 1)


def _combining(operation: Operation, what: str, count: int = 2) -> tuple[str, str]:
    if operation in _CHOICES:
        return "keep", f"the {_CHOICES[operation][count > 2]} of {what}"
    return _VERBS.get(operation, "combine"), what
