"""The words for each hazard: what happened, to which thread and cell, why it is wrong, and what to change."""

from typing import NamedTuple

import numpy as np

from ..core.text import counted
from ..trace.data import Access, Hazard, Trace
from .story import WARP
from .words import capitalised, number


class Words(NamedTuple):
    headline: str
    what: str
    advice: str
    has_moment: bool = True
    """Whether it happens in one step."""


_SPELLING = {
    "numba": {
        "barrier": "cuda.syncthreads()", "syncwarp": "cuda.syncwarp()", "atomic": "cuda.atomic.add",
        "launch": "kernel[blocks, threads, 0, {}]: Numba takes the stream first, then the bytes",
    },
    "cuda": {
        "barrier": "__syncthreads()", "syncwarp": "__syncwarp()", "atomic": "atomicAdd",
        "launch": "kernel<<<blocks, threads, {}>>>",
    },
}  # fmt: skip
_DOES = {"read": "reads", "write": "writes", "atomic": "atomically updates", "": "uses"}
_IDENTITY = {
    "max": "-infinity (for integers, the lowest one)",
    "min": "+infinity (for integers, the highest one)",
}


def _exact(value: int | float) -> str:
    """With enough digits to tell a float32 from the float64 that it was rounded from."""
    return number(value) if isinstance(value, int) else f"{value:,.10g}"


def loses_update(race: Hazard) -> bool:
    """Whether two threads each read a cell and write it back on one line, as `+=` does."""
    writers, readers = (
        {(t.block, t.thread) for t in race.timeline if t.action == a} for a in ("write", "read")
    )
    return (
        len(writers) > 1 and writers <= readers and race.other is not None and race.other.line == race.at.line
    )


