"""A sentence or two for each step, made from what its threads did."""

import numpy as np

from ....core.text import counted
from ...story import OddRead
from ...words import capitalised, listed, threads_named
from ..step_costs import Clash
from ..step_writes import Write
from .group_phrases import GroupPhrases
from .observed import Observed
from .patterns import transposes
from .phrases import values

_QUEUE = 6
_TERMS = {
    "shuffle": "A lane is one of the 32 threads of a warp.",
    "atomic": "No other thread can interrupt an atomic update.",
}
_URGENCY = ("stale", "overwritten", "foreign")


class Captioner(GroupPhrases):
    def caption(self, seen: Observed, ways: int, clash: Clash | None, first_of_kind: bool) -> str:
        """`ways` and `clash` are of its worst bank conflict. The first step of a kind explains its terms."""
        verb, rest, example, of_one_write = self.phrase(seen)
        if self.is_singular(seen):
            verb = " and ".join(v[:-1] + "ies" if v.endswith("y") else v + "s" for v in verb.split(" and "))
        else:
            verb = f"each {verb}"
        race = self._race(seen, seen.before)
        sentence = f"{threads_named(seen.threads, self.threads)} {verb} {rest}{'' if race else example}."
        sentences = [capitalised(sentence) if seen.stride is None else f"Stride {seen.stride}: {sentence}"]
        if of_one_write and max(seen.turns) > 1:
            sentences.append(self._repeats(seen))
        sentences += [race, self._losses(seen), *self._remarks(seen)]
        if clash and not race:
            (first, second), bank = clash
            sentences.append(
                f"Threads {first} and {second} both want bank {bank} of shared memory, so they take turns: "
                f"a {ways}-way bank conflict."
            )
        if first_of_kind and not race and not seen.choosers:
            sentences.append(_TERMS.get(seen.draft.kind, ""))
        return " ".join(filter(None, sentences))

    def writes_shared(self, seen: Observed) -> bool:
        return any(w.target >= 0 and self.strips[w.target].space == "shared" for w in seen.draft.writes[:1])

    def _repeats(self, seen: Observed) -> str:
        least, most = min(seen.turns), max(seen.turns)
        who = "It" if len(seen.turns) == 1 else "Each thread"
        if seen.factors:
            return f"{who} has {'at most ' if least < most else ''}{most:,} such sums."
        if len({(write.thread, write.target) for write in seen.draft.writes}) == len(seen.draft.writes):
            return f"{who} does this for {values(seen.turns)}."
        return f"{who} does this {'at most ' if least < most else ''}{most:,} times."

    def _race(self, seen: Observed, before: np.ndarray) -> str:
        """The most telling read that a race spoilt: one that goes into a result, and got another number."""
        kept = {write.event for write in seen.played.kept}
        spoilt = [(write, odd) for write, odd in seen.played.odd_reads if odd.raced]
        if not spoilt:
            return ""

        def dullness(each: tuple[Write, OddRead]) -> tuple[int, ...]:
            write, odd = each
            unchanged = self.number(odd.value) == self.number(before[odd.slot])
            return _URGENCY.index(odd.kind), write.event not in kept, unchanged, odd.thread

        _, odd = min(spoilt, key=dullness)
        got, cell = self.number(odd.value), self.cell(odd.slot)
        count = sum(other.kind == odd.kind for _, other in spoilt)
        write = f"thread {odd.writer} writes in step {odd.step}"
        if odd.kind == "stale":
            missed = f"the {self.number(before[odd.slot])} that {write}"
            what = f"reads {'' if got == 'garbage' else 'a stale '}{got} from {cell}, missing {missed}"
        elif odd.kind == "overwritten":
            what = f"reads {cell} too late, and gets the {got} that {write}"
        else:
            what = f"finds {got} in {cell}, written from outside this block"
        others = {"stale": "are stale", "overwritten": "are too late", "foreign": "find such a value"}[
            odd.kind
        ]
        return f"Thread {odd.thread} {what}." + (f" In all, {count:,} reads {others}." if count > 1 else "")

    def _losses(self, seen: Observed) -> str:
        lost, count = seen.played.lost, len(seen.draft.writes)
        if seen.played.unsure:
            return "The writes overwrite one another, and the GPU's record does not say which came last."
        if not lost:
            return ""
        return f"Of the {count:,} writes, {lost:,} {'is' if lost == 1 else 'are'} overwritten and lost."

    def _remarks(self, seen: Observed) -> list[str]:
        played, example, remarks = seen.played, seen.example, []
        if passing := len({w.thread for w in seen.draft.writes}) - len({w.thread for w in seen.working}):
            others = "One more thread only passes" if passing == 1 else f"{passing:,} more threads only pass"
            if seen.draft.kind != "load":
                remarks.append(f"{others} a value on.")
        if seen.draft.kind == "load" and (example.reads or example.undrawn) and not seen.members:
            constants = {w.target for w in played.kept if not (w.reads or w.undrawn) and w.target >= 0}
            filled = {self.strips[w.target] for w in played.kept if (w.reads or w.undrawn) and w.target >= 0}
            if constants:
                held, many = played.cells[sorted(constants)].tolist(), len(constants) > 1
                pads = self.provenance.padding.issuperset(held) and len(set(map(self.number, held))) == 1
                pads &= all(self.strips[slot] in filled for slot in constants)
                noun = "more register" if self.strips[min(constants)].role == "register" else "more cell"
                what = f"padded with {self.number(held[0])}" if pads else "given a starting value"
                remarks.append(f"{counted(len(constants), noun)} {'are' if many else 'is'} {what}.")
        if seen.operation in ("copy", "convert") and transposes(played.kept, self.strips):
            copy = next(write for write in played.kept if write.sources)
            source, target = self.strips[copy.sources[0]], self.strips[copy.target]
            remarks.append(f"Rows of {source.name} become columns of {target.name}.")
        if seen.spoilt >= 0:
            cell = f"The {self.number(played.cells[seen.spoilt])} in {self.cell(seen.spoilt)}"
            remarks.append(f"{cell} is made from an unknown value: on a GPU it could be anything.")
        if seen.choosers and seen.draft.kind == "atomic":
            remarks.append(self._queue(seen))
        if seen.factors and any(write.undrawn for write in played.kept):
            remarks.append("Not every thread's products are drawn.")
        elif any(write.undrawn for write in played.kept):
            remarks.append("Some of the values are not drawn.")
        if seen.choosers:  # its first sentence names no result
            return remarks
        if seen.unexplained and self.blocks > 1 and self.where(example.target) == "global memory":
            remarks.append("That includes its starting value, and other blocks' updates so far.")
        elif seen.unexplained and any(write.sources[1] >= 0 for write in played.kept):
            remarks.append("That includes values that are not drawn.")
        return remarks

    def _queue(self, seen: Observed) -> str:
        moves = seen.played.moves
        cells, lengths = np.unique(moves.target[moves.target >= 0], return_counts=True)
        if lengths.max(initial=0) < 2 or len(moves.target) < len(seen.draft.writes):
            return ""
        rows = np.flatnonzero(moves.target == cells[lengths.argmax()])
        queue = [str(thread) for thread in moves.thread[rows[np.argsort(moves.turn[rows])]]]
        who = listed(queue) if len(queue) <= _QUEUE else f"{', '.join(queue[: _QUEUE - 1])}, ..."
        order = f": threads {who}, in that order" if moves.turn[rows].min() >= 0 else ""
        cell = self.cell(moves.target[rows[0]])
        return f"The longest queue is for {cell}, with {len(queue):,} turns{order}."
