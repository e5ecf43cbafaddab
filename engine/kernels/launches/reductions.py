"""The launches that reduce n values to one."""

from collections.abc import Callable

from ...core.geometry import WARP
from ...core.number_types import number_type
from ...core.plan import Buffer
from ..passes import Launcher, Passes, pieces

RESIDENT_THREADS = 1 << 18
"""About as many threads as a large card runs at once. More would only wait their turn."""

_TILE_BYTES_PER_THREAD = 4 * 16

Found = tuple[Buffer, ...]
"""The arrays that one pass leaves for the next."""
OnePass = Callable[[Passes, int, Found, int], Found]
"""Takes a grid, what was found so far, and a block size."""


def _until_one_block(passes: Passes, source: Buffer, grid_for: Callable[[Buffer], int], cells: int) -> None:
    while source.role != "output":
        grid = grid_for(source)
        partials = passes.array("partials", grid, answer=grid == 1)
        depth = pieces(source.size, grid * passes.block) - 1 + passes.levels
        passes.launch(grid, source, partials, cells=cells, depth=depth)
        source = partials


def tree(values_per_thread: int, cells_per_thread: int) -> Launcher:
    """A block for every so many values. `cells_per_thread` is 0 where the kernel sizes its shared array."""

    def launch(passes: Passes, values: Buffer) -> None:
        def grid_for(source: Buffer) -> int:
            return pieces(source.size, values_per_thread * passes.block)

        _until_one_block(passes, values, grid_for, cells_per_thread * passes.block)

    return launch


def looping(fewest_per_thread: int, cells_per_warp: int) -> Launcher:
    """A grid that fills a card and no more, whose threads loop; then one block over the partial results."""

    def launch(passes: Passes, values: Buffer) -> None:
        def grid_for(source: Buffer) -> int:
            return resident_grid(source.size, fewest_per_thread, passes.block) if source is values else 1

        _until_one_block(passes, values, grid_for, cells_per_warp * passes.block // WARP)

    return launch


def resident_grid(count: int, fewest_per_thread: int, block: int) -> int:
    return min(pieces(count, fewest_per_thread * block), RESIDENT_THREADS // block)


def tiled_grid(values: Buffer, block: int, most_threads: int) -> tuple[int, int]:
    """For threads that load four times 16 bytes at once: the blocks, and the most values per thread."""
    tiles = pieces(values.nbytes, _TILE_BYTES_PER_THREAD * block)
    grid = min(tiles, most_threads // block)
    return grid, min(
        pieces(tiles, grid) * _TILE_BYTES_PER_THREAD // number_type(values.dtype).size, values.size
    )


def single_pass(passes: Passes, values: Buffer) -> None:
    # Tuned on an H100: few blocks finish a short array soonest, and more keep a long one evenly shared out.
    most_threads = RESIDENT_THREADS // 2 if values.nbytes < 1 << 27 else RESIDENT_THREADS * 2
    grid, values_per_thread = tiled_grid(values, passes.block, most_threads)
    partials, finished = passes.array("partials", grid), passes.array("finished", 1, dtype="uint32", start=0)
    result = passes.array("result", 1, answer=True)
    depth = values_per_thread + pieces(grid, passes.block) + 2 * passes.levels
    passes.launch(grid, values, partials, finished, result, cells=passes.block // WARP, depth=depth)


def atomic(passes: Passes, values: Buffer) -> None:
    result = passes.array("result", 1, answer=True, start=passes.variant.identity)
    passes.launch(pieces(values.size, passes.block), values, result, depth=values.size)


def argmax_pass(passes: Passes, grid: int, given: Found, block: int) -> Found:
    found = passes.array("largest", grid), passes.array("indexes", grid, answer=grid == 1, dtype="int32")
    passes.launch(grid, *given, *found, function="argmax_of_blocks" if passes.launches else "", block=block)
    return found


def welford_pass(passes: Passes, grid: int, given: Found, block: int) -> Found:
    counts, means = passes.array("counts", grid), passes.array("means", grid)
    found = counts, means, passes.array("variances", grid, answer=grid == 1)
    function = "welford_of_blocks" if passes.launches else ""
    roundings = 4 * block.bit_length()  # of a spread, on its way up the tree
    passes.launch(grid, *given, *found, function=function, block=block, depth=roundings)
    return found


def together(one_pass: OnePass) -> Launcher:
    """One thread per value, in passes until one block is left. Each block's result is several values."""

    def launch(passes: Passes, values: Buffer) -> None:
        found: Found = (values,)
        while found[-1].role != "output":
            found = one_pass(passes, pieces(found[0].size, passes.block), found, passes.block)

    return launch
