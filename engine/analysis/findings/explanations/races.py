"""The words for two accesses that nothing puts in order."""

from ....core.geometry import WARP
from ....core.trace.hazards import Race
from ...cell_names import answer_cell_named
from ...words import number
from .wording import DOES, Wording, Words

_LACKS = {
    "fence": (
        "One block signals the other with an atomic or a flag, but with no fence, the signal can arrive "
        "before the data",
        "Put {fence} between the write and the atomic or flag that announces it.",
    ),
    "device-fence": (
        "There is a fence after the first access, but it only works within its own block",
        "Put {fence} between the write and the atomic or flag that announces it. It works for all blocks.",
    ),
    "acquire": (
        "The first block releases a flag, but the second reads that flag without acquiring it",
        "Read the flag with acquire order (acq_rel, for an update), or put {fence} just after the read.",
    ),
    "wait": (
        "The blocks use flags, but neither thread waits for a flag that the other raises after its access",
        "Wait for the flag that is raised after the data is written. With a counter, only the block that "
        "draws the last ticket may go on.",
    ),
    "device-atomic": (
        "An atomic whose scope is one block is not atomic for other blocks",
        "Use an atomic for the whole device, such as {atomic}.",
    ),
}


def loses_update(race: Race) -> bool:
    """Whether two threads each read a cell and write it back on one line, as `+=` does."""
    writers, readers = (
        {(t.block, t.thread) for t in race.timeline if t.action == a} for a in ("write", "read")
    )
    return len(writers) > 1 and writers <= readers and race.other.line == race.at.line


def was_lost(race: Race) -> bool:
    """Whether, in this run, one of the two wrote over what the other had written, unread."""
    return any(touch.lost for touch in race.timeline)


def race(hazard: Race, tell: Wording) -> Words:
    words, failing = _race(hazard, tell), tell.trace.failing_schedule
    if failing is None or hazard.same_value or hazard.lacks == "coherent-read":
        return words
    races = (each for each in tell.trace.hazards if isinstance(each, Race) and not each.same_value)
    if hazard.reach < max(each.reach for each in races):  # said once, where it is most likely to belong
        return words
    answer = "the answer" if failing.index is None else answer_cell_named(tell.trace, failing.index)
    shown = (
        f"The answer was right only by luck. If the threads run in another order (the schedule "
        f"“{failing.schedule}”), {answer} is {number(failing.value)}, and should be "
        f"{number(failing.expected)}."
    )
    return words._replace(afterwards=shown)


def _stale_read(hazard: Race, tell: Wording) -> Words:
    read, write = hazard.at, hazard.other
    what = (
        f"{tell.who(read)} reads {tell.cell(hazard)} through the read-only cache, but "
        f"{tell.who(write, read)} wrote that cell on line {write.line}, in the same launch. That cache is "
        "not updated while a kernel runs, even by a fence or a barrier, so the read may give the old value."
    )
    advice = (
        "Use an ordinary read. Leave out __ldg, and do not read this array through a const __restrict__ "
        "pointer, for which the compiler uses that cache by itself."
    )
    return Words("A cached read may be out of date", what, advice)


def _race(hazard: Race, tell: Wording) -> Words:
    if hazard.lacks == "coherent-read":
        return _stale_read(hazard, tell)
    a, b, cell = hazard.other, hazard.at, tell.cell(hazard)
    a, b = (b, a) if a.action == "read" else (a, b)
    also = " also" if a.action == b.action else ""
    what = (
        f"{tell.who(a)} {DOES[a.action]} {cell} on line {a.line}, and {tell.who(b, a)}{also} "
        f"{DOES[b.action]} it on line {b.line}"
    )
    headline = f"Two {'blocks' if hazard.reach == 2 else 'threads'} race for one cell"
    if hazard.same_value:
        what += ". They write the same value, so this did no harm here, but it is still a race."
        return Words("Many threads write one value", what, "Let one thread do the write.")
    if hazard.lacks:
        why, advice = _LACKS[hazard.lacks]
        return Words(headline, f"{what}. {why}.", advice.format_map(tell.spelling))
    if loses_update(hazard):
        return _lost_update(
            hazard, tell, f"{tell.who(a)} and {tell.who(b, a)} both update {cell} on line {a.line}"
        )
    if hazard.one_statement and a.action == b.action:
        return Words(
            "Many threads write one cell",
            f"{what}. They write different values, and either can come last.",
            f"No barrier can help. Let one thread store, under {tell.spelling['first']}, or give "
            "each thread a cell of its own.",
        )
    why, advice = _between_blocks(hazard) if hazard.reach == 2 else _in_a_block(hazard, tell)
    return Words(headline, f"{what}. {why}, so either can come first.", advice)


def _between_blocks(hazard: Race) -> tuple[str, str]:
    why = "Blocks run in any order, and a barrier waits only for the threads of one block"
    if {hazard.at.action, hazard.other.action} == {"write", "atomic"}:
        return why, "Set the starting value before the launch, not in the kernel."
    return why, (
        "Let each block write a cell of its own, in an array that no block is reading, and combine "
        "those in a second launch."
    )


def _in_a_block(hazard: Race, tell: Wording) -> tuple[str, str]:
    # In a block of one warp every race is between lanes, and a warp barrier would fail in a larger block.
    in_warp = hazard.reach == 0 and tell.threads(hazard.at) > WARP
    barrier = tell.spelling["syncwarp" if in_warp else "barrier"]
    where = "where all lanes reach it" if in_warp else "where every thread of the block reaches it"
    if hazard.one_statement:
        advice = f"Split it: read into a variable, {barrier}, write, and {barrier} again, {where}."
        return "Both are in one statement, and nothing makes all its reads come before its writes", advice
    or_shuffle = ", or pass the value with a shuffle" if in_warp else ""
    advice = f"Put {barrier} between the two, {where}{or_shuffle}."
    if hazard.reach:
        return "No barrier lies between the two, and warps run in any order", advice
    why = (
        "They are in one warp, but its lanes need not run in step, and the compiler may keep a cell in a "
        "register"
    )
    return why, advice


def _lost_update(hazard: Race, tell: Wording, what: str) -> Words:
    advice = (
        f"Use an atomic such as {tell.spelling['atomic']}, or give each "
        f"{'block' if hazard.reach == 2 else 'thread'} a cell of its own and combine those afterwards."
    )
    # An atomic is no help against a plain access on another line.
    rivals = (h for h in tell.trace.hazards if (h.kind, h.array, h.reach) == (hazard.kind, hazard.array, 2))
    if any(side and side.line != hazard.at.line for h in rivals for side in (h.at, h.other)):
        advice = _between_blocks(hazard)[1]
    if was_lost(hazard):
        why = "Each read the old value before the other had written, so one update was lost"
        return Words("An update is lost", f"{what}. {why}.", advice)
    why = (
        "Here these two happened to take turns, but nothing makes them: if both read before either writes, "
        "one update is lost"
    )
    return Words("An update can be lost", f"{what}. {why}.", advice)
