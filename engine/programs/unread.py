"""The values in a launch's inputs that no thread read."""

from collections.abc import Iterator

import numpy as np

from ..model.lasting.launch import Ran
from ..trace.journal import Unread

_SPANS = 3


def unread(ran: Ran) -> Iterator[Unread]:
    """A cell that holds nothing is no input, nor is one that the launch writes."""
    for each in ran.inputs:
        use = each.use
        held = each.of(
            np.broadcast_to(True, len(use.read))
            if use.region.garbage is None
            else use.region.garbage[:: use.cell] == 0
        )
        left = (held & ~each.of(use.read) & ~each.of(use.written)).reshape(-1)
        if count := int(np.count_nonzero(left)):
            edges = np.flatnonzero(np.diff(left, prepend=False, append=False))[: 2 * _SPANS].reshape(-1, 2)
            spans = tuple((first, end - 1) for first, end in edges.tolist())
            yield Unread(each.name, count, int(np.count_nonzero(held)), spans)
