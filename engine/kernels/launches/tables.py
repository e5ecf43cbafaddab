"""The launches that work on the rows or the columns of a 2-D array."""

from ...core.geometry import WARP
from ...core.plan import Buffer, ScalarArg
from ..passes import Passes, pieces

MOST_PER_THREAD = 16
"""A row with more values than this for each thread is shared out among several blocks."""


def column_mean(passes: Passes, vectors: Buffer) -> None:
    """Threads run along a vector in x, and over vectors in y."""
    count, width = vectors.shape
    across = min(1 << (width - 1).bit_length(), passes.block // 2, WARP)
    down = passes.block // across
    while vectors.role != "output":
        rows = pieces(vectors.shape[0], down)
        partials = passes.array("partials", rows, width, answer=rows == 1)
        divisor = ScalarArg(count if rows == 1 else 1, passes.variant.dtype)
        grid, levels = (rows, pieces(width, across)), down.bit_length() - 1
        passes.launch(
            grid, vectors, partials, divisor, block=(across, down), cells=passes.block, depth=levels
        )
        vectors = partials
    passes.depth += 3  # roundings: an input into the means' type, the count into it too, and the division


def row_sum(passes: Passes, rows: Buffer) -> None:
    _each_row(passes, rows, "partials", "row_sum", cells=passes.block, answer=True)


def softmax(passes: Passes, rows: Buffer) -> None:
    """Only a launch makes blocks wait for each other, so on long rows each phase has passes of its own."""
    if _parts(passes, rows) == 1:
        _one_block_per_row(passes, rows)
        return
    tops = _each_row(passes, rows, "tops", "row_sum", cells=passes.block, op="max")
    powers = _each_value(passes, rows, tops, "exp_of_rows", answer=False)
    totals = _each_row(passes, powers, "totals", "row_sum", cells=passes.block)
    _each_value(passes, powers, totals, "divide_rows", answer=True)


def online_softmax(passes: Passes, rows: Buffer) -> None:
    if _parts(passes, rows) == 1:
        _one_block_per_row(passes, rows)
        return
    _each_value(passes, rows, _each_row(passes, rows, "logs", "log_sum_exp"), "exp_of_rows", answer=True)


def _parts(passes: Passes, rows: Buffer) -> int:
    return pieces(rows.shape[1], MOST_PER_THREAD * passes.block)


def _depth(passes: Passes, rows: Buffer) -> int:
    return pieces(rows.shape[1], _parts(passes, rows) * passes.block) + passes.levels


def _one_block_per_row(passes: Passes, rows: Buffer) -> None:
    result = passes.array("result", *rows.shape, answer=True)
    passes.launch(rows.shape[0], rows, result, depth=_depth(passes, rows))


def _each_row(
    passes: Passes, rows: Buffer, name: str, function: str, cells: int = 0, op: str = "", answer: bool = False
) -> Buffer:
    """Repeat a kernel until one value per row is left."""
    parts = _parts(passes, rows)
    partials = passes.array(name, rows.shape[0], parts, answer=answer and parts == 1)
    depth = _depth(passes, rows)
    passes.launch(partials.size, rows, partials, function=function, op=op, cells=cells, depth=depth)
    return partials if parts == 1 else _each_row(passes, partials, name, function, cells, op, answer)


def _each_value(passes: Passes, rows: Buffer, one_per_row: Buffer, function: str, answer: bool) -> Buffer:
    result = passes.array("powers", *rows.shape, answer=answer)
    passes.launch(pieces(rows.size, passes.block), rows, one_per_row, result, function=function)
    return result
