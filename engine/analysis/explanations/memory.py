"""The words for an access outside an array, and for a value that nothing set."""

import math

from ...core.text import counted
from ...trace.hazards import OutOfBounds, UnsetVariable, UnwrittenRead
from .telling import DOES, Teller, Words


def out_of_bounds(hazard: OutOfBounds, tell: Teller) -> Words:
    nbytes, size, width = hazard.array_bytes, hazard.cell_bytes, hazard.access_bytes
    does = f"{tell.who(hazard.at)} {DOES[hazard.at.action]}"
    cell, on_gpu = (
        f"{hazard.array}[{hazard.cell}]",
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
            f"{does} {width} bytes at {cell}, whose address is no multiple of {width}. A GPU stops with "
            "a misaligned address."
        )
        return Words("A misaligned access", what, "Start wide accesses on a multiple of their size.")
    threads = math.prod(tell.trace.passes[hazard.at.launch].block)
    if (
        hazard.outside == "dynamic"
        and hazard.cell >= 0
        and (nbytes < threads * size or hazard.at.barriers == 0)
    ):
        needed = tell.trace.shared_needed
        what = (
            f"{does} {cell}, but the launch gave {counted(nbytes, 'byte')} of dynamic shared memory: "
            f"room for {counted(nbytes // size, 'cell')} of {size} bytes. {on_gpu}"
        )
        advice = (
            f"The kernel reaches {needed:,} bytes. Give it those at the launch: "
            f"{tell.spelling['launch'].format(needed)}."
        )
        return Words("Too little shared memory" if nbytes else "Shared memory was never sized", what, advice)
    what = f"{does} {cell}, but {hazard.array} has only {counted(nbytes // size, 'cell')}. {on_gpu}"
    advice = "Guard this access, so that only threads whose index is inside the array make it"
    return Words(
        "An index outside its array",
        what,
        f"{advice}{', or make the array large enough for the block' * (hazard.kind == 'oob-shared')}.",
    )


def unset_variable(hazard: UnsetVariable, tell: Teller) -> Words:
    what = (
        f"{tell.who(hazard.at)} uses a variable that it never set, which holds whatever its register "
        "held before."
    )
    return Words("A variable is never set", what, f"Give it a starting value on every path: {tell.identity}.")


def unwritten_read(hazard: UnwrittenRead, tell: Teller) -> Words:
    effect = "goes into the result" if hazard.reaches_output else "decides a branch or an address"
    cell = f"{hazard.array}[{hazard.cell}]" if hazard.space != "local" else f"a cell of {hazard.array}"
    what = (
        f"{tell.who(hazard.at)} reads {cell}, which nothing has written, and the value {effect}. Memory "
        "does not start at zero: it holds whatever was left there."
    )
    return Words(
        "A cell is read that nobody wrote",
        what,
        f"Write every cell before it is read; threads with no input should write {tell.identity}.",
    )
