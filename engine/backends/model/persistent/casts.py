"""Tells a cast that a kernel means from one that loses part of a reduction's result."""

import re
from collections.abc import Sequence

from ....core.number_types import is_float
from ....core.ptx.kernel import Kernel
from ....core.ptx.parser import parse
from ....core.trace.hazards import Narrowing
from .usage import Argument

_MEETINGS = ("bar", "barrier", "shfl")
_MANY = 8
"""A launch that reads so many values for each that it writes is taken for a reduction."""
_WHOLE = r"(?:unsigned|signed|char|short|int|long|size_t|u?int\d+(?:_t)?)"
_WRITTEN_CAST = re.compile(
    rf"\((?:\s*{_WHOLE}\b)+\s*\)(?!\s*(?:thread|block|grid|[*),;]))|static_cast\s*<\s*{_WHOLE}\b|\b{_WHOLE}\s*\("
    r"|\b__(?:float|double|half)2u?(?:int|ll)_|\b(?:floor|ceil|trunc|l*round|l*rint)f?\s*\("
)
"""The PTX of a cast that the author wrote is that of one which a wrong type brings about."""
_WRITTEN_ROUNDING = re.compile(
    r"(?:\(\s*float\s*\)|(?:static_cast\s*<\s*float\s*>|\b(?:float(?:16|32)|__(?:float|double)2\w+))\s*\()"
    r"(?!\s*-?[\d.])"
)


def is_meant(cast: Narrowing, kernel: Kernel, data_type: str, arguments: Sequence[Argument]) -> bool:
    """It is, if the line spells it out, the data had no fractions to lose, or the kernel reduces nothing."""
    line = "".join(kernel.source.split("\n")[cast.at.line - 1 : cast.at.line])
    if cast.loses == "fraction" and (not is_float(data_type) or _WRITTEN_CAST.search(line)):
        return True
    if cast.loses == "digits" and _WRITTEN_ROUNDING.search(line):
        return True
    program = parse(kernel.ptx, kernel.entry)
    meets = any(program.instructions[site].opcode in _MEETINGS for site in program.entry.sites)
    written = max((each.writes for each in arguments), default=0)
    read = max((each.reads for each in arguments), default=0)
    return not (written and (meets or _MANY * written <= read))
