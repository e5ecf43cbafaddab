"""Where each event's operands come from, and where its value goes, in rounds."""

from functools import cached_property

import numpy as np

from ...core.trace.data import CONSTANT, Events, Kind
from ..membership import among
from ..operations import Operation, Operations
from ..rounds import Round
from .layout import StripLayout

WORKING = (Kind.COMBINE, Kind.COMPARE, Kind.STORE)
NEVER = 1 << 30


class Flow:
    def __init__(
        self, events: Events, layout: StripLayout, rounds: list[Round], operations: Operations
    ) -> None:
        self.events, self.layout, self.rounds, self.operations = events, layout, rounds, operations
        self.round_of = np.full(len(events) + 1, -1)  # the last stands for no event
        self.rows = [np.array(round_.rows) for round_ in rounds]
        for index, rows in enumerate(self.rows):
            self.round_of[rows] = index
        self._feeders: dict[int, list[int]] = {}
        self.left, self.right = (self.through(side, Kind.CONVERT) for side in (events.left, events.right))

    def through(self, rows: np.ndarray, *kinds: Kind) -> np.ndarray:
        """The events that gave these their values, looking through some kinds."""
        rows, passes = rows.copy(), np.append(among(self.events.kind, kinds), False)
        todo = np.flatnonzero(passes[np.maximum(rows, -1)])
        while len(todo):
            rows[todo] = self.events.left[rows[todo]]
            todo = todo[passes[np.maximum(rows[todo], -1)]]
        return rows

    def rounds_at(self, rows: np.ndarray) -> np.ndarray:
        return self.round_of[np.maximum(rows, -1)]

    @cached_property
    def last_use(self) -> np.ndarray:
        """For each event, the last round that works with its value, here or in another lane; or -1."""
        last, users = np.full(len(self.events) + 1, -1), among(self.events.kind, (*WORKING, Kind.ATOMIC))
        for side in (self.left[users], self.right[users]):
            for used in (side, self.through(side, Kind.CONVERT, Kind.SHUFFLE)):
                np.maximum.at(last, np.maximum(used, -1), self.round_of[:-1][users])
        last[-1] = -1
        return last

    @cached_property
    def first_fetch(self) -> np.ndarray:
        """For each event, the first round that loads or shuffles its value."""
        first, takers = (
            np.full(len(self.events) + 1, NEVER),
            among(self.events.kind, (Kind.LOAD, Kind.SHUFFLE)),
        )
        np.minimum.at(first, np.maximum(self.left[takers], -1), self.round_of[:-1][takers])
        return first

    @cached_property
    def outlasting(self) -> np.ndarray:
        """For each store, whether some thread of its round uses the value once the cell is overwritten."""
        events, found = self.events, np.zeros(len(self.events), bool)
        stores = np.flatnonzero(events.kind == Kind.STORE)
        stores = stores[np.lexsort((self.round_of[stores], events.offset[stores], events.array[stores]))]
        same = (np.diff(events.offset[stores]) == 0) & (np.diff(events.array[stores]) == 0)
        first, then = stores[:-1][same], stores[1:][same]
        found[first] = self.last_use[np.maximum(self.left[first], -1)] > self.round_of[then]
        return among(self.round_of[:-1], self.round_of[:-1][found])

    def operation(self, row: int) -> Operation:
        if row < 0 or self.rounds[self.round_of[row]].kind is not Kind.COMBINE:
            return "copy"
        return self.operations[int(self.events.site[row]), int(self.events.part[row])]

    def operands(self, index: int) -> np.ndarray:
        """Of a round's events, those that are events themselves."""
        both = np.append(self.left[self.rows[index]], self.right[self.rows[index]])
        return both[both >= 0]

    def feeders(self, index: int) -> list[int]:
        """The rounds that made a round's operands, in order."""
        if index not in self._feeders:
            self._feeders[index] = sorted(set(self.round_of[self.operands(index)].tolist()))
        return self._feeders[index]

    def has_constant(self, index: int) -> bool:
        """Whether a round computes with one that is more than a starting value of 0."""
        rows = self.rows[index]
        constants = self.events.constant[rows][np.minimum(self.left[rows], self.right[rows]) == CONSTANT]
        return bool((np.abs(constants) > 0).any())
