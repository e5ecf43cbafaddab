"""How each kind of kernel is launched on n values. Nothing here depends on the card, so that the GPU and
the model run the very same grids, and a float sum has the same bits on every machine."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..core.geometry import dim3
from ..plan import ArrayArg, Buffer, Launch, ScalarArg
from ..ptx.kernel import Kernel
from .variant import Variant

Compile = Callable[[tuple[str, ...]], Kernel]
"""From a kernel's argument types to the kernel."""

RESIDENT_THREADS = 1 << 18
"""About as many threads as a large card runs at once. More would only wait their turn."""

WARP = 32
_TILE_BYTES_A_THREAD = 4 * 16


@dataclass(frozen=True)
class Passes:
    launches: tuple[Launch, ...]
    buffers: tuple[Buffer, ...]
    """All but the input. The last one holds the answer."""
    depth: int
    """The longest chain of additions."""


Launcher = Callable[[Compile, Buffer, Variant], Passes]


def _ceil(count: int, size: int) -> int:
    return -(-count // size)


def _levels(cells: int) -> int:
    return cells.bit_length() - 1


def _cell_bytes(variant: Variant) -> int:
    return np.dtype(variant.dtype).itemsize


def _output(number: int, last: bool, dtype: str, shape: tuple[int, ...]) -> Buffer:
    """Every pass has a buffer of its own to write, so no block can overwrite what another has to read."""
    if last:
        return Buffer("result", dtype, shape, "output", None)
    return Buffer("partials" if number == 1 else f"partials{number}", dtype, shape, "scratch", None)


def _until_one_block(
    compile_for: Compile, values: Buffer, variant: Variant, grid_for: Callable[[Buffer], int], cells: int
) -> Passes:
    kernel = compile_for((f"{variant.dtype}[::1]",) * 2)
    launches: list[Launch] = []
    buffers, depth = [values], 0
    while buffers[-1].role != "output":
        source = buffers[-1]
        grid = grid_for(source)
        buffers.append(_output(len(buffers), grid == 1, variant.dtype, (grid,)))
        args = ArrayArg(source.name), ArrayArg(buffers[-1].name)
        shared_bytes = cells * _cell_bytes(variant)
        launches.append(Launch(dim3(grid), dim3(variant.block), shared_bytes, kernel, args, args[1]))
        depth += _ceil(source.size, grid * variant.block) - 1 + _levels(variant.block)
    return Passes(tuple(launches), tuple(buffers[1:]), depth)


def tree(values_a_thread: int, cells_a_thread: int) -> Launcher:
    """A block for every so many values. `cells_a_thread` is 0 where the kernel sizes its shared array."""

    def launch(compile_for: Compile, values: Buffer, variant: Variant) -> Passes:
        def grid_for(source: Buffer) -> int:
            return _ceil(source.size, values_a_thread * variant.block)

        return _until_one_block(compile_for, values, variant, grid_for, cells_a_thread * variant.block)

    return launch


def looping(fewest_a_thread: int, cells_a_warp: int) -> Launcher:
    """A grid that fills a card and no more, whose threads loop; then one block over the partial results."""

    def launch(compile_for: Compile, values: Buffer, variant: Variant) -> Passes:
        def grid_for(source: Buffer) -> int:
            wanted = _ceil(source.size, fewest_a_thread * variant.block) if source is values else 1
            return min(wanted, RESIDENT_THREADS // variant.block)

        return _until_one_block(compile_for, values, variant, grid_for, cells_a_warp * variant.block // WARP)

    return launch


def single_pass(compile_for: Compile, values: Buffer, variant: Variant) -> Passes:
    array, block = f"{variant.dtype}[::1]", variant.block
    kernel = compile_for((array, array, "uint32[::1]", array))
    # Tuned on an H100: few blocks finish a short array soonest, and more keep a long one evenly shared out.
    most_threads = RESIDENT_THREADS // 2 if values.nbytes < 1 << 27 else RESIDENT_THREADS * 2
    tiles = _ceil(values.nbytes, _TILE_BYTES_A_THREAD * block)
    grid = min(tiles, most_threads // block)
    buffers = (
        _output(1, False, variant.dtype, (grid,)),
        Buffer("finished", "uint32", (1,), "scratch", 0),
        _output(2, True, variant.dtype, (1,)),
    )
    args = tuple(ArrayArg(b.name) for b in (values, *buffers))
    launch = Launch(dim3(grid), dim3(block), block // WARP * _cell_bytes(variant), kernel, args, args[-1])
    values_a_thread = min(_ceil(tiles, grid) * _TILE_BYTES_A_THREAD // _cell_bytes(variant), values.size)
    depth = values_a_thread + _ceil(grid, block) + 2 * _levels(block)
    return Passes((launch,), buffers, depth)


def atomic(compile_for: Compile, values: Buffer, variant: Variant) -> Passes:
    kernel = compile_for((f"{variant.dtype}[::1]",) * 2)
    result = Buffer("result", variant.dtype, (1,), "output", variant.identity)
    args = ArrayArg(values.name), ArrayArg(result.name)
    launch = Launch(dim3(_ceil(values.size, variant.block)), dim3(variant.block), 0, kernel, args, args[1])
    return Passes((launch,), (result,), values.size)


def columns(compile_for: Compile, values: Buffer, variant: Variant) -> Passes:
    """Threads run along a vector in x, and over vectors in y. `variant.dtype` is that of the means."""
    count, width = values.shape
    across = min(1 << (width - 1).bit_length(), variant.block // 2, WARP)
    down = variant.block // across
    launches: list[Launch] = []
    buffers = [values]
    while buffers[-1].role != "output":
        source = buffers[-1]
        rows = _ceil(source.shape[0], down)
        buffers.append(_output(len(buffers), rows == 1, variant.dtype, (rows, width)))
        kernel = compile_for((f"{source.dtype}[:, ::1]", f"{variant.dtype}[:, ::1]", variant.dtype))
        partials = ArrayArg(buffers[-1].name)
        args = ArrayArg(source.name), partials, ScalarArg(count if rows == 1 else 1, variant.dtype)
        grid, shared_bytes = dim3((rows, _ceil(width, across))), variant.block * _cell_bytes(variant)
        launches.append(Launch(grid, dim3((across, down)), shared_bytes, kernel, args, partials))
    roundings = 3  # an input into the means' type, the count into it too, and the division
    return Passes(tuple(launches), tuple(buffers[1:]), len(launches) * _levels(down) + roundings)
