"""Running one block alone: its reads of global memory are answered from what a GPU logged."""

import numpy as np

from ....core.trace.data import HIGH_HALF
from ....core.trace.device import DeviceLog


class Replay:
    def __init__(self, log: DeviceLog, threads: int) -> None:
        keys = log.site.astype(np.int64) * HIGH_HALF + log.part
        order = np.argsort(keys, kind="stable")
        self._keys, self._threads = keys[order], log.thread[order]
        self.rows = order
        self._bits, self._thread_count = log.bits, threads
        self._cursors: dict[tuple[int, int], tuple[np.ndarray, np.ndarray]] = {}

    def next_rows(self, site: int, part: int, threads: np.ndarray) -> np.ndarray:
        """The row of the log for each thread's next visit to an instruction, or -1 if it made no more."""
        piece, part = divmod(part, HIGH_HALF)
        if (site, part) not in self._cursors:
            key = site * HIGH_HALF + part
            start, stop = self._keys.searchsorted([key, key + 1])
            bounds = start + self._threads[start:stop].searchsorted(np.arange(self._thread_count + 1))
            self._cursors[site, part] = bounds[:-1].copy(), bounds[1:]
        cursor, end = self._cursors[site, part]
        cursor[threads] += piece == 0  # the other pieces of a packed value follow at once, from the same row
        at = cursor[threads] - 1
        found = at < end[threads]
        rows = np.full(len(threads), -1)
        rows[found] = self.rows[at[found]]
        return rows

    def bits(self, rows: np.ndarray, part: int, size: int) -> np.ndarray:
        return (self._bits[rows] >> 8 * size * (part // HIGH_HALF)).astype(f"u{size}")

    def take(self, site: int, part: int, threads: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
        rows, bits = self.next_rows(site, part, threads), otherwise.copy()
        bits[rows >= 0] = self.bits(rows[rows >= 0], part, bits.itemsize)
        return bits
