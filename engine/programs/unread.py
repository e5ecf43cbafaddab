"""The values in a launch's inputs that no thread read."""

from collections.abc import Iterator

import numpy as np

from ..model.lasting.launch import Ran
from ..model.lasting.usage import Use
from ..trace.journal import Unread
from .histories import Histories, History

_SPANS = 3


def _held(use: Use, history: History) -> np.ndarray:
    """The cells with a value. Where only the last launch's results are read, the rest are stale."""
    results = history.results
    if results is not None and len(results) == len(use.read) and not (use.read & ~results).any():
        return results
    if use.region.garbage is None:
        return np.broadcast_to(True, len(use.read))
    return use.region.garbage[:: use.cell] == 0


def unread(ran: Ran, histories: Histories) -> Iterator[Unread]:
    """A cell that the launch writes is no input."""
    for each in ran.inputs:
        use = each.use
        held = each.of(_held(use, histories[use.allocation]))
        left = (held & ~each.of(use.read) & ~each.of(use.written)).reshape(-1)
        if count := int(np.count_nonzero(left)):
            edges = np.flatnonzero(np.diff(left, prepend=False, append=False))[: 2 * _SPANS].reshape(-1, 2)
            spans = tuple((first, end - 1) for first, end in edges.tolist())
            yield Unread(each.name, count, int(np.count_nonzero(held)), spans)
