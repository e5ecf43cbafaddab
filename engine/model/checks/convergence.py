"""Barriers and warp instructions at which the threads that should meet do not."""

import numpy as np

from ...trace.hazards import DivergentBarrier, LanesNeverCome, MaskOmitsLane
from .evidence import Check


class ConvergenceCheck(Check):
    def barrier_opens(self, blocks: np.ndarray, sites: np.ndarray) -> None:
        split = blocks & (sites.min(axis=1) != sites.max(axis=1))
        if not split.any():
            return
        batch, block = self.batch, int(split.argmax())
        first, sites = block * batch.threads, sites[block]
        one = int(np.argmax(sites >= 0))
        here = sites == sites[one]
        other = int(np.argmin(here))
        self.evidence.add(
            DivergentBarrier(
                at=batch.access(first + one, int(sites[one])),
                other=batch.access(first + other, int(sites[other if sites[other] >= 0 else one])),
                count=int(split.sum()),
                time=self.now,
                other_exited=bool(sites[other] < 0),
                arrived=int(here.sum()),
                threads=batch.threads,
            )
        )

    def gave_up_on_lanes(self, site: int, ids: np.ndarray, masks: np.ndarray, missing: np.ndarray) -> None:
        self.evidence.add(
            LanesNeverCome(
                at=self.batch.access(int(ids[0]), site),
                count=len(ids),
                time=self.now,
                mask=int(masks[0]),
                missing=int(missing[0]).bit_count(),
                at_barrier=self.batch.program.instructions[site].opcode == "bar",
            )
        )

    def left_out_of_mask(self, site: int, ids: np.ndarray, masks: np.ndarray) -> None:
        at = self.batch.access(int(ids[0]), site)
        self.evidence.add(MaskOmitsLane(at=at, count=len(ids), time=self.now, mask=int(masks[0])))
