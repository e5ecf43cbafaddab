"""Which cells of each allocation a launch reads and writes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ....core.trace.data import Kind
from ....core.trace.hazards import Hazard, OutOfBounds, UnwrittenRead
from ..checks.evidence import Check, Evidence
from ..machine.batch import Batch
from ..machine.graph import Tick
from ..machine.memory import Region, cells_under
from .heap import Allocation, View

H = TypeVar("H", bound=Hazard)


class Use:
    """Of one allocation. The masks have an entry a cell, which is a byte where the type is not known."""

    def __init__(self, allocation: Allocation, region: Region, views: Mapping[str, View]) -> None:
        self.allocation, self.region, self.views = allocation, region, views
        """The arguments that point into it, lowest first. The region has the name of the first."""
        self.dtype = np.dtype(region.dtype or np.uint8)
        self.cell: int = self.dtype.itemsize
        self.read, self.written = np.zeros((2, len(region.data) // self.cell), bool)
        self.stored: np.ndarray | None = None
        """The written cells that got a plain store. None while there has been no atomic."""
        self.touched = slice(0, 0)
        """The cells from the lowest that was read or written to the highest."""
        self.is_written = False
        self._saved, self._saved_part = region.data[:0], slice(0, 0)
        """A copy of the cells around those that it has written, as the launch found them."""
        if region.space == "const":  # no watcher hears of these loads
            region.before_access = lambda offsets, size: self.note(Kind.LOAD, offsets // size, size)

    @property
    def has_atomics(self) -> bool:
        return self.stored is not None

    def note(self, kind: Kind, words: np.ndarray, size: int) -> None:
        """Records an access to these words of `size` bytes, before it changes them."""
        if not len(cells := cells_under(words, size, self.cell)):
            return
        low, high = (cells.item(), cells.item()) if len(cells) == 1 else (int(cells.min()), int(cells.max()))
        known = self.touched if self.touched.stop else slice(low, high)
        self.touched = slice(min(low, known.start), max(high + 1, known.stop))
        if kind == Kind.LOAD:
            self.read[cells] = True
            return
        if low < self._saved_part.start or high >= self._saved_part.stop:
            self._save(low, high + 1)
        if kind == Kind.ATOMIC and self.stored is None:
            self.stored = np.zeros(len(self.written), bool)
            self.stored[self.touched] = self.written[self.touched]
        if kind == Kind.STORE and self.stored is not None:
            self.stored[cells] = True
        self.written[cells] = True

    def _save(self, start: int, stop: int) -> None:
        """The saved part at least doubles, so that a long loop copies little in all."""
        old = self._saved_part if self.is_written else slice(start, stop)
        more = old.stop - old.start
        part = slice(max(min(start, old.start) - more, 0), min(max(stop, old.stop) + more, len(self.written)))
        self._saved, self._saved_part, self.is_written = self.before_in(part), part, True

    def before_in(self, cells: slice) -> np.ndarray:
        """A copy of the bytes of these cells, as the launch found them."""
        found, saved = (
            self.region.data[cells.start * self.cell : cells.stop * self.cell].copy(),
            self._saved_part,
        )
        start, stop = max(cells.start, saved.start), min(cells.stop, saved.stop)
        if start < stop:
            into, out_of = found.reshape(-1, self.cell), self._saved.reshape(-1, self.cell)
            into[start - cells.start : stop - cells.start] = out_of[start - saved.start : stop - saved.start]
        return found

    @cached_property
    def before(self) -> np.ndarray:
        """All its bytes as the launch found them. Ask only once the launch has run."""
        return self.before_in(slice(0, len(self.written))) if self.is_written else self.region.data

    @property
    def name(self) -> str:
        return self.region.name

    @property
    def start(self) -> int:
        """The byte that the kernel knows as the start of the array."""
        return max(self.views[self.name].address - self.allocation.address, 0) if self.views else 0

    @cached_property
    def bounds(self) -> range:
        """The bytes that the kernel was handed. A bare pointer hands it all."""
        views, address = self.views.values(), self.allocation.address
        if not views or any(view.shape is None for view in views):
            return range(self.region.size)
        return range(
            min(v.extent.start for v in views) - address, max(v.extent.stop for v in views) - address
        )

    def arguments(self) -> Iterator["LaunchArgument"]:
        """Those that are arrays of numbers. A bare pointer's ends where the next begins."""
        if self.allocation.freed:
            return
        ends = [*(view.address for view in self.views.values()), self.allocation.address + self.region.size]
        for view, name in {view: name for name, view in reversed([*self.views.items()])}.items():
            if view.shape is None:
                end = min((each for each in ends if each > view.address), default=view.address)
                view = replace(view, shape=((end - view.address) // self.cell,))
            in_cells = not any(
                each % self.cell for each in (view.address - self.allocation.address, *view.steps)
            )
            if (
                view.dtype.name == self.region.dtype
                and view.nbytes
                and in_cells
                and self.allocation.holds(view)
            ):
                yield LaunchArgument(name, self, view)

    def renumbered(self, hazard: H) -> H:
        """With its cell counted from the kernel's pointer, and not from the allocation's start."""
        if hazard.array != self.name:
            return hazard
        if isinstance(hazard, UnwrittenRead) and self.views and not self.region.dtype:
            hazard = replace(hazard, array=f"((char *){self.name})")
        if isinstance(hazard, OutOfBounds):
            hazard = replace(
                hazard, array_bytes=max(min(hazard.array_bytes, self.bounds.stop) - self.start, 0)
            )
        return replace(hazard, cell=hazard.cell - self.start // getattr(hazard, "cell_bytes", self.cell))


@dataclass(frozen=True, eq=False)
class LaunchArgument:
    name: str
    use: Use
    view: View

    def of(self, cells: np.ndarray) -> np.ndarray:
        """Its part of anything with an entry for each cell of the allocation, in the kernel's own order."""
        use, unit = self.use, cells.strides[0]
        first = (self.view.address - use.allocation.address) // use.cell
        return as_strided(cells[first:], self.view.shape, [unit * (s // use.cell) for s in self.view.steps])

    def values(self, data: np.ndarray) -> np.ndarray:
        return self.of(data.view(self.view.dtype))

    @cached_property
    def _touched(self) -> slice | None:
        """Its own cells among those that the launch touched. None unless they lie side by side, in order."""
        if not self.view.is_in_c_order:
            return None
        first = (self.view.address - self.use.allocation.address) // self.use.cell
        start = max(first, self.use.touched.start)
        return slice(start, max(min(first + self.view.nbytes // self.use.cell, self.use.touched.stop), start))

    def _count(self, cells: np.ndarray) -> int:
        return int(np.count_nonzero(cells[self._touched] if self._touched else self.of(cells)))

    @cached_property
    def reads(self) -> int:
        return self._count(self.use.read)

    @cached_property
    def writes(self) -> int:
        return self._count(self.use.written) if self.use.is_written else 0

    @cached_property
    def start(self) -> np.ndarray:
        """What the cells that it writes held before; nothing, if it only stores, and so cannot use that."""
        if not (self.writes and (self.reads or self.use.has_atomics)):
            return np.zeros(0)
        if part := self._touched:
            return self.use.before_in(part).view(self.view.dtype)[self.use.written[part]]
        return self.values(self.use.before)[self.of(self.use.written)]


class UsageCheck(Check):
    """Also holds a slice to its own ends, although the allocation goes on."""

    def __init__(self, batch: Batch, evidence: Evidence, uses: Mapping[Region, Use]) -> None:
        super().__init__(batch, evidence)
        self.uses = uses

    def accessed(self, tick: Tick, region: Region, words: np.ndarray, bits: np.ndarray) -> None:
        if not (use := self.uses.get(region)):
            return
        size = bits.itemsize
        use.note(tick.kind, words, size)
        if len(use.bounds) < region.size:
            beyond = np.flatnonzero((words * size < use.bounds.start) | (words * size >= use.bounds.stop))
            if len(beyond):
                cell = use.cell if region.dtype else size
                self.evidence.add(
                    OutOfBounds(
                        at=tick.access(int(beyond[0])),
                        array=region.name,
                        cell=int(words[beyond[0]]) * size // cell,
                        count=len(beyond),
                        time=self.now,
                        space="global",
                        outside="array",
                        array_bytes=region.size,
                        cell_bytes=cell,
                        access_bytes=size,
                    )
                )
