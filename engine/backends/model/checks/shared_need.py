"""How much dynamic shared memory a kernel needs: what it fills, whether or not the launch gave that much.

A read past that is an overrun. So is a store that updates a cell which nothing had filled, and so is one
whose index grows with the block's.
"""

import numpy as np

_MOST = 1 << 18
"""More than any GPU gives a block."""
Place = tuple[int, int]
"""A launch and a site."""


class Filling:
    """How far one batch of blocks has filled its dynamic shared memory."""

    def __init__(self, blocks: int) -> None:
        self.spans: dict[Place, np.ndarray] = {}
        """For each store, and each block, its lowest byte and its end."""
        self.first_reach = 0
        self._filled = np.zeros(blocks, np.int64)
        self._read_unfilled: list[np.ndarray] = []

    def is_within(self, offsets: np.ndarray) -> bool:
        """Whether every block has filled this far already, so that there is nothing to note."""
        return bool(offsets.max() < self._filled.min())

    def note(
        self, place: Place, writes: bool, ids: np.ndarray, blocks: np.ndarray, offsets: np.ndarray, size: int
    ) -> None:
        beyond = offsets >= self._filled[blocks]
        counts = (offsets >= 0) & (offsets < _MOST)
        self.first_reach = (
            self.first_reach or int(offsets[counts & (blocks == blocks[0])].max(initial=-size)) + size
        )
        keys = ids.astype(np.int64) * _MOST + offsets
        if not writes:
            self._read_unfilled = [*self._read_unfilled[-15:], keys[beyond & counts]]
            return
        if self._read_unfilled:
            counts &= ~np.isin(keys, np.concatenate(self._read_unfilled))
        if place not in self.spans:
            self.spans[place] = np.repeat([[_MOST], [0]], len(self._filled), axis=1)
        lows, ends = self.spans[place]
        np.minimum.at(lows, blocks[counts], offsets[counts])
        np.maximum.at(ends, blocks[counts], offsets[counts] + size)
        np.maximum(self._filled, ends, out=self._filled)


class SharedNeed:
    def __init__(self) -> None:
        self._batches: list[Filling] = []

    def watch(self, blocks: int) -> Filling:
        self._batches.append(Filling(blocks))
        return self._batches[-1]

    @property
    def nbytes(self) -> int:
        """A kernel that fills nothing needs what its first access reaches."""
        need = 0
        for place in {place for batch in self._batches for place in batch.spans}:
            lows, ends = np.hstack([batch.spans[place] for batch in self._batches if place in batch.spans])
            need = max(need, int(ends[lows == lows.min()].max()))
        return need or next((batch.first_reach for batch in self._batches if batch.first_reach), 0)
