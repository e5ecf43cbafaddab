"""The pages of pinned and managed memory, which the program and the device both reach."""

import mmap
import os
from functools import cached_property

import numpy as np

from ....core.errors import LimitError
from ..ordering.host_watch import OPEN, SHUT
from .process import Process

_BYTES = 1 << 40
"""Of addresses. None is given out twice, and only pages that are touched take memory."""
_GAP = 1 << 17


class SharedPages:
    def __init__(self, process: Process) -> None:
        self._process, self._used, self._start = process, _GAP, 0

    @cached_property
    def _ours(self) -> mmap.mmap:
        process = self._process
        os.ftruncate(process.shared_file, _BYTES)
        self._start = process.invoke(
            process.facts.mmap, 0, _BYTES, SHUT, mmap.MAP_SHARED, process.shared_file, 0
        )
        return mmap.mmap(process.shared_file, _BYTES)

    def __contains__(self, address: int) -> bool:
        """Released pages count too, and so do the gaps."""
        return bool(self._start) and 0 <= address - self._start < _BYTES

    def _protect(self, address: int, nbytes: int, rights: int) -> None:
        if not self._process.protect(address, nbytes, rights):
            raise LimitError("The program holds more pinned and managed allocations than Linux can map.")

    def bytes_at(self, address: int, nbytes: int) -> np.ndarray:
        return np.frombuffer(self._ours, np.uint8, nbytes, address - self._start)

    def take(self, nbytes: int) -> int:
        """The address at which the program has these new bytes."""
        offset = self._used
        self._used += nbytes + -nbytes % _GAP + _GAP
        if self._used > len(self._ours):
            raise LimitError("The program has allocated more than 1 TB of pinned and managed memory in all.")
        self._protect(self._start + offset, nbytes, OPEN)
        return self._start + offset

    def release(self, address: int, nbytes: int) -> None:
        self._protect(address, nbytes, SHUT)
        self._ours.madvise(mmap.MADV_REMOVE, address - self._start, nbytes)
