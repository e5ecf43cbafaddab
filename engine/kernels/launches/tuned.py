"""The launches of the tuned kernels, whose threads each take many values."""

from functools import partial

from ...core.errors import InputError
from ...core.plan import Buffer
from ..passes import Passes, pieces
from . import reductions

KEPT = {"tuned_softmax": 32, "tuned_layer_norm": 16}
"""For each kernel that holds a whole row in registers, the values per thread."""
_LARGEST_BLOCK = 1024
_COLUMN_LOADS = 8
_SCANNED_PER_THREAD = 16
_NOTE_SPACING = 4


def _then_one_block(passes: Passes, values: Buffer, one_pass: reductions.OnePass) -> None:
    """Tuned on an H100: about a thousand threads per multiprocessor, all resident at once."""
    threads = min(reductions.RESIDENT_THREADS // 2, _LARGEST_BLOCK * passes.block)
    grid, values_per_thread = reductions.tiled_grid(values, passes.block, threads)
    found = one_pass(passes, grid, (values,), passes.block)
    passes.depth += values_per_thread
    if grid > 1:
        one_pass(passes, 1, found, 1 << (grid - 1).bit_length())


argmax = partial(_then_one_block, one_pass=reductions.argmax_pass)
welford = partial(_then_one_block, one_pass=reductions.welford_pass)


def row_sum(passes: Passes, rows: Buffer) -> None:
    sums = passes.array("sums", rows.shape[0], answer=True)
    depth = pieces(rows.shape[1], passes.block) + passes.levels
    passes.launch(sums.size, rows, sums, cells=passes.block // reductions.WARP, depth=depth)


def softmax(passes: Passes, rows: Buffer) -> None:
    _row_in_registers(passes, rows, otherwise="online-softmax")


def layer_norm(passes: Passes, rows: Buffer) -> None:
    """The weight is 1 and the bias is 0, as in a layer that has not been trained. The kernel reads both."""
    weight, bias = (
        passes.array("weight", rows.shape[1], start=1),
        passes.array("bias", rows.shape[1], start=0),
    )
    _row_in_registers(passes, rows, weight, bias, otherwise="shorter rows")


def _row_in_registers(passes: Passes, rows: Buffer, *further: Buffer, otherwise: str) -> None:
    kept = KEPT[passes.function]
    if rows.shape[1] > kept * passes.block:
        larger = "a larger block, or " if rows.shape[1] <= kept * _LARGEST_BLOCK else ""
        raise InputError(
            f"A thread of this kernel holds {kept} values, so a block of {passes.block} takes rows of up "
            f"to {kept * passes.block:,}, not {rows.shape[1]:,}. Choose {larger}{otherwise}."
        )
    result = passes.array("result", *rows.shape, answer=True)
    passes.launch(rows.shape[0], rows, *further, result, depth=kept + 2 * passes.levels)


def column_sum(passes: Passes, vectors: Buffer) -> None:
    """Threads run along a row in x, and over the rows in y. The grid fills a card and no more."""
    rows, columns = vectors.shape
    across = min(1 << (columns - 1).bit_length(), reductions.WARP)
    down, strips = passes.block // across, pieces(columns, across)
    resident = max(reductions.RESIDENT_THREADS // (passes.block * strips), 1)
    blocks = min(pieces(rows, _COLUMN_LOADS * down), resident)
    partials = passes.array("partials", blocks, columns)
    finished = passes.array("finished", strips, dtype="uint32", start=0)
    sums = passes.array("sums", columns, answer=True)
    depth = pieces(rows, blocks * down) + pieces(blocks, down) + 2 * passes.levels
    passes.launch((strips, blocks), vectors, partials, finished, sums, block=(across, down), depth=depth)


def scan(passes: Passes, values: Buffer) -> None:
    """The tickets wrap to zero by themselves, but the notes must be zeroed before every launch."""
    tile = _SCANNED_PER_THREAD * passes.block
    tiles = pieces(values.size, tile)
    tickets = passes.array("tickets", 1, dtype="uint32", start=0)
    notes = passes.array("notes", _NOTE_SPACING * tiles, dtype="uint64", start=0)
    result = passes.array("result", values.size, answer=True)
    depth = _SCANNED_PER_THREAD + 2 * passes.levels + tiles  # at worst, each tile adds to the one before
    passes.launch(tiles, values, tickets, notes, result, cells=tile, depth=depth)
