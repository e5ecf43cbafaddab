"""Which value picked the cell of an access, and in what order atomics on one cell had their turns."""

import numpy as np

from ...core.trace.data import Kind, Trace
from ..membership import among
from ..operations import Operations
from .layout import StripLayout


class AtomicOrder:
    def __init__(self, trace: Trace, layout: StripLayout, operations: Operations) -> None:
        """From a GPU's values as it logged them. Index -1 of each array stands for no event."""
        events = trace.events
        chooser = np.append(events.chooser, -1)
        todo = np.flatnonzero(chooser >= 0)
        while len(todo := todo[among(events.kind[chooser[todo]], (Kind.CONVERT, Kind.COMBINE))]):
            chooser[todo] = np.maximum(np.maximum(events.left, events.right)[chooser[todo]], -1)
            todo = todo[chooser[todo] >= 0]
        self._chooser = np.append(layout.slot, -1)[chooser]
        self._order = np.full(len(events) + 1, np.nan)
        for site in np.unique(events.site[events.kind == Kind.ATOMIC]).tolist():
            rows = np.flatnonzero(events.site == site)
            if not trace.origin.device:
                self._order[rows] = rows
            elif operations[site, int(events.part[rows[0]])] == "add" and (events.constant[rows] > 0).all():
                self._order[rows] = events.bits[rows]  # a count only rises

    def choosers(self, events: np.ndarray) -> np.ndarray:
        return self._chooser[np.maximum(events, -1)]

    def turns(self, events: np.ndarray, targets: np.ndarray) -> np.ndarray:
        when, turns = self._order[np.maximum(events, -1)], np.full(len(events), -1)
        if not np.isnan(when).any():
            order = np.lexsort((when, targets))
            turns[order] = np.arange(len(order)) - targets[order].searchsorted(targets[order])
        return turns
