"""The launches of the tuned kernels, whose threads each take many values."""

from functools import partial

from ...core.errors import InputError
from ...core.plan import Buffer
from ..passes import Passes, pieces
from . import reductions

KEPT = 32
"""The values that a thread of `tuned_softmax` holds."""
_LARGEST_BLOCK = 1024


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
    if rows.shape[1] > KEPT * passes.block:
        raise InputError(
            f"A thread of tuned-softmax holds {KEPT} values, so a block of {passes.block} takes rows of up "
            f"to {KEPT * passes.block:,}, not {rows.shape[1]:,}. Choose a larger block, or online-softmax."
        )
    result = passes.array("result", *rows.shape, answer=True)
    passes.launch(rows.shape[0], rows, result, depth=KEPT + 2 * passes.levels)
