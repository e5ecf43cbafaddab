"""The model's memory. Arrays lie far apart, so an address that strays still names the array it came from."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from .stops import Stopped

UNSIGNED: dict[int, np.dtype] = {1: np.dtype("u1"), 2: np.dtype("u2"), 4: np.dtype("u4"), 8: np.dtype("u8")}

# Shared, local and constant addresses must fit 32 bits. One map serves every space, so `cvta` does nothing.
_NEAR_BITS, _FAR_BITS = 23, 40
_NEAR_SLOTS = 1 << (32 - _NEAR_BITS)
_SLOTS = {"global": range(_NEAR_SLOTS, 1 << 22), "param": range(1 << 22, 1 << 23)}
"""The parameters of calls keep clear of global arrays, of which a heap has more than the map knows."""
SOME_CONSTANT = 2
"""The tag of a value that was there before the run, or is in its code."""


def padded(size: int) -> int:
    return -(-max(size, 1) // 16) * 16


def cells_under(words: np.ndarray, size: int, cell: int) -> np.ndarray:
    """The cells of `cell` bytes that these words of `size` bytes lie in."""
    first = words if size == cell else words * size // cell
    return first if size <= cell else (first[:, None] + np.arange(size // cell)).reshape(-1)


def is_host_address(address: int) -> bool:
    """Whether it is one that the map never gives out, and a process's own memory may have."""
    return address >> 32 != 0 and address >> _FAR_BITS <= _NEAR_SLOTS


def far_address(index: int) -> int:
    """The address of the global array with this number."""
    return (_NEAR_SLOTS + 1 + index << _FAR_BITS) + (1 << _FAR_BITS - 1)


def far_index(address: int) -> int:
    return (address >> _FAR_BITS) - _NEAR_SLOTS - 1


@dataclass(eq=False)
class Region:
    """One array. There is a copy of it for each block if it is shared, and for each thread if it is local."""

    name: str
    space: str
    size: int
    copies: int = 1
    role: str = "scratch"
    dtype: str = ""
    initialised: bool = False
    dynamic: bool = False
    first_leaf: int = 0
    """For an input, the tag of its first element."""
    address: int = 0
    data: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint8))
    """The array's bytes. A caller passes them in if they must outlive the run."""
    garbage: np.ndarray | None = None
    """For an array that earlier work has written in part: not 0 at each byte that holds no proper value."""
    grain: int = 0
    """Bytes to a tag: the smallest access so far."""
    tags: np.ndarray | None = None
    """The node that last wrote each grain, or 0. None until the first write."""
    before_access: Callable[[np.ndarray, int], None] | None = None
    """Is told the offsets and the size of each access inside the array, before any byte is read."""

    def __post_init__(self) -> None:
        self.pitch = padded(self.size)
        if not len(self.data):
            self.data = np.zeros(self.pitch * self.copies, np.uint8)

    def fill(self, contents: bytes | np.ndarray) -> None:
        raw = np.frombuffer(contents if isinstance(contents, bytes) else contents.view(np.uint8), np.uint8)
        raw = raw[: self.size]
        self.data[: len(raw)] = raw

    def release(self) -> None:
        """Free the contents. Ticks go on naming the region after its block has ended."""
        self.data, self.tags = self.data[:0].copy(), None

    def words(self, size: int) -> np.ndarray:
        return self.data.view(UNSIGNED[size])

    def refine(self, size: int) -> None:
        """Make the grain no larger than `size` bytes."""
        if size < self.grain:
            factor = self.grain // size
            self.tags = None if self.tags is None else np.repeat(self.tags, factor)
        self.grain = min(self.grain or size, size)

    def grains(self, words: np.ndarray, size: int) -> list[np.ndarray]:
        """The grains under each of these words of `size` bytes."""
        self.refine(size)
        count = size // self.grain
        return [words] if count == 1 else [words * count + piece for piece in range(count)]

    def writable_tags(self) -> np.ndarray:
        if self.tags is None:
            self.tags = np.zeros(len(self.data) // self.grain, np.int32)
        return self.tags

    def tags_at(self, words: np.ndarray, size: int) -> np.ndarray:
        """What made each word: a node, an input, or 0 where it is as the launch found it."""
        pieces = self.grains(words, size)
        tags = np.zeros(len(words), np.int32) if self.tags is None else self.tags[pieces[0]]
        if self.garbage is not None:
            return self._with_garbage(tags, words, size)
        if self.tags is not None and not self.initialised:
            for piece in pieces[1:]:
                tags[self.tags[piece] == 0] = 0
        if self.first_leaf:
            leaves = self.first_leaf + words * size // np.dtype(self.dtype).itemsize
            return (leaves if self.tags is None else np.where(tags, tags, leaves)).astype(np.int32)
        return tags

    def _with_garbage(self, tags: np.ndarray, words: np.ndarray, size: int) -> np.ndarray:
        assert self.garbage is not None
        places = words[:, None] * size + np.arange(size)
        bad = self.garbage[places] != 0
        if self.tags is not None:
            bad &= self.tags[places // self.grain] == 0
        found = (
            self.first_leaf + words * size // np.dtype(self.dtype).itemsize
            if self.first_leaf
            else SOME_CONSTANT
        )
        # An array of no known type may hold structs, whose padding nobody writes.
        unwritten = bad.any(axis=1) if self.dtype else bad.all(axis=1)
        return np.where(unwritten, 0, np.where(tags, tags, found)).astype(np.int32)

    def write(self, words: np.ndarray, bits: np.ndarray, tags: np.ndarray) -> None:
        self.words(bits.itemsize)[words] = bits
        for piece in self.grains(words, bits.itemsize):
            self.writable_tags()[piece] = tags


@dataclass(slots=True)
class Target:
    """The lanes of an access that fall in one region, or that stray from it if `inside` is false."""

    region: Region | None
    inside: bool
    where: slice | np.ndarray
    """The positions of these lanes among the instruction's lanes."""
    ids: np.ndarray
    offsets: np.ndarray


class AddressMap:
    """The arrays of one batch, or of one run. What it does not hold, its parent may."""

    def __init__(self, parent: "AddressMap | None" = None) -> None:
        self._parent = parent
        self._regions: dict[int, Region] = dict(parent._regions) if parent else {}

    def place(self, region: Region) -> Region:
        span = _SLOTS.get(region.space, range(_NEAR_SLOTS))
        near, slot = not span.start, 1 + max((s for s in self._regions if s in span), default=span.start)
        if near and slot >= _NEAR_SLOTS:
            raise Stopped(f"The kernel has more than {_NEAR_SLOTS - 1} shared, local and constant arrays.")
        bits = _NEAR_BITS if near else _FAR_BITS
        region.address = (slot << bits) + (1 << bits - 1)
        self._regions[slot] = region
        return region

    def slots(self, addresses: np.ndarray) -> np.ndarray:
        """Equal for addresses that `find` gives the same array for."""
        if self._parent:
            return self._parent.slots(addresses)
        far = addresses >> _FAR_BITS
        return np.where(addresses >> 32 == 0, addresses >> _NEAR_BITS, np.where(far > _NEAR_SLOTS, far, 0))

    def find(self, address: int) -> Region | None:
        if address >> 32 == 0:
            return self._regions.get(address >> _NEAR_BITS)
        own = self._regions.get(address >> _FAR_BITS) if address >> _FAR_BITS > _NEAR_SLOTS else None
        return own or (self._parent.find(address) if self._parent else None)
