"""Phrases for values that travel together, and for arithmetic that does more than reduce."""

from ....core.text import counted
from ...operations import CHOOSING
from ...story import MANY
from ...words import listed, number
from ..formulas import Applied, Formula, spelt, template
from ..step_writes import Write
from .phrases import Phrase, Phrases, Told, again, combining, two_cells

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
    def phrase(self, told: Told) -> Phrase:
        if told.members and (told.draft.kind != "load" or told.members[0][1:]) and not told.clears:
            return self._together(told)
        if told.workings and told.operation not in ("copy", "convert"):
            return self._arithmetic(told, told.workings.formulas.get(told.example.target))
        return super().phrase(told)

    def _together(self, told: Told) -> Phrase:
        own = min(told.members, key=lambda own: own[0].thread)
        cells, values = self._cells(own), _in_brackets([self.result(told, write) for write in own])
        example = f", so {cells} {'become' if own[1:] else 'becomes'} {values}" * (not told.played.unsure)
        leads, kind = told.workings and told.workings.leads, told.draft.kind
        follow = ", and what goes with it" * bool(leads and own[1:])
        if kind == "store":
            several = len(told.members) > 1
            return (
                ("write", counted(len(own), "value"), example)
                if several
                else ("write", f"{values} to {cells}", "")
            )
        if kind == "load":
            what, most = self.loaded(told)
            if most < 2:
                return "start", f"from {what or 'fixed values'}", example
            verb, what = combining(leads or told.operation, what, most)
            return verb.replace("combine", "accumulate"), what + follow, example
        if told.swaps:
            how = "one gets the other's value, and the other their sum"
            return "swap and add", f"{two_cells(told.stride)}: {how}", example
        lanes = f"{counted(told.stride, 'lane')} away" if told.stride else "in another lane"
        if leads or (told.operation == "keep" and not own[1:]):
            what = f"a register and the one {lanes}" if kind == "shuffle" else two_cells(told.stride)
            verb, what = combining(leads or "keep", what)
            return verb, what + follow, example
        verb = "add" if told.operation == "add" else "merge"
        if kind == "shuffle":
            what = f"{len(own)} registers and those" if own[1:] else "a register and the one"
            return verb, f"{what} {lanes}", example
        if not told.stride:
            return "work", f"out {counted(len(own), 'value')}{' together' * bool(own[1:])}", example
        names = list(dict.fromkeys(self.strips[write.target].name.split("[].")[-1] for write in own))
        what = f"two {_in_brackets(names)}" if len(names) == len(own) > 1 else f"two sets of {len(own)} cells"
        return (
            verb,
            f"{what}, {counted(told.stride, 'cell')} apart" if own[1:] else two_cells(told.stride),
            example,
        )

    def _cells(self, own: list[Write]) -> str:
        if own[1:] and all(self.strips[write.target].role == "register" for write in own):
            return f"thread {own[0].thread}'s registers"
        return _in_brackets([self.cell(write.target) for write in own])

    def _tangle(self, told: Told) -> tuple[str, str]:
        draft, times = told.draft, again(told.draft)
        counts = [len(write.reads) + write.undrawn for write in draft.writes]
        what = (
            f"{'at most ' * (min(counts) < max(counts))}{max(counts):,} values" if max(counts) > 1 else _ANY
        )
        what = "many values" if max(counts) >= MANY else what
        if told.choosers and told.stages == ["add"]:
            return "add", f"to the cell that a value picks{times}"
        if told.operation in (*CHOOSING, "add", "multiply") and max(counts) > 1:
            verb, what = combining(told.operation, what, max(counts))
            return verb, what + times
        if told.accumulates:
            return "accumulate", self.loaded(told)[0]
        if not told.named_stages:
            return "compute", f"with {what}{times}"
        return "apply", f"{listed(told.stages)} to {what}{times}"

    def _arithmetic(self, told: Told, formula: Formula | None) -> Phrase:
        draft, example, times = told.draft, self.example(told), again(told.draft)
        if not isinstance(formula, Applied):
            gathers = draft.kind == "load" and told.operation != "other"
            return super().phrase(told) if gathers else (*self._tangle(told), example)
        read = [self.number(value) for _, value in told.played.reads[draft.writes.index(told.example)]]
        example = example.replace(" becomes ", f" becomes {spelt(formula, read)} = ")
        if told.operation != formula.operation or any(isinstance(each, Applied) for each in formula.operands):
            return *self._tangle(told), example
        operands = [self._operand(told, side) for side in range(len(formula.operands))]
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
        if told.carries:
            operands[1] = f"the carry, {self.cell(told.broadcast)},"
        picked = "the cell that a value picks" if told.choosers else _ANY
        what = plain if operands == [_ANY] * 2 else wording.format(*operands).replace(_ANY, picked)
        return verb, what + times, example

    def _operand(self, told: Told, side: int) -> str:
        """By name if it is the same in every write."""
        assert told.workings is not None
        found = set()
        for write in told.draft.writes:
            formula = told.workings.formulas.get(write.target)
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
