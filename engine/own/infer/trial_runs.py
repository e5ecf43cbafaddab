"""Runs that only find out what a kernel touches. Nothing that goes wrong in one is held against it."""

import math
from dataclasses import replace

import numpy as np

from ...backends import model
from ...backends.model.probe import Footprint, Probe, probe
from ...core.problems.problem import MOST_BINS
from ..planning.make_plan import make_plan
from ..planning.setup import Setup, Shape

_MOST_CELLS = 1 << 22
_A_MOMENT = 0.05


class Trials:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds

    def run(self, setup: Setup) -> Probe:
        seconds = _A_MOMENT if setup.n > model.MAX_ELEMENTS else self.seconds
        trial = probe(make_plan(replace(setup, claim=None, others=(), passes=None, reference=None)), seconds)
        if trial.endless:  # so that an endless loop costs the limit once, not once a trial
            self.seconds = _A_MOMENT
        return trial

    def with_room(self, setup: Setup) -> tuple[Setup, Probe]:
        """Runs it with room for all that it writes. A 2-D output is then cut to the part that is used."""
        trial, free = self.run(setup), [name for name in setup.sizes if setup.arrays[name].role != "input"]
        for _ in range(2):
            short = {name: (trial.arrays[name].reach,) for name in free if len(setup.sizes[name]) == 1}
            short = {name: size for name, size in short.items() if setup.sizes[name] < size <= (_MOST_CELLS,)}
            if short:
                setup = replace(setup, sizes={**setup.sizes, **short})
                trial = self.run(setup)
        boxes = {
            name: used_shape(trial.arrays[name], setup.sizes[name])
            for name in free
            if len(setup.sizes[name]) > 1
        }
        if trial.finished and any(setup.sizes[name] != box for name, box in boxes.items()):
            setup = replace(setup, sizes={**setup.sizes, **boxes})
            trial = self.run(setup)
        return setup, trial


def ample_sizes(setup: Setup) -> dict[str, Shape]:
    """For each array that is no input, and has no size of its own."""
    sizes: dict[str, Shape] = {}
    for name, role in setup.arrays.items():
        parameter, grid = role.parameter, setup.geometry.grid
        if role.shape or role.role in ("input", "count"):
            continue
        if parameter.ndim == 1:
            sizes[name] = (max(setup.n, setup.geometry.blocks * parameter.width, setup.bins),)
        else:
            by_block = grid[: parameter.ndim][:: -1 if parameter.x_axis else 1]
            like_input = (
                setup.shape if len(setup.shape) == parameter.ndim else (1, *[256] * (parameter.ndim - 1))
            )
            sizes[name] = tuple(map(max, by_block, like_input))
    return sizes


def bins_for(setup: Setup) -> int:
    """How many a histogram of the data would need; never too few for digits."""
    data = setup.data if isinstance(setup.data, np.ndarray) else setup.data.values(setup.n, setup.dtype)
    largest = float(data.max())
    return math.floor(largest) + 1 if 9 < largest < MOST_BINS else 10


def used_shape(array: Footprint, shape: Shape) -> Shape:
    touched = np.argwhere((array.read | array.written).reshape(shape))
    return tuple((touched.max(axis=0, initial=0) + 1).tolist())
