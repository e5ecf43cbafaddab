"""Global arrays of any size in about a megabyte each: a long array repeats its first part."""

from dataclasses import replace
from typing import Any

import numpy as np

from ....core.plan import Buffer, Plan
from ....core.trace.data import Shown
from ..machine.graph import Forgetful
from ..machine.memory import SOME_CONSTANT, Region, padded
from ..machine.session import Session
from ..schedule import Schedule

_PERIOD = 16 * 65521
"""In bytes. The prime keeps the repetition from lining up with a block or a row."""


class _Repeating:
    def __init__(self, cells: np.ndarray) -> None:
        self.cells = cells

    def __getitem__(self, index: np.ndarray) -> np.ndarray:
        return self.cells[index % len(self.cells)]

    def __setitem__(self, index: np.ndarray, values: np.ndarray) -> None:
        self.cells[index % len(self.cells)] = values


class _FoldedRegion(Region):
    """Addresses are held to the array's true size, and then wrap around its first part."""

    def words(self, size: int) -> Any:
        return _Repeating(super().words(size))

    def tags_at(self, words: np.ndarray, size: int) -> np.ndarray:
        return np.full(len(words), SOME_CONSTANT, np.int32)

    def write(self, words: np.ndarray, bits: np.ndarray, tags: np.ndarray) -> None:
        self.words(bits.itemsize)[words] = bits


class FoldedSession(Session):
    def __init__(self, plan: Plan, seconds: float) -> None:
        super().__init__(plan, Shown(launch=-1), Schedule(), None, seconds, None)
        self.graph = Forgetful()

    def _region_of(self, buffer: Buffer) -> Region:
        count = min(buffer.size, _PERIOD // np.dtype(buffer.dtype).itemsize)
        contents = buffer.contents
        if isinstance(contents, np.ndarray):
            contents = np.resize(contents.reshape(-1)[:count], count)
        with np.errstate(over="ignore"):  # a long pattern may outgrow a small type
            values = replace(buffer, shape=(count,), contents=contents).values()
        data = np.zeros(padded(values.nbytes), np.uint8)
        region = _FoldedRegion(buffer.name, "global", buffer.nbytes, initialised=True, data=data)
        region.fill(values)
        return self.addresses.place(region)
