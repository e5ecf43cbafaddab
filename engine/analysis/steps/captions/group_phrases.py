"""Phrases for values that travel together, and for arithmetic that does more than reduce."""

from ....core.text import counted
from ...operations import CHOOSING
from ...story import MANY
from ...words import listed, number
from ..formulas import Applied, Formula, spelt, template
from ..step_writes import Write
from .phrases import Observed, Phrase, Phrases, again, combining, two_cells

_OF_TWO = {
    "add": ("add", "{1} to {0}", "two values"),
    "subtract": ("subtract", "{1} from {0}", "one value from another"),
    "multiply": ("multiply", "{0} by {1}", "two values"),
    "divide": ("divide", "{0} by {1}", "one value by another"),
    "pow": ("raise", "{0} to the power of {1}", "one value to the power of another"),
    "max": ("keep", "the larger of {0} and {1}", "the larger of two values"),
    "min": ("keep", "the smaller of {0} and {1}", "the smaller of two values"),
}
_NOUNS = {
    "sqrt": "the square root",
    "negate": "the negative",
    "abs": "the size",
    "reciprocal": "the reciprocal",
}
_ANY = "a value"


class GroupPhrases(Phrases):
    def phrase(self, seen: Observed) -> Phrase:
        if seen.members and (seen.draft.kind != "load" or seen.members[0][1:]) and not seen.clears:
            return self._together(seen)
        if seen.arithmetic and seen.operation not in ("copy", "convert"):
            return self._arithmetic(seen, seen.arithmetic.formulas.get(seen.example.target))
        return super().phrase(seen)

    def _together(self, seen: Observed) -> Phrase:
        own = min(seen.members, key=lambda own: own[0].thread)
        cells, values = self._cells(own), _in_brackets([self.result(seen, write) for write in own])
        example = "" if seen.played.unsure else f", so {cells} {'become' if own[1:] else 'becomes'} {values}"
        leads, kind = seen.leads, seen.draft.kind
        follow = ", and what goes with it" if leads and own[1:] else ""
        if kind == "store":
            several = len(seen.members) > 1
            return (
                ("write", counted(len(own), "value"), example)
                if several
                else ("write", f"{values} to {cells}", "")
            )
        if kind == "load":
            what, most = self.loaded(seen)
            if most < 2:
                return "start", f"from {what or 'fixed values'}", example
            verb, what = combining(leads or seen.operation, what, most)
            return verb.replace("combine", "accumulate"), what + follow, example
        if seen.swaps:
            how = "one gets the other's value, and the other their sum"
            return "swap and add", f"{two_cells(seen.stride)}: {how}", example
        lanes = f"{counted(seen.stride, 'lane')} away" if seen.stride else "in another lane"
        if leads or (seen.operation == "keep" and not own[1:]):
            what = f"a register and the one {lanes}" if kind == "shuffle" else two_cells(seen.stride)
            verb, what = combining(leads or "keep", what)
            return verb, what + follow, example
        verb = "add" if seen.operation == "add" else "merge"
        if kind == "shuffle":
            what = f"{len(own)} registers and those" if own[1:] else "a register and the one"
            return verb, f"{what} {lanes}", example
        if not seen.stride:
            return "work", f"out {counted(len(own), 'value')}{' together' if own[1:] else ''}", example
        names = list(dict.fromkeys(self.strips[write.target].name.split("[].")[-1] for write in own))
        what = f"two {_in_brackets(names)}" if len(names) == len(own) > 1 else f"two sets of {len(own)} cells"
        return (
            verb,
            f"{what}, {counted(seen.stride, 'cell')} apart" if own[1:] else two_cells(seen.stride),
            example,
        )

    def _cells(self, own: list[Write]) -> str:
        if own[1:] and all(self.strips[write.target].role == "register" for write in own):
            return f"thread {own[0].thread}'s registers"
        return _in_brackets([self.cell(write.target) for write in own])

    def _tangle(self, seen: Observed) -> tuple[str, str]:
        draft, times = seen.draft, again(seen.draft)
        counts = [len(write.reads) + write.undrawn for write in draft.writes]
        what = (
            f"{'at most ' if min(counts) < max(counts) else ''}{max(counts):,} values"
            if max(counts) > 1
            else _ANY
        )
        what = "many values" if max(counts) >= MANY else what
        if seen.choosers and seen.stages == ["add"]:
            return "add", f"to the cell that a value picks{times}"
        if seen.operation in (*CHOOSING, "add", "multiply") and max(counts) > 1:
            verb, what = combining(seen.operation, what, max(counts))
            return verb, what + times
        if seen.accumulates:
            return "accumulate", self.loaded(seen)[0]
        if not seen.named_stages:
            return "compute", f"with {what}{times}"
        return "apply", f"{listed(seen.stages)} to {what}{times}"

    def _arithmetic(self, seen: Observed, formula: Formula | None) -> Phrase:
        draft, example, times = seen.draft, self.example(seen), again(seen.draft)
        if not isinstance(formula, Applied):
            gathers = draft.kind == "load" and seen.operation != "other"
            return super().phrase(seen) if gathers else (*self._tangle(seen), example)
        read = [self.number(value) for _, value in seen.played.reads[draft.writes.index(seen.example)]]
        example = example.replace(" becomes ", f" becomes {spelt(formula, read)} = ")
        if seen.operation != formula.operation or any(isinstance(each, Applied) for each in formula.operands):
            return *self._tangle(seen), example
        operands = [self._operand(seen, side) for side in range(len(formula.operands))]
        if formula.operation not in _OF_TWO:
            return (
                "take",
                f"{_NOUNS.get(formula.operation, formula.operation)} of {operands[0]}{times}",
                example,
            )
        if formula.operation == "multiply" and template(formula) == "{0} * {0}":
            return "square", operands[0] + times, example
        verb, wording, plain = _OF_TWO[formula.operation]
        if formula.operation in ("add", "multiply") and operands[1] == _ANY:
            operands.reverse()
        if seen.carries:
            operands[1] = f"the carry, {self.cell(seen.broadcast)},"
        picked = "the cell that a value picks" if seen.choosers else _ANY
        what = plain if operands == [_ANY] * 2 else wording.format(*operands).replace(_ANY, picked)
        return verb, what + times, example

    def _operand(self, seen: Observed, side: int) -> str:
        """By name if it is the same in every write."""
        assert seen.arithmetic is not None
        found = set()
        for write in seen.draft.writes:
            formula = seen.arithmetic.formulas.get(write.target)
            each = (
                formula.operands[side] if isinstance(formula, Applied) and formula.operands[side:] else None
            )
            found.add(
                self.cell(write.sources[each])
                if isinstance(each, int)
                else number(each)
                if isinstance(each, float)
                else _ANY
            )
        return found.pop() if len(found) == 1 else _ANY


def _in_brackets(words: list[str]) -> str:
    return f"({', '.join(words)})" if words[1:] else words[0]
