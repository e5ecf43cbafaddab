"""Which of an array's cells are drawn, and how long its rows are."""

import math

import numpy as np

from ..core.trace.data import Array, Trace
from .story import BANKS

MAX_CELLS = 2048
_MAX_STRAYS = 1024


def row_length(trace: Trace, array: Array, length: int, threads: np.ndarray, cells: np.ndarray) -> int:
    """0 for a flat array. `threads` and `cells` are those of each access, in order.

    PTX keeps no shapes. An array has the input's rows if it has the input's size. Otherwise it has rows if
    a 2-D block's first accesses step by one cell along one of its sides, and by a row along the other.
    """
    if array.space == "global" and len(trace.shape) == 2 and length == math.prod(trace.shape):
        return trace.shape[1]
    width = trace.passes[trace.shown.launch].block[0]
    who, first = np.unique(threads.astype(np.int64), return_index=True)
    at = dict(zip(who.tolist(), cells[first].tolist(), strict=True))
    if width < 2 or not {0, 1, width} <= at.keys():
        return 0
    across, down = at[1] - at[0], at[width] - at[0]
    regular = np.array_equal(cells[first], at[0] + who % width * across + who // width * down)
    return max(across, down) if regular and min(across, down) == 1 < max(across, down) else 0


def drawn_cells(
    array: Array, length: int, touched: np.ndarray, row: int, gaps: bool
) -> tuple[np.ndarray, int]:
    """The indices of the cells that are drawn, and how many that were touched are left out.

    Shared memory keeps the gaps between its touched cells, so that strides and banks look as they are. It
    loses the rows that nobody touched, and whatever lies beyond the last column and the last cell in use.
    """
    if array.space != "shared" or length > MAX_CELLS or not gaps:
        return touched[:MAX_CELLS], max(0, len(touched) - MAX_CELLS)
    inside, pitch = (touched >= 0) & (touched < length), row or BANKS
    rows, columns = np.divmod(touched[inside], pitch)
    kept = (
        np.unique(rows)[:, None] * pitch + np.arange(columns.max(initial=0) + 1 if row else pitch)
    ).ravel()
    kept, strays = kept[kept <= touched[inside].max(initial=0)], touched[~inside]
    return np.union1d(kept, strays[:_MAX_STRAYS]), max(0, len(strays) - _MAX_STRAYS)
