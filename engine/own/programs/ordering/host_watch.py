"""Catches the host when it touches pinned or managed memory that queued work still uses.

Such pages are protected, so that the program gets a signal. Its handler asks here what the access means.
If the host may use those bytes, the handler lets one instruction through, and protects the page again.
"""

import mmap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ....backends.model.persistent.heap import View
from ....core.trace.journal import HostCall
from .pending import Area, Pending, QueuedAccess
from .spans import Spans

PAGE = mmap.PAGESIZE
SHUT, READ_ONLY, OPEN = 0, 1, 3
"""The rights to a page, as `mprotect` takes them."""
_MOST_STEPS = 30_000
"""How many instructions are let through one by one between two calls. Each takes about 15 microseconds."""


class HostMemory(Protocol):
    """The program's memory, as a front end reaches it."""

    can_protect: bool

    @property
    def can_step(self) -> bool: ...

    def protect(self, address: int, nbytes: int, rights: int) -> object: ...

    def read(self, address: int, nbytes: int) -> np.ndarray: ...


@dataclass(frozen=True)
class Passage:
    """Addresses at which the host may do what it was signalled for, on a page that keeps these rights."""

    addresses: range
    rights: int


class _Pages:
    """The pages of one area that can be protected, and the rights that they have and should have."""

    def __init__(self, area: Area, can_protect: bool) -> None:
        start, stop = area.address, area.address + area.nbytes
        self.first = -(-start // PAGE) if area.registered else start // PAGE
        count = max((stop // PAGE if area.registered else -(-stop // PAGE)) - self.first, 0)
        self.wanted, self.actual = np.full((2, count if can_protect else 0), OPEN, np.int8)
        self.addresses = range(self.first * PAGE, (self.first + len(self.wanted)) * PAGE)
        self.footprints: set[QueuedAccess] = set()
        ends = range(start, min(self.addresses.start, stop)), range(max(self.addresses.stop, start), stop)
        self.unprotected = [each for each in ends if each]

    def want(self, footprints: set[QueuedAccess]) -> None:
        if not footprints >= self.footprints:
            self.wanted[:], self.footprints = OPEN, set()
        for footprint in footprints - self.footprints:
            pages = footprint.spans.pieces(PAGE) - self.first
            self.wanted[pages[(pages >= 0) & (pages < len(self.wanted))]] &= (
                SHUT if footprint.changes else READ_ONLY
            )
        self.footprints = footprints

    def change_to(self, rights: np.ndarray, memory: HostMemory) -> None:
        changes = np.where(rights == self.actual, -1, rights)
        edges = np.flatnonzero(np.diff(changes, prepend=-1, append=-1)).tolist()
        self.actual = rights.copy()
        for start, stop in zip(edges, edges[1:], strict=False):
            if changes[start] >= 0:
                memory.protect((self.first + start) * PAGE, (stop - start) * PAGE, int(changes[start]))


class HostWatch:
    """Call `enter` when the host makes a call, and `leave` before it runs on."""

    def __init__(
        self,
        pending: Pending,
        memory: HostMemory,
        caught: Callable[[HostCall | None, bool, QueuedAccess], None],
        unchecked: Callable[[str], None],
    ) -> None:
        """`caught` is told of each access that comes too early, and `unchecked` of what could not be seen."""
        self._pending, self._memory, self._caught, self._unchecked = pending, memory, caught, unchecked
        self._pages: dict[Area, _Pages] = {}
        self._busy: dict[Area, _Pages] = {}
        """Those of them that queued work uses."""
        self._opened: set[Area] = set()
        """The areas whose pages are more open than they should be, until the next `leave`."""
        self._copies: dict[Area, list[tuple[range, np.ndarray]]] = {}
        """The bytes that no protection covers, as they were at the last `leave`."""
        self._steps = 0

    def enter(self) -> None:
        """Finds the host's writes to bytes that cannot be protected, by what they have changed."""
        self._steps = 0
        copies, self._copies = self._copies, {}
        for area, parts in copies.items():
            for part, before in parts:
                if (changed := self._memory.read(part.start, len(part)) != before).any():
                    for footprint in self._watched(area):
                        if (footprint.spans.mask(part) & changed).any():
                            self._catch(None, True, footprint)

    def leave(self) -> None:
        areas = self._pending.changed | self._opened
        self._pending.changed, self._opened = set(), set()
        for area in areas:
            pages = self._pages[area] = self._pages.get(area) or _Pages(area, self._memory.can_protect)
            pages.want(set(self._watched(area)))
            pages.change_to(pages.wanted, self._memory)
            self._busy[area] = pages
            if not pages.footprints:
                del self._busy[area]
        for area, pages in self._busy.items():
            if pages.unprotected:
                self._copies[area] = [
                    (part, self._memory.read(part.start, len(part))) for part in pages.unprotected
                ]
                if area in areas:
                    self._report_unseen_reads(area, pages)

    def _report_unseen_reads(self, area: Area, pages: _Pages) -> None:
        ends = (each.spans.extent for each in pages.footprints if each.changes)
        if any(end[0] not in pages.addresses or end[-1] not in pages.addresses for end in ends):
            why = (
                "Its first and last page also hold other data, so they cannot be watched. Memory from "
                "cudaMallocHost or cuda.pinned_array is checked in full."
                if self._memory.can_protect
                else "That check needs Linux."
            )
            self._unchecked(f"It was not checked that the host waits before it reads {area.name}. {why}")

    def open(self, addresses: range | None = None) -> None:
        """Lifts the protection of these addresses, or of all, until the next `leave`."""
        for area, pages in self._busy.items():
            part = pages.addresses if addresses is None else addresses
            first, end = max(part.start // PAGE - pages.first, 0), -(-part.stop // PAGE) - pages.first
            if first < end and (pages.actual[first:end] != OPEN).any():
                rights = pages.actual.copy()
                rights[first:end] = OPEN
                pages.change_to(rights, self._memory)
                self._opened.add(area)

    def forget(self, area: Area) -> None:
        """The area is about to be freed."""
        self._pending.changed.discard(area)
        self._opened.discard(area)
        self._copies.pop(area, None)
        self._busy.pop(area, None)
        if pages := self._pages.pop(area, None):
            pages.change_to(np.full_like(pages.actual, OPEN), self._memory)

    @property
    def extent(self) -> tuple[int, int]:
        """The lowest address that may be protected, and the end of the highest."""
        parts = [pages.addresses for pages in self._busy.values()]
        return min((each.start for each in parts), default=0), max((each.stop for each in parts), default=0)

    def __contains__(self, address: int) -> bool:
        """Whether a signal at this address can come from the watch."""
        return any(address in pages.addresses for pages in self._pages.values())

    def signalled(self, call: HostCall, address: int, writes: bool, steps: int) -> Passage | None:
        """Judges an access, after `steps` that the handler has let through. With None, the page is open."""
        area, pages = next(each for each in self._pages.items() if address in each[1].addresses)
        start = address - address % PAGE
        clear, index = range(start, start + PAGE), start // PAGE - pages.first
        writes = writes or pages.actual[index] == READ_ONLY
        for footprint in self._watched(area):
            if writes or footprint.changes:
                if gap := footprint.spans.gap_at(address, clear):
                    clear = gap
                else:
                    self._catch(call, writes, footprint)
        if area in self._pending.changed:
            self.leave()
        self._steps += steps
        rights = int(pages.actual[index])
        if rights not in (OPEN, OPEN if writes else READ_ONLY):
            if self._memory.can_step and self._steps < _MOST_STEPS:
                return Passage(clear, rights)
            self._unchecked(
                f"The host used {area.name} close to bytes that queued work still used. Not all of those "
                "accesses were checked."
            )
            self.open(range(start, start + PAGE))
        # Another thread's step may have protected the page again after it was opened.
        self._memory.protect(start, PAGE, int(pages.actual[index]))
        return None

    def handed_to_system(self, call: HostCall, buffer: View, writes: bool) -> None:
        """Judges a buffer of `read` or `write`, and opens it: the system would refuse it with no signal."""
        spans = Spans.of_view(buffer)
        for footprint in [each for area in self._busy for each in self._watched(area)]:
            if (writes or footprint.changes) and footprint.spans.overlaps(spans):
                self._catch(call, writes, footprint)
        self.open(buffer.extent)

    def _watched(self, area: Area) -> Iterator[QueuedAccess]:
        return (each for each in self._pending[area] if each.is_watched)

    def _catch(self, call: HostCall | None, writes: bool, footprint: QueuedAccess) -> None:
        self._pending.set_watched(footprint, False)
        self._caught(call, writes, footprint)
