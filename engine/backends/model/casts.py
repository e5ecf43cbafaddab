"""Tells a cast that a kernel means from one that loses part of a reduction's result."""

from ...core.number_types import is_float
from ...core.ptx.kernel import Kernel
from ...core.ptx.parser import parse
from ...core.trace.hazards import Narrowing

_MEETINGS = ("bar", "barrier", "shfl")
_MANY = 8
"""A launch that reads so many values for each that it writes is taken for a reduction."""


def is_meant(cast: Narrowing, kernel: Kernel, data_type: str, read: int, written: int) -> bool:
    """It is, if the line spells it out, the data had no fractions to lose, or the kernel reduces nothing.

    `read` and `written` are the most cells that it reads, and writes, of any one array.
    """
    if cast.loses == "fraction" and (not is_float(data_type) or cast.at.line in kernel.facts.integer_casts):
        return True
    if cast.loses == "digits" and cast.at.line in kernel.facts.float_casts:
        return True
    program = parse(kernel.ptx, kernel.entry)
    meets = any(program.instructions[site].opcode in _MEETINGS for site in program.entry.sites)
    return not (written and (meets or _MANY * written <= read))
