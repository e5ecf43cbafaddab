"""What a round of memory accesses costs: bank conflicts in shared memory, sectors in global memory."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...core.geometry import SECTOR, WARP
from ...core.trace.data import HIGH_HALF, Kind, Trace
from ..rounds import Round
from ..story import BANKS


@dataclass
class Cost:
    ways: int = 1
    replays: int = 0
    sectors: int = 0
    conflicted: list[int] = field(default_factory=list)
    """Events that had to wait for their bank."""


class Meter:
    def __init__(self, trace: Trace) -> None:
        self.events, self.arrays = trace.events, trace.arrays
        # One vector instruction is one request, though each of its elements is an event.
        self.parts = np.zeros(int(trace.events.site.max(initial=0)) + 1, np.int64)
        later = trace.events.part > 0
        np.maximum.at(self.parts, trace.events.site[later], trace.events.part[later])

    def add(self, cost: Cost, round_: Round) -> None:
        events, first = self.events, round_.rows[0]
        if events.array[first] < 0 or events.part[first]:
            return
        array = self.arrays[events.array[first]]
        is_global = array.space == "global"
        if len(round_.rows) == 1:
            cost.sectors += is_global
            return
        rows = np.array(round_.rows)
        threads, offsets = events.thread[rows].astype(np.int64), events.offset[rows]
        if is_global:
            cost.sectors += sectors(threads, offsets + array.skew)
            return
        last = int(self.parts[events.site[first]])
        width = int(events.size[first]) * (last % HIGH_HALF + 1) * (last // HIGH_HALF + 1)
        if width == 4 and not np.ptp(offsets - 4 * threads):  # each lane has a bank to itself
            return
        ways, replays, waited = bank_conflicts(threads, offsets, width, round_.kind == Kind.LOAD)
        cost.ways, cost.replays = max(cost.ways, ways), cost.replays + replays
        cost.conflicted += rows[waited].tolist()


def sectors(threads: np.ndarray, offsets: np.ndarray) -> int:
    """For one instruction: the different 32-byte sectors that each warp asks for, over all warps."""
    return len(np.unique(offsets // SECTOR * WARP + threads // WARP))


class BankTrips(NamedTuple):
    first_thread: np.ndarray
    """For each group of lanes that is served together, the first thread that could be in it."""
    ways: np.ndarray
    """For each such group, the trips that it takes."""
    waited: np.ndarray
    """For each thread, whether another word was wanted from its bank."""


def bank_trips(threads: np.ndarray, offsets: np.ndarray, width: int, is_load: bool) -> BankTrips:
    """How shared memory serves one instruction, in any number of warps.

    A group's ways are the most *different* words that it wants from one bank, so a broadcast is free.
    Shared memory moves 128 bytes per trip: a group is a warp for 4-byte cells, and half a warp for 8-byte
    ones. Loads in which neighbouring lanes want the same cell are served for twice as many lanes at once.
    """
    width = max(width, 4)
    lanes = np.full(len(threads), WARP * 4 // width)
    if is_load and width > 4:
        lanes[_paired_warps(threads, offsets)[threads // WARP]] *= 2
    group, word = threads.astype(np.int64) // lanes * lanes, offsets // 4
    wanted, inverse = np.unique((group * BANKS + word % BANKS) << 32 | word & 0xFFFFFFFF, return_inverse=True)
    queues, queue_of, lengths = np.unique(wanted >> 32, return_inverse=True, return_counts=True)
    starts = np.flatnonzero(np.diff(queues // BANKS, prepend=-1))
    ways = np.maximum.reduceat(lengths, starts)
    return BankTrips(queues[starts] // BANKS, ways, lengths[queue_of[inverse]] > 1)


def bank_conflicts(
    threads: np.ndarray, offsets: np.ndarray, width: int, is_load: bool
) -> tuple[int, int, np.ndarray]:
    """For one instruction: the worst conflict's ways, the extra trips in all, and which threads waited."""
    _, ways, waited = bank_trips(threads, offsets, width, is_load)
    return int(ways.max()), int((ways - 1).sum()), waited


def _paired_warps(threads: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    size = (int(threads.max()) // WARP + 1) * WARP
    active, wants = np.zeros(size, bool), np.zeros(size, np.int64)
    active[threads], wants[threads] = True, offsets
    partners = (np.arange(size) ^ distance for distance in (1, 2))
    return np.any(
        [(~active | ~active[p] | (wants == wants[p])).reshape(-1, WARP).all(axis=1) for p in partners], axis=0
    )


def divergent_warps(active: np.ndarray, threads: int) -> int:
    """Warps in which some threads work while others idle."""
    sizes = np.bincount(np.arange(threads) // WARP)
    working = np.bincount(active // WARP, minlength=len(sizes))
    return int(((working > 0) & (working < sizes)).sum())
