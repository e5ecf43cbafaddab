"""What arrays and their cells are called: by the source's own names, with an index for each dimension."""

import math
from functools import partial

import numpy as np

from ..core.number_types import number_type
from ..core.ptx.dialects import DIALECTS
from ..core.trace.answer import cell_name
from ..core.trace.data import Trace
from .drawn_cells import row_length
from .story import Indexing
from .struct_arrays import members_of


def indexing_of(trace: Trace, array: str) -> Indexing:
    """`array` is the name of one of the trace's arrays, or of a member of one."""
    name = array.partition("[]")[0]
    index, found = next(((i, each) for i, each in enumerate(trace.arrays) if each.name == name), (-1, None))
    if found is None or len(found.shape) < 2 or min(found.shape) < 0:
        return Indexing()
    events, rows = trace.events, np.flatnonzero(trace.events.array == index)
    size = number_type(found.dtype).size if found.dtype else int(events.size[rows].max(initial=1))
    size *= len(members_of(trace, name))
    shape, length = found.shape, found.nbytes // size
    if shape == (0, 0) and len(rows):  # sides that a template's arguments give
        shape = 0, row_length(trace, found, length, events.thread[rows], events.offset[rows] // size)
    if shape.count(0) == 1:
        shape = tuple(side or length // math.prod(filter(None, shape)) for side in shape)
    if not 0 < math.prod(shape) == length < 2**31:
        return Indexing()
    nested = found.space == "shared" and DIALECTS[trace.language].lexer == "cuda"
    return Indexing(shape, "][" if nested else ", ")


def source_name(trace: Trace, array: str) -> str:
    """What the shown kernel's source calls an array."""
    return next((each.parameter for each in trace.arrays if each.name == array and each.parameter), array)


def cell_named(trace: Trace, array: str, index: int) -> str:
    """A cell's name as the pictures give it, such as `As[3][5]`, from its flat index."""
    return indexing_of(trace, array).name(source_name(trace, array), index)


def answer_cell_named(trace: Trace, index: int) -> str:
    """The name of the cell that holds the answer's value at this index, such as `C[3, 5]`."""
    return cell_name(trace.answer, index, partial(cell_named, trace))
