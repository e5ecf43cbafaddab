"""Which of an array's cells are drawn, and how long its rows are."""

import numpy as np

from ..core.trace.data import Array, Trace
from .story import BANKS

MAX_CELLS = 2048
_MAX_STRAYS = 1024


def row_length(trace: Trace, array: Array, length: int, threads: np.ndarray, cells: np.ndarray) -> int:
    """The row length that the accesses suggest, for an array of unknown shape; 0 if they suggest none.

    `threads` and `cells` are those of each access, in order. An array has rows if the accesses of a 2-D
    block step by one cell in one direction, and by a row in another: across the block, down it, or in a loop.
    """
    if array.space == "global" and len(trace.shape) == 2 and length == trace.shape[0] * trace.shape[1]:
        return trace.shape[1]
    shown = trace.passes[trace.shown.launch]
    width, height, _ = shown.block
    if min(width, height) < 2:
        return 0
    who, first = np.unique(threads.astype(np.int64), return_index=True)
    who, first = who[plane := who // (width * height) == who[0] // (width * height)], first[plane]
    at = dict(zip(who.tolist(), cells[first].tolist(), strict=True))
    if not {(corner := int(who[0])) + 1, corner + width} <= at.keys():
        return 0
    across, down = at[corner + 1] - at[corner], at[corner + width] - at[corner]
    regular = at[corner] + (who % width - corner % width) * across + (who // width - corner // width) * down
    along = np.diff(cells[threads == corner][:2]).tolist()
    steps = sorted([across, down] if across and down else [across + down, *along])
    is_grid = len(steps) == 2 and steps[0] == 1 < steps[1] and np.array_equal(cells[first], regular)
    return steps[1] if is_grid else 0


def drawn_cells(
    array: Array, length: int, touched: np.ndarray, row: int, gaps: bool
) -> tuple[np.ndarray, int]:
    """The indices of the cells that are drawn, and how many that were touched are left out.

    With `gaps`, untouched cells between the touched ones are drawn too. Shared memory then shows strides and
    banks as they are, and a tile of a matrix stays a rectangle although nobody reads its halo's corners.
    """
    shared, inside = array.space == "shared", (touched >= 0) & (touched < length)
    if gaps and inside.any() and (length <= MAX_CELLS if shared else row):
        rows, columns = np.divmod(touched[inside], pitch := row or BANKS)
        across = np.arange(0 if shared else columns.min(), columns.max() + 1 if row else pitch)
        kept = (np.unique(rows)[:, None] * pitch + across).ravel()
        kept, strays = kept[kept < (length if row else touched[inside].max() + 1)], touched[~inside]
        if shared or len(kept) <= min(2 * len(touched), MAX_CELLS - len(strays)):
            return np.union1d(kept, strays[:_MAX_STRAYS]), max(0, len(strays) - _MAX_STRAYS)
    return touched[:MAX_CELLS], max(0, len(touched) - MAX_CELLS)
