"""Finds out which bytes of pinned or managed memory the host has written, although it makes no call to do so.

New memory is filled with a pattern. A word that still has the pattern has not been written. While the device
works on a chunk, such words are zero there, as they are in new device memory.
"""

import numpy as np

CHUNK = 1 << 16
_PATTERN = np.uint32(0x8BADF00D)
"""As a float it is next to nothing."""


class HostWrites:
    def __init__(self, host: np.ndarray) -> None:
        self._words = host[: len(host) // 4 * 4].view(np.uint32)
        self.unwritten = np.zeros(-(-len(host) // CHUNK), np.int64)
        """For each chunk, how many words were unwritten at the last look. -1 if that is not known."""
        self.uncovered = np.zeros(len(self.unwritten), bool)
        """The chunks that have zeros in place of the pattern."""

    def _chunk(self, index: int) -> np.ndarray:
        return self._words[index * CHUNK // 4 : (index + 1) * CHUNK // 4]

    def fill(self) -> None:
        self._words[:], self.unwritten[:] = _PATTERN, -1

    def is_all_written(self) -> bool:
        return not any((self._chunk(int(i)) == _PATTERN).any() for i in np.flatnonzero(self.unwritten))

    def look(self, index: int, marks: np.ndarray) -> bool:
        """Sets a chunk's marks to 1 where it is unwritten, else to 0. Returns whether they have changed."""
        if not 0 <= index < len(self.unwritten) or not self.unwritten[index] or self.uncovered[index]:
            return False
        same = self._chunk(index) == _PATTERN
        if (count := np.count_nonzero(same)) == self.unwritten[index]:
            return False
        self.unwritten[index], own = count, marks[index * CHUNK : (index + 1) * CHUNK]
        own[:] = 0
        own[: 4 * len(same)] = np.repeat(same, 4)
        return True

    def uncover(self, chunks: np.ndarray, marks: np.ndarray | None) -> None:
        """The device is about to use these chunks. What the host wrote is followed into the neighbours."""
        if marks is None:
            self.uncovered[chunks] = True
            return
        for index in np.unique(chunks[~self.uncovered[chunks]]).tolist():
            self.look(index, marks)
            for step in (-1, 1):
                neighbour = index + step
                while self.look(neighbour, marks):
                    neighbour += step
            self.uncovered[index] = True
            if self.unwritten[index]:
                words = self._chunk(index)
                words[words == _PATTERN] = 0

    def cover(self, marks: np.ndarray | None) -> None:
        """The device is done. The words that it has not written either get the pattern back."""
        for index in np.flatnonzero(self.uncovered).tolist():
            words, self.unwritten[index] = self._chunk(index), 0
            own = marks[index * CHUNK :][: 4 * len(words)] if marks is not None else words[:0]
            if own.any():
                words[(own == 1).reshape(-1, 4).all(axis=1) & (words == 0)] = _PATTERN
                self.unwritten[index] = -1
        self.uncovered[:] = False
