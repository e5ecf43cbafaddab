"""Shared arrays of structs. PTX has only their bytes, so the source says what an element holds."""

import numpy as np

from ..core.trace.data import Trace
from ..core.trace.hazards import DroppedInput, Hazard, OutOfBounds


def members_of(trace: Trace, array: str) -> list[str]:
    """Names such as `s[].value`, if the array's cells are those of structs in turn; or else its own name."""
    size, fields = _declared(trace, array)
    events, places = trace.events, [i for i, each in enumerate(trace.arrays) if each.name == array]
    if not fields or (events.size[np.isin(events.array, places)] != size).any():
        return [array]
    return [f"{array}[].{field}" for field in fields]


def element_bytes(trace: Trace, hazard: OutOfBounds) -> int:
    size, fields = _declared(trace, hazard.array)
    return size * len(fields) if members_of(trace, hazard.array)[1:] else hazard.cell_bytes


def located(trace: Trace, hazard: Hazard) -> tuple[str, int]:
    """The member and the element where it happens. A dropped input is where it was left."""
    array, cell = hazard.array, hazard.cell
    if isinstance(hazard, DroppedInput) and hazard.home:
        array, cell = hazard.home, hazard.home_cell
    members = members_of(trace, array)
    if isinstance(hazard, OutOfBounds):  # which counts in whole accesses
        cell = cell * hazard.cell_bytes * len(members) // element_bytes(trace, hazard)
    return members[cell % len(members)], cell // len(members)


def _declared(trace: Trace, array: str) -> tuple[int, tuple[str, ...]]:
    """The size and the names of an element's fields. There are no names unless it is a plain struct."""
    found = ((each.field_bytes, each.fields) for each in trace.struct_arrays if each.name == array)
    return next(found, (0, ()))
