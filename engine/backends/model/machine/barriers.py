"""Threads that wait for each other, at a block barrier or a warp instruction."""

from collections import defaultdict

import numpy as np

from ....core.trace.data import Kind
from .batch import Batch, Lanes
from .instructions import DecodedProgram
from .operands import spread
from .run_queue import RunQueue, merged
from .stops import Stopped
from .warp import Offers, WarpOperation


class Barriers:
    """A block's barrier opens when all its live threads wait at one, whichever that is."""

    def __init__(self, batch: Batch, code: DecodedProgram, queue: RunQueue) -> None:
        self.batch, self.code, self.queue = batch, code, queue
        self.waiting_at = np.full(batch.size, -1, np.int64)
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
        arrived = np.zeros(batch.size, bool)
        arrived[np.concatenate([ids for _, ids in waiting])] = True
        # It is two block barriers, between which each block's first thread meets the others.
        met = arrived[:: batch.launch.threads].all() and (arrived == batch.alive).all()
        if batch.blocks < batch.launch.blocks or not met:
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
    """A warp instruction waits for every live lane that its mask names.

    Those may be at another instruction, in the other arm of a branch, if it has the same name and mask.
    """

    def __init__(self, batch: Batch, code: DecodedProgram, queue: RunQueue) -> None:
        self.batch, self.code, self.queue = batch, code, queue
        self.waiting: dict[int, list[np.ndarray]] = defaultdict(list)

    def _operation(self, site: int) -> WarpOperation:
        operation = self.code[site].together
        assert operation is not None
        return operation

    def _masks(self, site: int, lanes: Lanes) -> np.ndarray:
        return spread(self._operation(site).mask(self.batch, lanes), lanes).astype(np.int64)

    def _here(self, lanes: Lanes) -> np.ndarray:
        """For each of the lanes, those of its warp that are among them."""
        batch = self.batch
        by_warp = batch.alive_lanes if lanes.size == batch.size else batch.lanes_by_warp(lanes.ids)
        return by_warp[batch.warp_of[lanes.at]]

    def arrive(self, site: int, lanes: Lanes) -> Lanes | None:
        """Run the instruction for the lanes whose partners are here, and give those lanes."""
        return self._meet({site: (lanes, self._here(lanes))}, force=False).get(site)

    def _meet(self, groups: dict[int, tuple[Lanes, np.ndarray]], force: bool) -> dict[int, Lanes]:
        """At each site are some lanes, each with a mask of those that have arrived to meet it."""
        batch, going = self.batch, {}
        for site, (lanes, arrived) in groups.items():
            masks = self._masks(site, lanes)
            missing = masks & batch.alive_lanes[batch.warp_of[lanes.at]] & ~arrived
            held = missing != 0
            if force and held.any():
                batch.watcher.gave_up_on_lanes(site, lanes.ids[held], masks[held], missing[held])
            elif held.any():
                self.waiting[site].append(lanes.ids[held])
                if held.all():
                    continue
                lanes, masks, arrived = Lanes(lanes.ids[~held]), masks[~held], arrived[~held]
            omitted = masks >> batch.lane[lanes.at] & 1 == 0
            if omitted.any():
                batch.watcher.left_out_of_mask(site, lanes.ids[omitted], masks[omitted])
                masks = np.where(omitted, arrived, masks)
            going[site] = lanes, masks & arrived
        if going:
            offers = Offers.pooled([self._operation(s).offer(batch, some) for s, (some, _) in going.items()])
            for site, (lanes, present) in going.items():
                self._operation(site).exchange(batch, lanes, present, offers)
            batch.watcher.exchanged(offers.ids)
        return {site: lanes for site, (lanes, _) in going.items()}

    def retry(self, force: bool = False) -> bool:
        """Look again, as partners may have come or exited. With `force`, give up on those that have not."""
        families: dict[object, dict[int, Lanes]] = defaultdict(dict)
        for site, parts in sorted(self.waiting.items()):
            instruction = self.batch.program.instructions[site]
            families[site if instruction.opcode == "redux" else instruction.name][site] = Lanes(merged(parts))
        self.waiting.clear()
        moved = False
        for family in families.values():
            for site, lanes in self._meet(self._partners(family), force and not moved).items():
                self.queue.put(site + 1, lanes.ids)
                moved = True
        return moved

    def _partners(self, family: dict[int, Lanes]) -> dict[int, tuple[Lanes, np.ndarray]]:
        batch, ids = self.batch, np.concatenate([lanes.ids for lanes in family.values()])
        masks = np.concatenate([self._masks(site, lanes) for site, lanes in family.items()])
        _, party = np.unique(batch.warp_of[ids] << 32 | masks, return_inverse=True)
        alike = np.bincount(party, 1 << batch.lane[ids]).astype(np.int64)[party]
        shares = np.split(alike, np.cumsum([lanes.size for lanes in family.values()])[:-1])
        return {
            site: (lanes, self._here(lanes) | share)
            for (site, lanes), share in zip(family.items(), shares, strict=True)
        }
