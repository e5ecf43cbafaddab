"""A set of bytes, held as runs of addresses."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....backends.model.persistent.heap import View


@dataclass(frozen=True, eq=False)
class Spans:
    starts: np.ndarray
    stops: np.ndarray
    """The runs are in order, and do not overlap. There is at least one."""

    @classmethod
    def of_view(cls, view: View) -> "Spans":
        """The view must have at least one element."""
        length, starts = view.dtype.itemsize, np.array([view.extent.start], np.int64)
        for step, count in sorted(zip(map(abs, view.steps), view.shape or (), strict=True)):
            if step <= length and len(starts) == 1:
                length += step * (count - 1)
            else:
                starts = np.add.outer(np.arange(count, dtype=np.int64) * step, starts).reshape(-1)
        starts = np.unique(starts)
        return cls(starts, np.minimum(starts + length, np.append(starts[1:], starts[-1] + length)))

    @classmethod
    def of_cells(cls, chosen: np.ndarray, address: int, cell_bytes: int) -> "Spans | None":
        """`chosen` is a mask of the cells from `address` on. None if it has none."""
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)) * cell_bytes + address
        return cls(edges[::2], edges[1::2]) if len(edges) else None

    @cached_property
    def extent(self) -> range:
        return range(int(self.starts[0]), int(self.stops[-1]))

    def overlaps(self, other: "Spans") -> bool:
        if self.extent.start >= other.extent.stop or other.extent.start >= self.extent.stop:
            return False
        ended = np.searchsorted(self.stops, other.starts, "right")
        return bool((np.searchsorted(self.starts, other.stops) > ended).any())

    def covers(self, other: "Spans") -> bool:
        runs = np.searchsorted(self.starts, other.starts, "right") - 1
        return bool(((runs >= 0) & (self.stops[runs] >= other.stops)).all())

    def gap_at(self, address: int, within: range) -> range:
        """The addresses around this one that are not in the set. Empty if it is in the set itself."""
        after = int(np.searchsorted(self.starts, address, "right"))
        start = max(int(self.stops[after - 1]), within.start) if after else within.start
        stop = min(int(self.starts[after]), within.stop) if after < len(self.starts) else within.stop
        return range(start, stop) if start <= address else range(0)

    def pieces(self, size: int) -> np.ndarray:
        """The numbers of the aligned pieces of `size` bytes that hold some of the set, such as pages."""
        first, count = self.starts // size, (self.stops - 1) // size - self.starts // size + 1
        return np.repeat(first - np.cumsum(count) + count, count) + np.arange(count.sum())

    def mask(self, part: range) -> np.ndarray:
        """For each of these addresses, whether it is in the set."""
        addresses = np.arange(part.start, part.stop, dtype=np.int64)
        return np.searchsorted(self.starts, addresses, "right") > np.searchsorted(
            self.stops, addresses, "right"
        )
