"""The words for an access outside an array, and for a value that nothing set."""

from ....core.text import counted
from ....core.trace.hazards import (
    OutOfBounds,
    SameMemory,
    StrayIndex,
    UnsetVariable,
    UnwrittenRead,
)
from ...struct_arrays import element_bytes, located
from .wording import DOES, Wording, Words


def out_of_bounds(hazard: OutOfBounds, tell: Wording) -> Words:
    nbytes, size, width = hazard.array_bytes, hazard.cell_bytes, hazard.access_bytes
    element = element_bytes(tell.trace, hazard)
    does = f"{tell.who(hazard.at)} {DOES[hazard.at.action]}"
    cell, on_gpu = (
        tell.cell(hazard),
        "A GPU may stop with an illegal address, or silently use memory that is not the array's.",
    )
    if hazard.outside == "wild":
        return Words(
            "An address outside every array",
            f"{does} an address that belongs to no array. {on_gpu}",
            "Check the index and the pointer that it is added to.",
        )
    if hazard.outside == "misaligned":
        what = (
            f"{does} {width} bytes at {cell}, whose address is not a multiple of {width}. A GPU stops with "
            "a misaligned address."
        )
        return Words("A misaligned access", what, "Start wide accesses on a multiple of their size.")
    needed = tell.trace.shared_needed
    if hazard.outside == "dynamic" and 0 <= hazard.cell * size < needed:
        what = (
            f"{does} {cell}, but the launch gave {counted(nbytes, 'byte')} of dynamic shared memory: "
            f"room for {counted(nbytes // element, 'cell')} of {element} bytes. {on_gpu}"
        )
        advice = (
            f"The kernel fills {needed:,} bytes. Give it that many at the launch: "
            f"{tell.spelling['launch'].format(needed)}."
        )
        return Words("Too little shared memory" if nbytes else "Shared memory was never sized", what, advice)
    what = f"{does} {cell}, but {hazard.array} has only {counted(nbytes // element, 'cell')}. {on_gpu}"
    return Words("An index outside its array", what, _keeping_inside(hazard, tell))


def _keeping_inside(hazard: OutOfBounds, tell: Wording) -> str:
    at, threads = hazard.at, tell.threads(hazard.at)
    _, index = located(tell.trace, hazard)
    if hazard.space == "shared" and at.block and index == at.block * threads + at.thread:
        return (
            f"The index is the thread's place in the grid, and each block has its own {hazard.array}. Use "
            f"its place in the block, {tell.spelling['thread']}: a guard or a larger array would not help."
        )
    if hazard.space == "shared" and at.action == "write" and index == at.thread:
        return f"Each thread fills a cell. Give {hazard.array} one for each of the {threads:,} threads."
    return "Check the index. If it is right, guard the access with an if that keeps the index in range."


def stray_index(hazard: StrayIndex, tell: Wording) -> Words:
    which = {1: "second", 2: "third"}.get(hazard.axis, "last")
    what = (
        f"{tell.who(hazard.at)} uses {hazard.index:,} as the {which} index of {hazard.array}, but that index "
        f"must be from 0 to {hazard.length - 1:,}. The access lands in another row of the array, so a GPU "
        "reports no error."
    )
    advice = f"Check that the indices are in the right order, and that the {which} one stays in range."
    return Words("An index runs into another row", what, advice, has_moment=False)


def same_memory(hazard: SameMemory, tell: Wording) -> Words:
    first, second = hazard.overwritten, hazard.overwriter
    what = (
        f"the arrays {first} and {second} are the same memory, because every dynamic shared array starts at "
        f"the same byte. When {tell.who(hazard.at)} writes {second} here, it overwrites "
        f"{first}[{hazard.cell}], which {tell.who(hazard.other, hazard.at)} then reads on line "
        f"{hazard.other.line}."
    )
    advice = (
        f"Declare one dynamic array and cut it in two: {tell.spelling['cut'].format(first, second)}, where "
        f"count is the number of cells in {first}. Give the launch enough bytes for both."
    )
    return Words("Two shared arrays are the same memory", what, advice)


def unset_variable(hazard: UnsetVariable, tell: Wording) -> Words:
    if hazard.at_declaration:
        what = (
            f"this line declares {hazard.array} with no starting value, and {tell.who(hazard.at)} uses that "
            "value before setting it. A local variable or array does not start at zero. The compiler may "
            "choose any value, so the answer can be right today and wrong after a small change."
        )
        advice = f"Set {hazard.array}, or each of its cells, to {tell.identity} before it is used."
        return Words("A variable has no starting value", what, advice, has_moment=False)
    what = (
        f"{tell.who(hazard.at)} uses a variable that it never set, which holds whatever its register "
        "held before."
    )
    return Words("A variable is never set", what, f"Give it a starting value on every path: {tell.identity}.")


def unwritten_read(hazard: UnwrittenRead, tell: Wording) -> Words:
    effect = "goes into the result" if hazard.reaches_output else "decides a branch or an address"
    cell = tell.cell(hazard) if hazard.space != "local" else f"a cell of {hazard.array}"
    what = (
        f"{tell.who(hazard.at)} reads {cell}, which nothing has written, and the value {effect}. Memory "
        "does not start at zero: it holds whatever was left there."
    )
    return Words(
        "A cell is read that nobody wrote",
        what,
        f"Write every cell before it is read; threads with no input can write {tell.identity}.",
    )
