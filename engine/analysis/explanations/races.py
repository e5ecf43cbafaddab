"""The words for two accesses that nothing puts in order."""

from ...trace.hazards import Race
from .telling import DOES, Teller, Words


def loses_update(race: Race) -> bool:
    """Whether two threads each read a cell and write it back on one line, as `+=` does."""
    writers, readers = (
        {(t.block, t.thread) for t in race.timeline if t.action == a} for a in ("write", "read")
    )
    return len(writers) > 1 and writers <= readers and race.other.line == race.at.line


def race(hazard: Race, tell: Teller) -> Words:
    a, b, cell = hazard.other, hazard.at, f"{hazard.array}[{hazard.cell}]"
    a, b = (b, a) if a.action == "read" else (a, b)
    also = " also" if a.action == b.action else ""
    what = (
        f"{tell.who(a)} {DOES[a.action]} {cell} on line {a.line}, and {tell.who(b, a)}{also} "
        f"{DOES[b.action]} it on line {b.line}"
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
            f"Put {tell.spelling['syncwarp']} between the two, where all lanes reach it, or pass the "
            "value with a shuffle"
        )
    else:
        why = "No barrier lies between the two, and warps run in any order"
        advice = f"Put {tell.spelling['barrier']} between the two, where every thread of the block reaches it"
    if a.block != b.block and {a.action, b.action} == {"write", "atomic"}:
        advice = "Set the starting value before the launch, not in the kernel"
    if hazard.same_value:
        what += ". They write the same value, so this did no harm here, but it is still a race."
        return Words("Many threads write one value", what, "Let one thread do the write.")
    if loses_update(hazard):
        what = f"{tell.who(a)} and {tell.who(b, a)} both update {cell} on line {a.line}"
        why = "Each reads the old value before the other has written, so one update is lost"
        lost = (
            f"Use an atomic such as {tell.spelling['atomic']}, or give each "
            f"{'block' if a.block != b.block else 'thread'} a cell of its own and combine those "
            "afterwards."
        )
        # An atomic is no help against a plain access on another line.
        rivals = (
            h for h in tell.trace.hazards if (h.kind, h.array, h.reach) == (hazard.kind, hazard.array, 2)
        )
        elsewhere = any(side and side.line != a.line for h in rivals for side in (h.at, h.other))
        return Words("An update is lost", f"{what}. {why}.", f"{advice}." if elsewhere else lost)
    between = "blocks" if a.block != b.block else "threads"
    return Words(
        f"Two {between} race for one cell", f"{what}. {why}, so either can come first.", f"{advice}."
    )
