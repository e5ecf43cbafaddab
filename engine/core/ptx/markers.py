"""The markers in a kernel's checking build, which keep two faults visible that compiling would hide.

A compiler may give a variable that was never set any value that it likes, usually 0. And it turns
`tile[y][x]` into one address, which is still inside the array if x is too large. So the kernel is compiled a
second time, with inline assembly added to its source. Only the CPU model runs that build.
"""

import re
from typing import NamedTuple

from .flow import leaves
from .program import Instruction

NOT_CHECKED = (
    "It was not checked for variables that are never set, or for an index that runs into the next row of an "
    "array. Those checks compile the kernel again with tests added, and that failed."
)
"""What a report says of a kernel whose checking build did not compile."""

_UNSET = re.compile(r"unset_value_of_(\w*)")
_INDEX = re.compile(r"index_(\d+)_of_(shared|global)_(\w*)")


class IndexMarker(NamedTuple):
    array: str
    space: str
    axis: int
    """Which of the array's indices it is, counting from 0."""


def _spelt(name: str) -> str:
    return re.sub(r"\W", "_", name, flags=re.ASCII)


def unset_value(name: str, result: str) -> str:
    """Assembly that gives 64 bits of memory which nothing has written: the start of the variable `name`."""
    cell = f"unset_value_of_{_spelt(name)}"
    return f"{{ .local .align 8 .b8 {cell}[8]; ld.local.b64 {result}, [{cell}]; }}"


def index_test(marker: IndexMarker, index: str, length: str) -> str:
    """Assembly that shows the model an index, and the length that it must stay below. Both have 64 bits."""
    outcome = f"index_{marker.axis}_of_{marker.space}_{_spelt(marker.array)}"
    return f"{{ .reg .pred {outcome}; setp.ge.u64 {outcome}, {index}, {length}; }}"


def has_unset_values(ptx: str) -> bool:
    return bool(_UNSET.search(ptx))


def if_marked(ptx: str) -> str:
    """The PTX, or nothing if the compiler has found every marker needless and removed it."""
    return ptx if has_unset_values(ptx) or _INDEX.search(ptx) else ""


def unset_variable(instruction: Instruction) -> str | None:
    """The variable whose starting value this instruction stands for, if it is such a marker."""
    found = (_UNSET.fullmatch(getattr(operand, "text", "")) for operand in leaves(instruction.operands))
    return next((match[1] for match in found if match), None)


def index_marker(instruction: Instruction) -> IndexMarker | None:
    if instruction.opcode != "setp":
        return None
    match = _INDEX.fullmatch(getattr(instruction.operands[0], "text", ""))
    return IndexMarker(match[3], match[2], int(match[1])) if match else None
