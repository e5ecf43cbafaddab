"""Allocations, which keep their bytes and remember which of them hold no proper value."""

import math
from bisect import bisect_left, insort
from collections import deque
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ..machine.memory import far_address, far_index, is_host_address, padded
from .host_writes import CHUNK, HostWrites

Kind = Literal["device", "pinned", "managed", "symbol"]

UNWRITTEN = 1
"""The mark of a byte that nothing has written. Higher marks are for bytes that were computed from such."""
_NEARBY = 1 << 16
"""How far from an allocation in the host's memory an address may stray, and still be taken for its own."""
_REMEMBERED = 4096
"""How many freed allocations."""


@dataclass(frozen=True)
class View:
    """Elements in device memory."""

    address: int
    dtype: np.dtype
    shape: tuple[int, ...] | None = None
    """None for a bare pointer, which reaches to the end of its allocation."""
    strides: tuple[int, ...] | None = None
    """In bytes. None for C order."""

    @classmethod
    def of_bytes(cls, address: int, nbytes: int) -> "View":
        return cls(address, np.dtype(np.uint8), (nbytes,))

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape or ()) * self.dtype.itemsize

    @property
    def steps(self) -> tuple[int, ...]:
        shape = self.shape or ()
        return self.strides or tuple(
            self.dtype.itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape))
        )

    @property
    def is_in_c_order(self) -> bool:
        return self.steps == View(self.address, self.dtype, self.shape).steps

    @property
    def extent(self) -> range:
        """The addresses from the view's lowest byte to its end."""
        spans = [max(n - 1, 0) * step for n, step in zip(self.shape or (), self.steps, strict=True)]
        low = self.address + sum(span for span in spans if span < 0)
        return range(low, low + sum(map(abs, spans)) + self.dtype.itemsize if self.nbytes else low)


