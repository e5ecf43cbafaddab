"""Runs of addresses agree with plain sets of bytes, for views with any strides."""

import numpy as np

from reduction_lab.engine.backends.model.persistent.heap import View
from reduction_lab.engine.own.programs.ordering.spans import Spans

EVERYWHERE = range(400)


def random_view(random):
    shape, strides = random.integers(1, 5, 2), 4 * random.integers(-6, 7, 2)
    view = View(
        4 * int(random.integers(40, 60)), np.dtype("f4"), tuple(shape.tolist()), tuple(strides.tolist())
    )
    cells = (view.address + int(np.dot(index, strides)) for index in np.ndindex(*shape))
    return Spans.of_view(view), {cell + byte for cell in cells for byte in range(4)}


def test_spans_behave_as_the_sets_that_they_stand_for():
    random = np.random.default_rng(0)
    for _ in range(300):
        (one, first), (other, second) = random_view(random), random_view(random)
        assert set(np.flatnonzero(one.mask(EVERYWHERE))) == first
        assert one.overlaps(other) == bool(first & second)
        assert second <= first or not one.covers(other)
        assert set(one.pieces(16)) == {byte // 16 for byte in first}
        gap = one.gap_at(address := int(random.integers(150, 250)), EVERYWHERE)
        assert (address in gap) == (address not in first) and not first & set(gap)
