"""Results by key, within a budget of bytes."""

from collections import OrderedDict

OVERHEAD = 256
"""What an entry costs besides its value, so that tiny ones are bounded too."""


class ByteCache:
    """A cache that drops the entry used longest ago. The caller must hold a lock."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.nbytes = 0
        self._entries: OrderedDict[bytes, bytes] = OrderedDict()

    def get(self, key: bytes) -> bytes | None:
        if key in self._entries:
            self._entries.move_to_end(key)
        return self._entries.get(key)

    def put(self, key: bytes, value: bytes) -> None:
        """Keep a value, unless it would push out nearly all others."""
        if key in self._entries or len(value) > self.budget * 3 // 4:
            return
        self._entries[key] = value
        self.nbytes += len(value) + OVERHEAD
        while self.nbytes > self.budget:
            self.nbytes -= len(self._entries.popitem(last=False)[1]) + OVERHEAD