class Explainer:
    def __init__(self, trace: Trace) -> None:
        self.trace, self.spelling = trace, _SPELLING[trace.language]
        self.identity = _IDENTITY.get(trace.op or "", "0")

    def explain(self, hazard: Hazard) -> Words:
        family = {
            "race": self._race,
            "oob": self._out_of_bounds,
            "uninit": self._unwritten,
            "barrier": self._barrier,
            "bad": self._shuffle,
            "narrowing": self._narrowing,
            "overflow": self._overflow,
        }
        words = family.get(hazard.kind.partition("-")[0], self._miscount)(hazard)
        vague = hazard.detail in ("constant", "never-stored", "stored", "never-read")
        return words._replace(what=capitalised(words.what), has_moment=words.has_moment and not vague)

    def who(self, access: Access, beside: Access | None = None) -> str:
        if beside and (beside.launch, beside.block) == (access.launch, access.block):
            return f"thread {access.thread}"
        block = f" of block {access.block}" if self.trace.passes[access.launch].grid != (1, 1, 1) else ""
        return f"thread {access.thread}{block}{f' in pass {access.launch}' if access.launch else ''}"

    def _race(self, hazard: Hazard) -> Words:
        a, b, cell = hazard.other or hazard.at, hazard.at, f"{hazard.array}[{hazard.cell}]"
        a, b = (b, a) if a.action == "read" else (a, b)
        also = " also" if a.action == b.action else ""
        what = (
            f"{self.who(a)} {_DOES[a.action]} {cell} on line {a.line}, and {self.who(b, a)}{also} "
            f"{_DOES[b.action]} it on line {b.line}"
        )
        if hazard.reach == 2:
            why = "Blocks run in any order, and a barrier holds only the threads of one block"
            advice = (
                "Let each block write a cell of its own, in an array that no block is reading, and combine "
                "those in a second launch"
            )
        elif hazard.reach == 0:
            why = (
                "They share a warp, but its lanes need not move in step, and the compiler may keep a cell "
                "in a register"
            )
            advice = (
                f"Put {self.spelling['syncwarp']} between the two, where all lanes reach it, or pass the "
                "value with a shuffle"
            )
        else:
            why = "No barrier lies between the two, and warps run in any order"
            advice = (
                f"Put {self.spelling['barrier']} between the two, where every thread of the block reaches it"
            )
        if a.block != b.block and {a.action, b.action} == {"write", "atomic"}:
            advice = "Set the starting value before the launch, not in the kernel"
        if hazard.detail == "same-value":
            what += ". They write the same value, so this did no harm here, but it is still a race."
            return Words("Many threads write one value", what, "Let one thread do the write.")
        if loses_update(hazard):
            what = f"{self.who(a)} and {self.who(b, a)} both update {cell} on line {a.line}"
            why = "Each reads the old value before the other has written, so one update is lost"
            lost = (
                f"Use an atomic such as {self.spelling['atomic']}, or give each "
                f"{'block' if a.block != b.block else 'thread'} a cell of its own and combine those "
                "afterwards."
            )
            # An atomic is no help against a plain access on another line.
            rivals = (
                h for h in self.trace.hazards if (h.kind, h.array, h.reach) == (hazard.kind, hazard.array, 2)
            )
            elsewhere = any(side and side.line != a.line for h in rivals for side in (h.at, h.other))
            return Words("An update is lost", f"{what}. {why}.", f"{advice}." if elsewhere else lost)
        between = "blocks" if a.block != b.block else "threads"
        return Words(
            f"Two {between} race for one cell", f"{what}. {why}, so either can come first.", f"{advice}."
        )

    def _out_of_bounds(self, hazard: Hazard) -> Words:
        nbytes, size, width = map(int, hazard.numbers)
        does = f"{self.who(hazard.at)} {_DOES[hazard.at.action]}"
        cell, on_gpu = (
            f"{hazard.array}[{hazard.cell}]",
            "A GPU may stop with an illegal address, or silently use memory that is not the array's.",
        )
        if hazard.detail == "wild":
            return Words(
                "An address outside every array",
                f"{does} an address that belongs to no array. {on_gpu}",
                "Check the index and the pointer that it is added to.",
            )
        if hazard.detail == "misaligned":
            what = (
                f"{does} {width} bytes at {cell}, whose address is no multiple of {width}. A GPU stops with "
                "a misaligned address."
            )
            return Words("A misaligned access", what, "Start wide accesses on a multiple of their size.")
        threads = int(np.prod(self.trace.passes[hazard.at.launch].block))
        if (
            hazard.detail == "dynamic"
            and hazard.cell >= 0
            and (nbytes < threads * size or hazard.at.barriers == 0)
        ):
            needed = self.trace.shared_needed
            what = (
                f"{does} {cell}, but the launch gave {counted(nbytes, 'byte')} of dynamic shared memory: "
                f"room for {counted(nbytes // size, 'cell')} of {size} bytes. {on_gpu}"
            )
            advice = (
                f"The kernel reaches {needed:,} bytes. Give it those at the launch: "
                f"{self.spelling['launch'].format(needed)}."
            )
            return Words(
                "Too little shared memory" if nbytes else "Shared memory was never sized", what, advice
            )
        what = f"{does} {cell}, but {hazard.array} has only {counted(nbytes // size, 'cell')}. {on_gpu}"
        advice = "Guard this access, so that only threads whose index is inside the array make it"
        return Words(
            "An index outside its array",
            what,
            f"{advice}{', or make the array large enough for the block' * (hazard.kind == 'oob-shared')}.",
        )

    def _unwritten(self, hazard: Hazard) -> Words:
        if hazard.detail == "register":
            what = (
                f"{self.who(hazard.at)} uses a variable that it never set, which holds whatever its "
                "register held before."
            )
            return Words(
                "A variable is never set", what, f"Give it a starting value on every path: {self.identity}."
            )
        effect = "goes into the result" if hazard.numbers[0] else "decides a branch or an address"
        cell = f"{hazard.array}[{hazard.cell}]" if hazard.detail != "local" else f"a cell of {hazard.array}"
        what = (
            f"{self.who(hazard.at)} reads {cell}, which nothing has written, and the value {effect}. Memory "
            "does not start at zero: it holds whatever was left there."
        )
        return Words(
            "A cell is read that nobody wrote",
            what,
            f"Write every cell before it is read; threads with no input should write {self.identity}.",
        )

    def _barrier(self, hazard: Hazard) -> Words:
        if hazard.other is None:
            return self._shuffle(hazard)
        here, threads = hazard.numbers
        does = (
            "has already left the kernel"
            if hazard.detail == "left"
            else f"waits at another, on line {hazard.other.line}"
        )
        what = (
            f"Only {here} of {threads} threads reach this barrier: {self.who(hazard.at)} waits here, "
            f"while {self.who(hazard.other, hazard.at)} {does}. "
            "CUDA leaves that undefined: the block may hang, or go on before its cells are ready."
        )
        advice = (
            f"Move {self.spelling['barrier']} out of any branch or loop whose condition differs between "
            "threads, and do not return before it: guard the work, not the barrier."
        )
        return Words("Only some threads reach the barrier", what, advice)

    def _shuffle(self, hazard: Hazard) -> Words:
        who = f"{self.who(hazard.at)} (lane {hazard.at.thread % WARP})"
        if hazard.detail == "absent-lane":
            effect = "goes into the result" if hazard.numbers[0] else "decides a branch or an address"
            what = (
                f"{who} takes a value from lane {hazard.cell}, which takes no part in the shuffle. That "
                f"value is undefined, and it {effect}."
            )
            return Words(
                "A value from an absent lane",
                what,
                f"Let all 32 lanes shuffle, with {self.identity} in those that have no input, or ignore "
                "values from lanes that are not there.",
            )
        mask = f"{int(hazard.numbers[0]):#x}"
        if hazard.detail == "mask-omits":
            what = f"{who} takes part, but the mask {mask} does not name it, which CUDA leaves undefined."
            return Words(
                "The mask leaves out a lane",
                what,
                "Name every lane that takes part: 0xffffffff for a whole warp.",
            )
        what = (
            f"{who} waits for the lanes in the mask {mask}, but {hazard.numbers[1]} of them never come "
            "here, so the warp may hang."
        )
        return Words(
            "The mask names lanes that never come",
            what,
            "Move this out of the branch, so that all the lanes named reach it, or name only those that do.",
        )

    def _narrowing(self, hazard: Hazard) -> Words:
        before, after, bits = hazard.numbers
        target = f"a {bits}-bit {'float' if hazard.detail.startswith('to-float') else 'integer'}"
        advice = (
            f"Use the data's own type, {self.trace.dtype}, for the shared array and for every variable that "
            "holds a partial result."
        )
        if hazard.detail.endswith("latent"):
            what = (
                f"{self.who(hazard.at)} turns {number(before)} into {target}. These values survive that, "
                f"but other {self.trace.dtype} data would lose its fractions."
            )
            return Words("Fractions would be lost", what, advice)
        what = f"{self.who(hazard.at)} turns {_exact(before)} into {target}, which makes it {_exact(after)}."
        return Words(
            "A value loses its range"
            if hazard.detail == "cut"
            else "A value loses its fraction"
            if hazard.detail == "to-integer"
            else "A value loses digits",
            what,
            advice,
        )

    def _overflow(self, hazard: Hazard) -> Words:
        who, (a, b, *rest) = self.who(hazard.at), hazard.numbers
        advice = (
            "Keep the running total, the shared array and the output in a wider type, or scale the data down."
        )
        if hazard.detail == "float":
            return Words(
                "The total overflows to infinity",
                f"{who} combines {number(a)} and {number(b)}, which is more than the type can hold, and "
                "gets infinity.",
                advice,
            )
        if hazard.detail == "cut":
            return Words(
                "The total does not fit its type",
                f"{who} puts {number(a)} into {rest[0]} bits, which cannot hold it and make it {number(b)}.",
                advice,
            )
        sign, exact = {"add": ("+", a + b), "sub": ("-", a - b)}.get(hazard.detail, ("x", a * b))
        what = (
            f"{who} computes {number(a)} {sign} {number(b)} = {number(exact)}, which {rest[1]} bits cannot "
            f"hold, so it wraps around to {number(rest[0])}."
        )
        return Words("The total does not fit its type", what, advice)

    def _miscount(self, hazard: Hazard) -> Words:
        at, other, source = hazard.at, hazard.other or hazard.at, f"{hazard.array}[{hazard.cell}]"
        if hazard.detail == "constant":
            what = (
                f"the constant {number(hazard.numbers[0])}, which is not an input, enters on this line and "
                "reaches the answer."
            )
            return Words(
                "The wrong starting value",
                what,
                f"Start from, and pad with, the value that changes nothing: {self.identity}. That goes "
                "for the output's first value too.",
            )
        if hazard.detail == "never-stored":
            return Words(
                "The answer is never written",
                "no thread writes the cell that should hold the answer.",
                "Check the condition on the final store, and where the result is expected.",
            )
        if hazard.detail == "stored":
            return Words(
                "The answer is wrong",
                f"{self.who(at)} writes it here.",
                "Check that the kernel computes the operation that was asked for.",
            )
        inputs = f"{hazard.count:,} of the inputs"
        if hazard.detail == "repeated":
            what = (
                f"{inputs} {'is' if hazard.count == 1 else 'are'} counted more than once. {source} arrives "
                f"{hazard.numbers[0]} times: {self.who(other)} uses it on line {other.line}, and "
                f"{self.who(at, other)} again here."
            )
            return Words(
                "Inputs are counted twice",
                what,
                "Check the indices and the loop bounds, so that each value is taken by one thread, once.",
            )
        causes = {other.kind for other in self.trace.hazards} - {"wrong-result"}
        if causes:  # which say why
            return Words(
                "Inputs are dropped", f"{inputs} never reach the answer, starting with {source}.", "", False
            )
        cell = f"{hazard.home}[{hazard.numbers[0]}]" if hazard.numbers else ""
        fate, advice = {
            "never-read": (
                "no thread ever reads it",
                "Launch enough threads for n, or loop over the array, and check the bounds test.",
            ),
            "overwritten": (
                f"it gets as far as {cell}, which {self.who(at)} overwrites here",
                "Combine with what the cell holds, or give each writer a cell of its own.",
            ),
            "left-in-cell": (
                f"it gets as far as {cell}, written on line {other.line}, and nothing reads that cell again",
                "Make the tree cover every cell that holds a partial result: check its first stride, "
                "its last, and an odd number of cells.",
            ),
        }.get(
            hazard.detail,
            (
                f"it gets as far as a register of {self.who(at)}, and no further",
                "Check that this thread's partial result is stored or passed on.",
            ),
        )
        return Words(
            "Inputs are dropped",
            f"{inputs} never {'reaches' if hazard.count == 1 else 'reach'} the answer. The first is "
            f"{source}: {fate}.",
            advice,
        )
