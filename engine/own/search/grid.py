"""The smallest grid that covers a kernel's work, found by running a few blocks of a very large one."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from ...backends.model.probe import NEVER, Probe
from ...compiler import limits
from ...core.geometry import Dim3, dim3
from ..call.call import Call
from .usage import Usage

_LADDER = (0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 32, 128, 512, 1 << 12, 1 << 15, 1 << 18)
_FARTHEST_THREAD = 1 << 26
"""Beyond this, a kernel's 32-bit index may wrap around."""
_SAMPLES = 16
_UNLIMITED = (4, 3, 2)
"""Blocks along an axis that nothing limits."""

Sample = Callable[[Call, np.ndarray], Probe]
Spans = dict[int, tuple[int, int]]
"""For some blocks along one axis, the lowest and the highest cell of one array that each tries."""


def covering_grid(call: Call, use: Usage, sizes: Mapping[str, int], sample: Sample) -> Dim3:
    """`sizes` has the number of cells of each array whose size is not open."""
    axes = sorted("xyz".index(axis) for axis in use.block_axes)
    grid = _first_guess(call, axes, call.data_name in sizes)
    # The addresses of a kernel that asks for gridDim move with the grid, until that stays as it is.
    for _ in range(0 if not axes else 3 if use.reads_grid_size else 1):
        found = _Measurement(call.with_grid(grid), use, sizes, sample, axes).grid(grid)
        if found == grid:
            break
        grid = found
    return grid


def _first_guess(call: Call, axes: list[int], is_sized: bool) -> Dim3:
    """One thread for each input; or one block for each row, if no scalar has the number of rows."""
    block, shape = call.geometry.block, call.shape
    if not is_sized:
        counts = list(_UNLIMITED)
    elif len(axes) > 1 and len(shape) >= len(axes):
        counts = [math.ceil(side / threads) for side, threads in zip(shape[::-1], block, strict=False)]
    elif len(shape) > 1 and shape[-1] in call.scalars.values():
        counts = [call.n // shape[-1]]
    else:
        counts = [math.ceil(call.n / call.geometry.threads)]
    by_axis = dict(zip(axes, counts if len(counts) > 1 else [*counts, 1, 1], strict=False))
    return dim3(tuple(by_axis.get(axis, 1) for axis in range(3)))


class _Measurement:
    def __init__(
        self, call: Call, use: Usage, sizes: Mapping[str, int], sample: Sample, axes: list[int]
    ) -> None:
        self.call, self.sizes, self.sample, self.axes = call, sizes, sample, axes
        self.spans: dict[tuple[int, str], Spans] = {
            (axis, name): {}
            for axis in axes
            for name in call.arrays
            if f"%ctaid.{'xyz'[axis]}" in use.indexed_by[name]
        }
        farthest = [min(most, _FARTHEST_THREAD // call.geometry.threads) for most in limits.GRID]
        self._run({(axis, block) for axis in axes for block in _LADDER if block < farthest[axis]})

    def grid(self, guess: Dim3) -> Dim3:
        while True:
            ends = {key: end for key in self.spans if (end := self._end(*key))}
            gaps = {(axis, *end[:2]) for (axis, _), end in ends.items() if end[1] - end[0] > 1}
            if not gaps:
                break
            between = ((axis, np.linspace(low, high, _SAMPLES + 2)[1:-1]) for axis, low, high in gaps)
            self._run({(axis, int(block)) for axis, blocks in between for block in blocks})
        counts = []
        for axis in range(3):
            guarded = [count for (at, _), (_, count, own) in ends.items() if at == axis and own]
            bounded = [count for (at, _), (_, count, own) in ends.items() if at == axis and not own]
            counts.append(max([*guarded, *([min(bounded)] if bounded else [])], default=guess[axis]))
        return dim3(tuple(max(count, 1) for count in counts))

    def _run(self, blocks: set[tuple[int, int]]) -> None:
        order = sorted(blocks)
        places = np.zeros((len(order), 3), np.int64)
        places[np.arange(len(order)), [axis for axis, _ in order]] = [block for _, block in order]
        found = self.sample(self.call, places).spans
        for (axis, name), spans in self.spans.items():
            lowest, highest = found[self.call.arrays[name].same_as or name].tolist()
            spans |= {block: (lowest[i], highest[i]) for i, (at, block) in enumerate(order) if at == axis}

    def _end(self, axis: int, name: str) -> tuple[int, int, bool] | None:
        """The last block that is known to be needed, the first that is known not to be, and whether it is
        the kernel's own test that stops there. None if this array does not limit the axis."""
        spans = self.spans[axis, name]
        tried = sorted(spans)
        active = [block for block in tried if spans[block][0] != NEVER]
        if not active:
            return None
        if active[-1] < tried[-1]:
            return active[-1], tried[tried.index(active[-1]) + 1], True
        shape, (lowest, highest) = self.call.arrays[name].shape, spans[active[0]]
        if (
            name in self.sizes
            and len(shape) > 1
            and highest - lowest + 1 == shape[-1]
            and len(self.axes) == 1
        ):
            rows = self.sizes[name] // shape[-1]  # a block takes a row, wherever the next one starts
            return rows - 1, rows, False
        # With no test of its own, it ends where the array does, or where the next axis starts.
        step = self._step(axis, name)
        wider = [abs(self._step(at, name)) for at, each in self.spans if each == name and at != axis]
        room = min((each for each in wider if each > abs(step)), default=self.sizes.get(name))
        if room is None or spans[active[0]] == spans[active[-1]]:
            return None
        needed = -1
        for block in active:
            lowest, highest = (
                spans[block] if step >= 0 else (room - 1 - spans[block][1], room - 1 - spans[block][0])
            )
            if lowest >= room:
                return needed, block, False
            if highest >= room - 1:
                return (block, block + 1, False) if block - needed == 1 else (needed, block + 1, False)
            needed = block
        return None

    def _step(self, axis: int, name: str) -> int:
        """How far apart neighbouring blocks start. The first may be cut short by a border."""
        first, second, third = (self.spans[axis, name][block][0] for block in range(3))
        return (
            third - second
            if NEVER not in (second, third)
            else second - first
            if NEVER not in (first, second)
            else 0
        )
