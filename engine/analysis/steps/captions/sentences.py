"""A sentence or two for each step, made from what its threads did."""

import numpy as np

from ....core.text import counted
from ...story import OddRead
from ...words import capitalised, listed, threads_named
from ..step_writes import Write
from .group_phrases import GroupPhrases
from .phrases import Told

_QUEUE = 6
_URGENCY = ("stale", "overwritten", "foreign")


class Captioner(GroupPhrases):
    def caption(self, told: Told) -> str:
        writes = told.working
        active = np.unique([write.thread for write in writes])
        verb, rest, example = self.phrase(told)
        if len(active) in (1, self.threads):
            verb = " and ".join(v[:-1] + "ies" if v.endswith("y") else v + "s" for v in verb.split(" and "))
        else:
            verb = f"each {verb}"
        race = self._race(told, told.before)
        sentence = f"{threads_named(active, self.threads)} {verb} {rest}{'' if race else example}."
        sentence = capitalised(sentence) if told.stride is None else f"Stride {told.stride}: {sentence}"
        return " ".join(filter(None, [sentence, race, self._losses(told), *self._remarks(told)]))

    def _race(self, told: Told, before: np.ndarray) -> str:
        """The most telling read that a race spoilt: one that goes into a result, and got another number."""
        kept = {write.event for write in told.played.kept}
        spoilt = [(write, odd) for write, odd in told.played.odd_reads if odd.raced]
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
        if passing := len({w.thread for w in told.draft.writes}) - len({w.thread for w in told.working}):
            others = "One more thread only passes" if passing == 1 else f"{passing:,} more threads only pass"
            remarks += [f"{others} a value on."] * (told.draft.kind != "load")
        if told.draft.kind == "load" and (example.reads or example.undrawn) and not told.members:
            constants = {w.target for w in played.kept if not (w.reads or w.undrawn) and w.target >= 0}
            filled = {self.strips[w.target] for w in played.kept if (w.reads or w.undrawn) and w.target >= 0}
            if constants:
                values, many = played.cells[sorted(constants)].tolist(), len(constants) > 1
                pads = self.provenance.padding.issuperset(values) and len(set(map(self.number, values))) == 1
                pads &= all(self.strips[slot] in filled for slot in constants)
                noun = "more register" if self.strips[min(constants)].role == "register" else "more cell"
                what = f"padded with {self.number(values[0])}" if pads else "given a starting value"
                remarks.append(f"{counted(len(constants), noun)} {'are' if many else 'is'} {what}.")
        if told.spoilt >= 0:
            cell = f"The {self.number(played.cells[told.spoilt])} in {self.cell(told.spoilt)}"
            remarks.append(f"{cell} is made from an unknown value: on a GPU it could be anything.")
        if told.choosers and told.draft.kind == "atomic":
            remarks.append(self._queue(told))
        if any(write.undrawn for write in played.kept):
            remarks.append("Some of the values are not drawn.")
        if told.choosers:  # its first sentence names no result
            return remarks
        if told.unexplained and self.blocks > 1 and self.where(example.target) == "global memory":
            remarks.append("That includes its starting value, and other blocks' updates so far.")
        elif told.unexplained and any(write.sources[1] >= 0 for write in played.kept):
            remarks.append("That includes values that are not drawn.")
        return remarks

    def _queue(self, told: Told) -> str:
        moves = told.played.moves
        cells, lengths = np.unique(moves.target[moves.target >= 0], return_counts=True)
        if lengths.max(initial=0) < 2 or len(moves.target) < len(told.draft.writes):
            return ""
        rows = np.flatnonzero(moves.target == cells[lengths.argmax()])
        queue = [str(thread) for thread in moves.thread[rows[np.argsort(moves.turn[rows])]]]
        who = listed(queue) if len(queue) <= _QUEUE else f"{', '.join(queue[: _QUEUE - 1])}, ..."
        order = f": threads {who}, in that order" * bool(moves.turn[rows].min() >= 0)
        cell = self.cell(moves.target[rows[0]])
        return f"The longest queue is for {cell}, with {len(queue):,} turns{order}."
