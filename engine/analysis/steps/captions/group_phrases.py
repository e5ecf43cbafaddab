"""Phrases for values that travel together, and for arithmetic that does more than reduce."""

from ....core.text import counted
from ...operations import CHOOSING
from ...words import listed, number
from ..formulas import Applied, Formula, spelt, template
from ..step_writes import Write
from .observed import Observed
from .patterns import part_read
from .phrases import Phrase, Phrases, combining, two_cells, values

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
    "abs": "the absolute value",
    "reciprocal": "the reciprocal",
}
_ANY = "a value"
_LONGEST_WORKING = 64
"""Characters. A longer formula is left to the cell's tooltip."""


class GroupPhrases(Phrases):
    def phrase(self, seen: Observed) -> Phrase:
        if seen.members and (seen.draft.kind != "load" or seen.members[0][1:]) and not seen.clears:
            return self._together(seen)
        if seen.arithmetic and seen.operation not in ("copy", "convert") and not seen.factors:
            return self._arithmetic(seen, seen.arithmetic.formulas.get(seen.example.target))
        return super().phrase(seen)

    def _becomes(self, seen: Observed, write: Write, working: bool = True) -> str:
        """A cell and its new value, with the arithmetic that gives it if that is short."""
        formula = seen.arithmetic.formulas.get(write.target) if seen.arithmetic and working else None
        shown = ""
        if isinstance(formula, Applied):
            reads = seen.played.reads[seen.draft.writes.index(write)]
            operands = [number(self.provenance.numbers[value] if value >= 0 else None) for _, value in reads]
            shown = f"{spelt(formula, operands)} = "
        shown = shown if len(shown) <= _LONGEST_WORKING else ""
        return f"{self.cell(write.target)} becomes {shown}{self.result(seen, write)}"

    def _together(self, seen: Observed) -> Phrase:
        own, leads, kind = min(seen.members, key=lambda own: own[0].thread), seen.leads, seen.draft.kind
        results = [self._becomes(seen, write, working=not (leads or seen.swaps)) for write in own]
        example = "" if seen.played.unsure else f", so {listed(results)}"
        follow = ", and what goes with it" if leads and own[1:] else ""
        if kind == "store" and len(seen.members) > 1:
            return Phrase("write", values([len(own)]), example)
        if kind == "store":
            return Phrase("write", listed([f"{self.result(seen, w)} to {self.cell(w.target)}" for w in own]))
        if kind == "load":
            what, most = self.loaded(seen)
            if not seen.gathers:
                return Phrase("load", what, example) if most else Phrase("set", "starting values", example)
            verb, what = combining(leads or ("add" if seen.operation == "add" else "other"), what, most)
            return Phrase(verb.replace("combine", "accumulate"), what + follow, example)
        if seen.swaps:
            how = "one gets the other's value, and the other gets their sum"
            return Phrase("swap and add", f"{two_cells(seen.stride)}: {how}", example)
        lanes = f"{counted(seen.stride, 'lane')} away" if seen.stride else "in another lane"
        if leads or (seen.operation == "keep" and not own[1:]):
            what = f"a register and the one {lanes}" if kind == "shuffle" else two_cells(seen.stride)
            verb, what = combining(leads or "keep", what)
            return Phrase(verb, what + follow, example)
        verb = "add" if seen.operation == "add" else "merge"
        if kind == "shuffle":
            what = f"{len(own)} registers and those" if own[1:] else "a register and the one"
            return Phrase(verb, f"{what} {lanes}", example)
        if not seen.stride:
            return Phrase("update", f"{len(own)} values together" if own[1:] else "one value", example)
        apart = "side by side" if seen.stride == 1 else f"{seen.stride:,} cells apart"
        return Phrase(
            verb, f"two partial results that are {apart}" if own[1:] else two_cells(seen.stride), example
        )

    def _many_operands(self, seen: Observed) -> tuple[str, str]:
        writes = seen.draft.writes
        counts = [len(write.reads) + write.undrawn for write in writes]
        what, strips = values(counts) if max(counts) > 1 else _ANY, self.read_from(writes)
        if len(strips) == 1 and strips[0].role != "register" and min(counts) > 1 and not seen.played.partial:
            what = part_read(strips[0], writes)
        if seen.choosers and seen.stages == ["add"]:
            return "add", "to the cell that a value picks"
        if seen.operation in (*CHOOSING, "add", "multiply") and max(counts) > 1:
            return combining(seen.operation, what, max(counts))
        if seen.accumulates and seen.gathers:
            return "accumulate", self.loaded(seen)[0]
        if not seen.named_stages:
            return "compute", f"a result from {what}"
        return "apply", f"{listed(seen.stages)} to {what}"

    def _arithmetic(self, seen: Observed, formula: Formula | None) -> Phrase:
        example = self.example(seen) and f", so {self._becomes(seen, seen.example)}"
        if not isinstance(formula, Applied) and seen.draft.kind == "load" and seen.operation != "other":
            return super().phrase(seen)
        if (
            not isinstance(formula, Applied)
            or seen.operation != formula.operation
            or any(isinstance(each, Applied) for each in formula.operands)
        ):
            return Phrase(*self._many_operands(seen), example, of_one_write=True)
        return Phrase(*self._one_operation(seen, formula), example, of_one_write=True)

    def _one_operation(self, seen: Observed, formula: Applied) -> tuple[str, str]:
        operands = [self._operand(seen, side) for side in range(len(formula.operands))]
        if formula.operation not in _OF_TWO:
            return "take", f"{_NOUNS.get(formula.operation, formula.operation)} of {operands[0]}"
        if formula.operation == "multiply" and template(formula) == "{0} * {0}":
            return "square", operands[0]
        verb, wording, plain = _OF_TWO[formula.operation]
        if formula.operation in ("add", "multiply") and operands[1] == _ANY:
            operands.reverse()
        if seen.carries:
            operands[1] = f"the carry, {self.cell(seen.broadcast)},"
        picked = "the cell that a value picks" if seen.choosers else _ANY
        return verb, plain if operands == [_ANY] * 2 else wording.format(*operands).replace(_ANY, picked)

    def _operand(self, seen: Observed, side: int) -> str:
        """An operand by its name or its value, if it is the same in every write."""
        assert seen.arithmetic is not None
        found: set[tuple[str, float] | None] = set()
        for write in seen.draft.writes:
            formula = seen.arithmetic.formulas.get(write.target)
            each = (
                formula.operands[side] if isinstance(formula, Applied) and formula.operands[side:] else None
            )
            if isinstance(each, int):
                found.add(("slot", write.sources[each]))
            else:
                found.add(("constant", each) if isinstance(each, float) else None)
        if len(found) > 1 or (only := found.pop()) is None:
            return _ANY
        return self.cell(int(only[1])) if only[0] == "slot" else number(only[1])
