"""A block of a matrix product makes the same few cells into very many products.

Past a limit, only the first threads keep their products. The others keep their sums, and a count of the rest.
"""

from dataclasses import replace

import numpy as np

from ...core.trace.data import OUTSIDE, Events, Kind
from ..membership import among
from ..operations import Operation, Operations
from ..rounds import barriers_passed
from .folding import Folded, kept_rows

_MOST_PRODUCTS = 1 << 14
_KEPT_PRODUCTS = 1 << 12
_LEAST_REUSE = 4
"""How often each cell is read, on average. In a dot product it is once, and `fold` shortens that."""


def thin(events: Events, operations: Operations) -> Folded | None:
    """None where there is no need."""
    if len(events) < 4 * _MOST_PRODUCTS:
        return None
    # Each array has one entry more than there are events. Index -1 reaches it, and stands for no event.
    source = np.append(np.where(events.kind == Kind.CONVERT, events.left, np.arange(len(events))), -1)
    a, b = (np.maximum(source[np.maximum(side, -1)], -1) for side in (events.left, events.right))
    loads = np.append(events.kind == Kind.LOAD, False)
    products = np.append(_doing(events, operations, "multiply") & loads[a] & loads[b] & (a != b), False)
    factors = np.append(a[products[:-1]], b[products[:-1]])
    cells = np.unique(events.offset[factors].astype(np.int64) << 16 | events.array[factors])
    if products.sum() <= _MOST_PRODUCTS or len(factors) < _LEAST_REUSE * len(cells):
        return None

    threads, counts = np.unique(events.thread[products[:-1]], return_counts=True)
    hidden = ~among(events.thread, threads[: max(1, _KEPT_PRODUCTS // counts.max())])
    sums = np.flatnonzero(_doing(events, operations, "add") & (products[a] | products[b]) & hidden)
    before = np.where(products[a[sums]], b[sums], a[sums])
    terms = np.where(products[before], 2, 1)
    start, terms = _unwound(events, sums, np.where(products[before], -1, before), terms)
    left, right, undrawn = events.left.copy(), events.right.copy(), np.zeros(len(events), np.int64)
    left[sums], right[sums], undrawn[sums] = start, OUTSIDE, 2 * terms

    keep = ~(hidden & among(events.kind, (Kind.LOAD, Kind.COMBINE, Kind.CONVERT)))
    users = np.flatnonzero(keep)
    while len(users):
        operands = np.concatenate([side[users] for side in (left, right, events.chooser)])
        users = np.unique(operands[(operands >= 0) & ~keep[np.maximum(operands, 0)]])
        keep[users] = True
    rows = np.flatnonzero(keep)
    return Folded(kept_rows(replace(events, left=left, right=right), keep), rows, undrawn[rows], 0)


def _doing(events: Events, operations: Operations, operation: Operation) -> np.ndarray:
    keys = [site << 8 | part for (site, part), own in operations.items() if own == operation]
    return (events.kind == Kind.COMBINE) & np.isin(events.site.astype(np.int64) << 8 | events.part, keys)


def _unwound(
    events: Events, sums: np.ndarray, before: np.ndarray, terms: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each addition to a running sum: the sum at the last barrier, and the products added since."""
    place, epoch = np.full(len(events) + 1, -1), barriers_passed(events)
    place[sums] = np.arange(len(sums))
    while len(going := np.flatnonzero((place[before] >= 0) & (epoch[before] == epoch[sums]))):
        earlier = place[before[going]]
        terms[going], before[going] = terms[going] + terms[earlier], before[earlier]
    return before, terms