@dataclass(eq=False)
class Allocation:
    number: int
    address: int
    nbytes: int
    kind: Kind
    host: np.ndarray | None = None
    """The bytes as the host sees them, where it does."""
    is_registered: bool = False
    """Whether `host` is memory that the program had before, and has only pinned."""
    owns_its_pages: bool = False
    """Whether such memory is known to share no page with the program's other data."""
    freed: bool = False
    data: np.ndarray = field(init=False)
    garbage: np.ndarray | None = field(init=False)
    """A mark a byte: 0 where it holds a proper value. None where all do."""

    def __post_init__(self) -> None:
        if self.host is None or self.is_registered:
            self.data, self._host_writes = np.zeros(padded(self.nbytes), np.uint8), None
        else:  # it begins on a page of its own, so its padding is there too
            self.data, self._host_writes = (
                as_strided(self.host, (padded(self.nbytes),)),
                HostWrites(self.host),
            )
        self._witness = 0
        """A byte that held no proper value when the marks were last searched."""
        self.garbage = np.broadcast_to(np.uint16(UNWRITTEN), len(self.data))

    @property
    def is_blank(self) -> bool:
        """Whether no call or launch has written any of it yet."""
        return self.garbage is not None and not self.garbage.flags.writeable

    def holds(self, view: View) -> bool:
        return self.address <= view.extent.start and view.extent.stop <= self.address + self.nbytes

    def window(self, per_byte: np.ndarray, view: View) -> np.ndarray:
        """The view's part of `data`, or of anything else with an entry a byte. The last axis is the bytes."""
        shape, unit = (*(view.shape or ()), view.dtype.itemsize), per_byte.strides[0]
        return as_strided(
            per_byte[view.address - self.address :], shape, [unit * s for s in (*view.steps, 1)]
        )

    def values(self, view: View) -> np.ndarray:
        return self.window(self.data, view).copy().view(view.dtype)[..., 0]

    def marks(self, view: View) -> np.ndarray | None:
        """The marks of the view's bytes. None if they all hold proper values."""
        marks = None if self.garbage is None else self.window(self.garbage, view)
        return marks if marks is not None and marks.any() else None

    def writable_marks(self) -> np.ndarray:
        if self.garbage is None:
            self.garbage = np.zeros(len(self.data), np.uint16)
        elif self.is_blank:
            self.garbage = self.garbage.copy()
        return self.garbage

    def drop_unused_marks(self) -> None:
        """Drops the marks once every byte holds a proper value. Call it after changing them."""
        if self.garbage is None or (self.nbytes and self.garbage[self._witness]):
            return
        for start in reversed(range(0, self.nbytes, CHUNK)):
            if len(found := np.flatnonzero(self.garbage[start : min(start + CHUNK, self.nbytes)])):
                self._witness = start + int(found[-1])
                return
        self.garbage = None

    def mark(self, pieces: np.ndarray, size: int, mark: int, part: slice = slice(None)) -> None:
        """`pieces` is a mask, with an entry for each `size` bytes. It is false outside `part`."""
        if not mark and pieces[: -(-self.nbytes // size)].all():
            self.garbage = None
        elif mark or self.garbage is not None:
            self.writable_marks().reshape(-1, size)[part][pieces[part]] = mark
            self.drop_unused_marks()

    def store(self, view: View, raw: np.ndarray, marks: np.ndarray | None = None) -> None:
        """`raw` and `marks` are as `window` gives them, or broadcast to that."""
        self.pull(view)
        self.window(self.data, view)[...] = raw
        if marks is None and view.nbytes == self.nbytes == len(view.extent):
            self.garbage = None
        elif marks is not None or self.marks(view) is not None:
            self.window(self.writable_marks(), view)[...] = 0 if marks is None else marks
            self.drop_unused_marks()
        self.push(view)

    def leave_unwritten(self) -> None:
        if self._host_writes:
            self._host_writes.fill()

    def release(self) -> None:
        self.freed, self.data = True, self.data[:0].copy()
        self.host = self.garbage = self._host_writes = None

    def _bytes_of(self, view: View | None) -> slice:
        extent = view.extent if view else range(self.address, self.address + self.nbytes)
        return slice(extent.start - self.address, extent.stop - self.address)

    def pull(self, view: View | None = None) -> None:
        """Takes in what the host has written by itself, before the device works on it. `push` must follow.

        With no view, a kernel is to run, and `uncover` must hear of each of its accesses.
        """
        part = self._bytes_of(view)
        if self.is_registered:
            assert self.host is not None
            self.data[part] = self.host[part]
        elif (writes := self._host_writes) and self.is_blank and writes.is_all_written():
            writes.unwritten[:], self.garbage = 0, None
        elif writes and self.is_blank:
            for index in range(len(writes.unwritten)):
                writes.look(index, self.writable_marks())
        if view and self._host_writes:
            chunks = np.arange(part.start // CHUNK, -(-part.stop // CHUNK))
            self._host_writes.uncover(chunks, self.garbage)

    def uncover(self, offsets: np.ndarray, size: int) -> None:
        if self._host_writes and self.garbage is not None:
            self._host_writes.uncover(offsets // CHUNK, self.garbage)

    def push(self, view: View | None = None) -> None:
        """Lets the host see what the device has written."""
        if self._host_writes:
            self.drop_unused_marks()
            self._host_writes.cover(self.garbage)
        elif self.host is not None and self.host.flags.writeable:
            self.host[self._bytes_of(view)] = self.data[self._bytes_of(view)]


class Heap:
    """No device address is given out twice, so one that is used after its release still names its array."""

    def __init__(self) -> None:
        self.newest = 0
        self._on_device: dict[int, Allocation] = {}
        self._on_host: list[Allocation] = []
        self._freed: deque[int] = deque()
        self.used = 0

    def allocate(
        self, nbytes: int, kind: Kind, host: np.ndarray | None = None, address: int = 0, written: bool = False
    ) -> Allocation:
        self.newest = number = self.newest + 1  # a session keeps its grid barrier at 0
        allocation = Allocation(
            number, address or far_address(number), nbytes, kind, host, kind == "pinned" and written
        )
        if address:
            insort(self._on_host, allocation, key=lambda each: each.address)
        else:
            self._on_device[number] = allocation
        if written:
            allocation.garbage = None
        else:
            allocation.leave_unwritten()
        self.used += nbytes
        return allocation

    def free(self, allocation: Allocation) -> None:
        allocation.release()
        self.used -= allocation.nbytes
        if allocation in self._on_host:
            self._on_host.remove(allocation)
        else:
            self._freed.append(allocation.number)
        if len(self._freed) > _REMEMBERED:
            del self._on_device[self._freed.popleft()]

    def live(self) -> list[Allocation]:
        return [each for each in (*self._on_device.values(), *self._on_host) if not each.freed]

    def near(self, address: int) -> Allocation | None:
        """The one that an address lies in, or has strayed from."""
        if not is_host_address(address):
            return self._on_device.get(far_index(address))
        index = bisect_left(self._on_host, address + 1, key=lambda each: each.address)

        def distance(each: Allocation) -> int:
            return max(each.address - address, address - each.address - each.nbytes + 1, 0)

        nearest = min(self._on_host[max(index - 1, 0) : index + 1], key=distance, default=None)
        return nearest if nearest and distance(nearest) <= _NEARBY else None

    def host_numbers(self, addresses: np.ndarray) -> np.ndarray:
        """As `near`, for addresses in the host's memory: the allocations' numbers, or 0."""
        numbers, least = np.zeros(len(addresses), np.int64), np.full(len(addresses), _NEARBY + 1)
        for each in self._on_host:
            offsets = addresses - each.address
            distance = np.maximum(np.maximum(-offsets, offsets - each.nbytes + 1), 0)
            numbers[distance < least] = each.number
            least = np.minimum(least, distance)
        return numbers
