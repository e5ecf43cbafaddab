"""The words for a kernel whose author writes programs and masks, and never sees a thread."""

from ....core.text import counted
from ....core.trace import hazards
from ....core.trace.hazards import DroppedInput, Hazard, OutOfBounds, Race
from .races import loses_update, was_lost
from .wording import DOES, Wording, Words

_WIDEN = (
    "Convert the values to a wider type before they are combined, as in .to(tl.float32) or .to(tl.int64)."
)
_NEUTRAL = {"max": '-float("inf")', "min": 'float("inf")'}


def in_triton(hazard: Hazard, tell: Wording, usual: Words) -> Words:
    """`usual` are the words for CUDA, which already call a thread by its program."""
    match hazard:
        case OutOfBounds(outside="array"):
            reads = hazard.at.action == "read"
            other = ", and an other= that does not change the result" if reads else ""
            advice = (
                "A program works on its whole block of offsets, also where that runs past the end. Give this "
                f"{'load' if reads else 'store' if hazard.at.action == 'write' else 'atomic'} a mask, as in "
                f"mask=offsets < n{other}. If it has one, check its bound and the strides."
            )
            return usual._replace(headline="An offset outside its tensor", advice=advice)
        case Race():
            return _race(hazard, tell, usual)
        case DroppedInput():
            return _dropped(hazard, tell, usual)
        case hazards.StrayConstant() | hazards.EndsAtStart():
            op = (
                ("max" if hazard.larger else "min")
                if isinstance(hazard, hazards.EndsAtStart)
                else tell.trace.op
            )
            advice = (
                "Where a mask is false, a load gives its other= value, and that takes part in the reduction. "
                f"Use {_NEUTRAL.get(op or '', '0')} there, and to start a total or an output."
            )
            return usual._replace(headline="The wrong padding or starting value", advice=advice)
        case hazards.FloatOverflow() | hazards.Wraparound() | hazards.DoesNotFit() | hazards.Absorbed():
            return usual._replace(advice=_WIDEN)
        case hazards.Narrowing():
            advice = (
                f"tl.store converts to its tensor's type. Keep the output and totals in {tell.trace.dtype}."
            )
            return usual._replace(advice=advice)
        case hazards.EmptyGrid():
            return Words(
                "The launch has no programs",
                "The grid on this line works out to 0, so the kernel never runs. The run that is shown has "
                "enough programs to cover the input.",
                "Round the division up, with triton.cdiv.",
                has_moment=False,
            )
        case hazards.RepeatedInput():
            return usual._replace(advice="Check the offsets, so that each value falls to one program, once.")
        case hazards.WrongInputs():
            advice = (
                "Check the offsets, the strides and the mask, and that BLOCK or a loop covers the whole row."
            )
            return usual._replace(advice=advice)
        case hazards.AnswerNeverStored():
            return usual._replace(what="no program writes the cell that should hold the answer.")
    return usual


def _race(hazard: Race, tell: Wording, usual: Words) -> Words:
    a, b = (hazard.at, hazard.other) if hazard.other.action == "read" else (hazard.other, hazard.at)
    cell = tell.cell(hazard)
    if hazard.reach < 2:
        return _in_a_program(hazard, tell)
    if hazard.lacks:
        return usual
    if loses_update(hazard):
        why = "Each read the old value before the other had written, so one update was lost"
        could = "If both read before either writes, one update is lost"
        return Words(
            "An update is lost" if was_lost(hazard) else "An update can be lost",
            f"{tell.who(a)} and {tell.who(b)} both update {cell} on line {a.line}. Programs run at the same "
            f"time. {why if was_lost(hazard) else could}.",
            "Use tl.atomic_add, or let each program store a result of its own and combine those afterwards.",
        )
    what = (
        f"{tell.who(a)} {DOES[a.action]} {cell} on line {a.line}, and {tell.who(b)} {DOES[b.action]} it on "
        f"line {b.line}. Programs run in any order, so either can come first."
    )
    if hazard.same_value:
        what += " They write the same value, so this did no harm here."
        return Words("Many programs write one value", what, "Let one program do the store.")
    advice = "Give each program cells of its own, by tl.program_id, or use an atomic such as tl.atomic_add."
    if {a.action, b.action} == {"write", "atomic"}:
        advice = "Set the starting value before the launch, not in the kernel."
    return Words("Two programs race for one cell", what, advice)


def _in_a_program(hazard: Race, tell: Wording) -> Words:
    a, b, cell = hazard.other, hazard.at, tell.cell(hazard)
    if a.site == b.site or (a.line == b.line and a.action == b.action):
        return Words(
            "One store writes a cell twice",
            f"{tell.who(a)} stores different values to {cell} on line {a.line}, and either can come last.",
            "Give each value an offset of its own, or reduce the values first, as with tl.sum.",
        )
    return Words(
        "A program races with itself",
        f"{tell.who(a)} {DOES[a.action]} {cell} on line {a.line}, and {DOES[b.action]} it on line {b.line}. "
        f"Triton has given these to different threads ({a.thread} and {b.thread}), and nothing makes the "
        "second wait for the first.",
        "Keep the value in a variable, or put tl.debug_barrier() between the two.",
    )


def _dropped(hazard: DroppedInput, tell: Wording, usual: Words) -> Words:
    what = usual.what.replace("no thread", "no program")
    if hazard.fate == "beyond-grid":
        programs = counted(tell.trace.passes[hazard.at.launch].blocks, "program")
        what = f"{what.rpartition(' The launch has')[0]} The grid has {programs}, and more would read on."
        return usual._replace(what=what, advice="Round the grid up, as in triton.cdiv(n, BLOCK).")
    advice = "Check that every partial result is combined, with += in a loop, and is then stored."
    if hazard.fate in ("never-read", "skipped"):
        advice = (
            "tl.arange(0, BLOCK) covers only BLOCK values. Make BLOCK at least as long as the row, with "
            "triton.next_power_of_2, or loop over the row. Check the mask and the grid too."
        )
    return usual._replace(what=what, advice=usual.advice and advice)
