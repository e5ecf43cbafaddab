"""The log's memory: a cursor for each thread, then a slice of records for each."""

from dataclasses import dataclass

import numpy as np

from ...core.trace.device import DeviceLog
from .instrument import CURSOR, OVERHANG, RECORD

FIRST_RECORDS = 1 << 17
"""The records that the threads share evenly in the first try."""
MAX_RECORDS = 1 << 22


@dataclass(frozen=True, eq=False)
class LogLayout:
    capacity: np.ndarray
    """How many records each thread has room for."""

    @staticmethod
    def even(threads: int) -> "LogLayout":
        return LogLayout(np.full(threads, min(FIRST_RECORDS // threads, 1024), np.int64))

    @staticmethod
    def fitting(counts: np.ndarray) -> "LogLayout | None":
        """A layout for these counts with room to spare: a thread that spins logs more in some runs."""
        return LogLayout(counts + counts // 2 + 64) if counts.sum() <= MAX_RECORDS else None

    @property
    def records_at(self) -> int:
        return len(self.capacity) * CURSOR.itemsize

    @property
    def records(self) -> int:
        return int((self.capacity + OVERHANG).sum())

    @property
    def nbytes(self) -> int:
        return self.records_at + self.records * RECORD.itemsize

    @property
    def _starts(self) -> np.ndarray:
        sizes = self.capacity + OVERHANG
        return np.cumsum(sizes) - sizes

    def cursors(self, address: int) -> np.ndarray:
        """The cursors' first values, for a log at this address."""
        cursors = np.empty(len(self.capacity), CURSOR)
        cursors["next"] = address + self.records_at + self._starts * RECORD.itemsize
        cursors["end"] = cursors["next"] + (self.capacity * RECORD.itemsize).astype(np.uint64)
        return cursors

    def counts(self, address: int, cursors: np.ndarray) -> np.ndarray:
        """How many records each thread made, whether or not they fitted."""
        moved = cursors["next"] - self.cursors(address)["next"]
        return (moved // RECORD.itemsize).clip(max=MAX_RECORDS + 1).astype(np.int64)

    def decode(self, counts: np.ndarray, records: np.ndarray, slots: np.ndarray) -> DeviceLog | None:
        """The records that were used. None if a stray store of the kernel has damaged the log."""
        thread = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        used = records[np.arange(len(thread)) + (self._starts - (np.cumsum(counts) - counts))[thread]]
        if ((used["slot"] == 0) | (used["slot"] >= len(slots))).any():
            return None
        slot = slots[used["slot"]]
        address = (used["base"] + slot["offset"].astype(np.uint64)) & slot["mask"]
        return DeviceLog(thread, slot["site"].copy(), slot["part"].copy(), address, used["bits"].copy())
