"""The pages of pinned and managed memory, which the program and the device both reach."""

import mmap
import os
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....core.errors import LimitError
from ....core.trace.journal import HostCall
from .process import Process

_BYTES = 1 << 40
"""Of addresses. None is given out twice, and only pages that are touched take memory."""
_GAP = 1 << 17
_OPEN, _SHUT = mmap.PROT_READ | mmap.PROT_WRITE, 0


@dataclass(frozen=True, eq=False)
class Change:
    """Bytes that the host has not waited for yet."""

    by: HostCall
    address: int
    changed: np.ndarray
    """True for each such byte from `address` on."""

    def __contains__(self, address: int) -> bool:
        return 0 <= address - self.address < len(self.changed) and self.changed[address - self.address]

    @property
    def pages(self) -> range:
        return range(self.address - self.address % mmap.PAGESIZE, self.address + len(self.changed))


class SharedPages:
    def __init__(self, process: Process) -> None:
        self._process, self._used, self._start = process, _GAP, 0
        self._changes: list[Change] = []

    @cached_property
    def _ours(self) -> mmap.mmap:
        process = self._process
        os.ftruncate(process.shared_file, _BYTES)
        self._start = process.invoke(
            process.facts.mmap, 0, _BYTES, _SHUT, mmap.MAP_SHARED, process.shared_file, 0
        )
        return mmap.mmap(process.shared_file, _BYTES)

    def __contains__(self, address: int) -> bool:
        """Released pages count too, and so do the gaps."""
        return bool(self._start) and 0 <= address - self._start < _BYTES

    def _protect(self, address: int, nbytes: int, rights: int) -> None:
        if self._process.invoke(self._process.facts.mprotect, address, nbytes, rights) % 2**32:
            raise LimitError("The program holds more pinned and managed allocations than Linux can map.")

    def bytes_at(self, address: int, nbytes: int) -> np.ndarray:
        return np.frombuffer(self._ours, np.uint8, nbytes, address - self._start)

    def take(self, nbytes: int) -> int:
        """The address at which the program has these new bytes."""
        offset = self._used
        self._used += nbytes + -nbytes % _GAP + _GAP
        if self._used > len(self._ours):
            raise LimitError("The program has allocated more than 1 TB of pinned and managed memory in all.")
        self._protect(self._start + offset, nbytes, _OPEN)
        return self._start + offset

    def release(self, address: int, nbytes: int) -> None:
        self._protect(address, nbytes, _SHUT)
        self._ours.madvise(mmap.MADV_REMOVE, address - self._start, nbytes)

    def watch(self, change: Change) -> None:
        """Shut its pages, so that a host which touches them too soon is signalled."""
        if change.changed.any():
            self._changes = [each for each in self._changes if each.pages != change.pages] + [change]
            self._protect(change.pages.start, len(change.pages), _SHUT)

    def touched(self, address: int) -> list[Change]:
        """Those whose pages hold the address. They are watched no more."""
        page = address - address % mmap.PAGESIZE
        found = [each for each in self._changes if page in each.pages]
        for change in found:
            self._changes.remove(change)
            self._protect(change.pages.start, len(change.pages), _OPEN)
        return found

    def waited(self) -> None:
        while self._changes:
            self.touched(self._changes[0].address)
