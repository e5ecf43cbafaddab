"""One warp's request to global memory: the sectors that it moves, and the bytes that its lanes use."""

from dataclasses import dataclass

import numpy as np

from ...core.geometry import SECTOR, WARP
from ...core.trace.data import Array, Kind, Trace
from ..story import Step


@dataclass(frozen=True)
class MemoryRequest:
    warp: int
    array: Array
    kind: Kind
    users: dict[int, int]
    """The first thread that uses each byte. Bytes are counted from the start of the array's first sector."""

    @property
    def sectors(self) -> list[int]:
        return sorted({byte // SECTOR for byte in self.users})

    @property
    def moved_bytes(self) -> int:
        return SECTOR * len(self.sectors)

    @property
    def wasted_bytes(self) -> int:
        return self.moved_bytes - len(self.users)


def most_wasteful_request(trace: Trace, step: Step) -> MemoryRequest | None:
    """Of a step's requests to global memory. In a loop, only each thread's first turn is looked at."""
    events = trace.events
    in_global = [index for index, array in enumerate(trace.arrays) if array.space == "global"]
    rows = step.events[np.isin(events.array[step.events], in_global)]
    visits = np.stack([column[rows] for column in (events.thread, events.site, events.part)])
    rows = rows[np.unique(visits, axis=1, return_index=True)[1]]
    columns = events.thread, events.site, events.array, events.kind, events.offset, events.size
    requests: dict[tuple[int, int, int], MemoryRequest] = {}
    for thread, site, index, kind, offset, size in zip(*(c[rows].tolist() for c in columns), strict=True):
        array, warp = trace.arrays[index], thread // WARP
        request = requests.setdefault((warp, site, index), MemoryRequest(warp, array, Kind(kind), {}))
        for byte in range(array.skew + offset, array.skew + offset + size):
            request.users.setdefault(byte, thread)
    return max(requests.values(), key=lambda each: (each.wasted_bytes, each.moved_bytes), default=None)
