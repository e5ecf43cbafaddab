"""Threads that wait for each other, at a block barrier or a warp instruction."""

from collections import defaultdict

import numpy as np

from ...trace.data import Kind
from .batch import Batch, Lanes
from .instructions import Code
from .operands import spread
from .run_queue import RunQueue, merged
from .stops import Stopped
from .warp import WarpOperation


class Barriers:
    """A block's barrier opens when all its live threads wait at one, whichever that is."""

    def __init__(self, batch: Batch, code: Code, queue: RunQueue) -> None:
        self.batch, self.code, self.queue = batch, code, queue
        self.waiting_at = np.full(batch.size, -1)
        self.at_grid_barrier: list[tuple[int, np.ndarray]] = []

    def arrive(self, site: int, lanes: Lanes) -> bool:
        """True if the threads can go straight on."""
        if lanes.size == self.batch.size and self.queue.in_lock_step:
            self._cross(site, lanes)
            self.batch.pass_barrier(np.ones(self.batch.blocks, bool))
            return True
        self.waiting_at[lanes.at] = site
        return False

    def _cross(self, site: int, lanes: Lanes) -> None:
        self.code[site].run(self.batch, lanes)
        self.batch.emit_barrier(Kind.BARRIER, self.batch.program.instructions[site], lanes.ids)

    def open(self) -> bool:
        batch = self.batch
        sites, alive = self.waiting_at.reshape(batch.blocks, -1), batch.alive.reshape(batch.blocks, -1)
        complete = ((sites >= 0) == alive).all(axis=1) & alive.any(axis=1)
        if not complete.any():
            return False
        batch.watcher.barrier_opens(complete, sites)
        going = np.flatnonzero(complete[batch.block_of] & batch.alive)
        at = self.waiting_at[going]
        for site in np.unique(at).tolist():
            self._cross(site, Lanes(going[at == site]))
            self.queue.put(site + 1, going[at == site])
        self.waiting_at[going] = -1
        batch.pass_barrier(complete)
        return True

    def open_grid(self) -> bool:
        """Called when nothing else can run. A grid barrier orders all that came before it."""
        batch, waiting, self.at_grid_barrier = self.batch, self.at_grid_barrier, []
        if not waiting:
            return False
        if batch.blocks < batch.launch.blocks or sum(len(ids) for _, ids in waiting) < batch.size:
            raise Stopped(
                f"The grid-wide barrier on line {batch.program.instructions[waiting[0][0]].line} never "
                "opens: "
                "every thread must reach it, and the whole grid must be small enough to run at once."
            )
        for site, ids in waiting:
            self._cross(site, Lanes(ids))
            self.queue.put(site + 1, ids)
        batch.pass_barrier(np.ones(batch.blocks, bool))
        batch.watcher.passed_grid_barrier()
        return True


class Warps:
    """A warp instruction waits for every live lane that its mask names."""

    def __init__(self, batch: Batch, code: Code, queue: RunQueue) -> None:
        self.batch, self.code, self.queue = batch, code, queue
        self.waiting: dict[int, list[np.ndarray]] = defaultdict(list)

    def _operation(self, site: int) -> WarpOperation:
        operation = self.code[site].together
        assert operation is not None
        return operation

    def arrive(
        self, site: int, lanes: Lanes, arrived: np.ndarray | None = None, force: bool = False
    ) -> Lanes | None:
        """Run the instruction for the lanes whose partners are here, and give those lanes."""
        batch, operation = self.batch, self._operation(site)
        masks = spread(operation.mask(batch, lanes), lanes).astype(np.int64)
        if arrived is None:
            arrived = batch.alive_lanes if lanes.size == batch.size else batch.lanes_by_warp(lanes.ids)
        warps = batch.warp_of[lanes.at]
        missing = masks & (batch.alive_lanes & ~arrived)[warps]
        held = missing != 0
        if force and held.any():
            batch.watcher.gave_up_on_lanes(site, lanes.ids[held], masks[held], missing[held])
        elif held.any():
            self.waiting[site].append(lanes.ids[held])
            if held.all():
                return None
            lanes, masks, warps = Lanes(lanes.ids[~held]), masks[~held], warps[~held]
        omitted = masks >> batch.lane[lanes.at] & 1 == 0
        if omitted.any():
            batch.watcher.left_out_of_mask(site, lanes.ids[omitted], masks[omitted])
            masks = np.where(omitted, arrived[warps], masks)
        operation.exchange(batch, lanes, masks & arrived[warps])
        batch.watcher.exchanged(lanes.ids)
        return lanes

    def retry(self, force: bool = False) -> bool:
        """Look again, as partners may have come or exited. With `force`, give up on those that have not."""
        groups = {site: merged(parts) for site, parts in sorted(self.waiting.items())}
        self.waiting.clear()
        # Warp barriers meet even where they are different instructions.
        barriers = [site for site in groups if self.batch.program.instructions[site].opcode == "bar"]
        at_barriers = self.batch.lanes_by_warp(merged([groups[s] for s in barriers])) if barriers else None
        moved = False
        for site, ids in groups.items():
            if lanes := self.arrive(
                site, Lanes(ids), at_barriers if site in barriers else None, force and not moved
            ):
                self.queue.put(site + 1, lanes.ids)
                moved = True
        return moved
