"""Threads that are ready to run, grouped by instruction. The schedule decides which group goes next."""

import heapq

import numpy as np

from ....core.geometry import WARP
from ..schedule import Schedule
from .batch import Batch
from .control_flow import Ranks

_TAKE_TURNS_UP_TO = 1024
"""Threads in a grid. In a larger one, blocks run side by side in three groups, to keep the run quick."""
_LONGEST_TURN = 24


def merged(groups: list[np.ndarray]) -> np.ndarray:
    return groups[0] if len(groups) == 1 else np.sort(np.concatenate(groups), kind="stable")


def _units(batch: Batch, schedule: Schedule) -> np.ndarray | None:
    """For each thread, the group that it runs with. Lower numbers go first."""
    if schedule.name == "lock-step":
        return None
    turns = np.arange(batch.blocks) if batch.block_turns is None else batch.block_turns
    if batch.launch.blocks * batch.threads > _TAKE_TURNS_UP_TO:
        # The block whose turn is first runs alone, and so does the last. The others run between them.
        turns = np.where(turns == 0, 0, np.where(turns == batch.blocks - 1, 2, 1))
    elif schedule.name == "random":  # every warp takes turns of its own, so the blocks need no order
        turns = np.arange(batch.blocks)[::-1]
    warps = batch.tid // WARP
    within = batch.tid if schedule.name == "one-at-a-time" else warps.max() - warps
    return turns[batch.block_of].astype(np.int64) * (int(within.max()) + 1) + within


class RunQueue:
    def __init__(self, batch: Batch, ranks: Ranks, schedule: Schedule) -> None:
        self._ranks, self._units = ranks, _units(batch, schedule)
        self._random = batch.session.random if schedule.name == "random" else None
        self.in_lock_step = self._units is None
        self._groups: dict[int, tuple[int, list[np.ndarray]]] = {}
        self.keys: list[int] = []
        """A heap: a group's unit, then its rank."""

    def put(self, site: int, ids: np.ndarray, rank: int | None = None) -> None:
        rank = self._ranks.of_site[site] if rank is None else rank
        if self._units is None:
            self._file(rank, site, ids)
            return
        units = self._units[ids]
        order = np.argsort(units, kind="stable")
        for part in np.split(order, np.flatnonzero(np.diff(units[order])) + 1):
            self._file(int(units[part[0]]) * self._ranks.limit + rank, site, ids[part])

    def _file(self, key: int, site: int, ids: np.ndarray) -> None:
        if key not in self._groups:
            self._groups[key] = site, []
            heapq.heappush(self.keys, key)
        self._groups[key][1].append(ids)

    def take(self) -> tuple[int, np.ndarray, int, int]:
        """A group's site, its threads, its unit's first key, and its turn in instructions (-1: no end)."""
        limit, turn = self._ranks.limit, -1
        if self._random:
            unit = self.keys[self._random.integers(len(self.keys))] // limit
            key, turn = (
                min(k for k in self.keys if k // limit == unit),
                int(self._random.integers(_LONGEST_TURN)) + 1,
            )
            self.keys.remove(key)
            heapq.heapify(self.keys)
        else:
            key = heapq.heappop(self.keys)
        site, groups = self._groups.pop(key)
        return site, merged(groups), key - key % limit, turn

    def is_ahead(self, unit: int, rank: int) -> bool:
        """Whether a waiting group should run before, or together with, one of this unit and rank."""
        if self._random:
            return any(unit <= key <= unit + rank for key in self.keys)
        return self.keys[0] <= unit + rank
