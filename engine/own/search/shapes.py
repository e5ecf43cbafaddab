"""An array's shape, told from how far a kernel reaches into it and from the sizes that it was given."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np

from ...backends.model.probe import Footprint
from ...core.problems.problem import Shape

_MOST_SIZES = 8


def products(sizes: Collection[int]) -> dict[int, tuple[int, ...]]:
    """Each product of up to four of the sizes, with its fewest factors."""
    distinct = sorted({size for size in sizes if size > 1})[-_MOST_SIZES:]
    ways = (way for count in (4, 3, 2, 1) for way in combinations_with_replacement(distinct, count))
    return {math.prod(way): way for way in ways}


def rounded_up(reach: int, sizes: Collection[int], pitches: Collection[int]) -> int:
    """The size that an array is meant to have, if the kernel leaves only a border or a tail of it alone."""
    whole_rows = [pitch for pitch in pitches if 1 < pitch <= 2 * reach]
    meant = [
        size
        for size, factors in products(sizes).items()
        if reach <= size < 2 * reach
        and (len(factors) == 1 or set(factors) & set(whole_rows) or size == reach)
    ]
    return min(meant, default=reach)


def laid_out(size: int, sizes: Collection[int], pitches: Collection[int]) -> Shape:
    """A flat array as rows, if its addresses are made of scalars that divide its size."""
    inner: list[int] = []
    for pitch in pitches:
        if 1 < pitch < size // math.prod(inner) and size // math.prod(inner) % pitch == 0 and len(inner) < 2:
            inner.append(pitch)
    if len(inner) == 1 and size == inner[0] ** 3:
        return (inner[0],) * 3
    if inner:
        return (size // math.prod(inner), *inner)
    # A count of items that have several values each, such as points.
    items = [each for each in sizes if 1 < each < size and size % each == 0 and size not in sizes]
    return (max(items), size // max(items)) if items and size // max(items) not in (0, *sizes) else (size,)


def touched_box(array: Footprint, shape: Shape, fixed: Mapping[int, int], sizes: Collection[int]) -> Shape:
    """For an array that knows its own sides: each open one is cut to what the kernel touches."""
    touched = np.argwhere((array.read | array.written).reshape(shape))
    ends = (touched.max(axis=0, initial=0) + 1).tolist()
    return tuple(
        fixed.get(axis) or min(rounded_up(end, sizes, ()), shape[axis]) for axis, end in enumerate(ends)
    )


def cropped(array: Footprint, shape: Shape, box: Shape) -> Footprint:
    """The footprint that the same run would have left on the smaller array."""
    if box == shape:
        return array
    inside = tuple(slice(side) for side in box)
    values, read, written = (
        each.reshape(shape)[inside].reshape(-1) for each in (array.values, array.read, array.written)
    )
    reach = array.reach if array.strays else int(np.flatnonzero(read | written).max(initial=-1)) + 1
    return replace(array, values=values, read=read, written=written, reach=reach)
