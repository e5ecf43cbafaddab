"""Barriers and warp instructions at which the threads that should meet do not."""

import numpy as np

from ....core.trace.hazards import DivergentBarrier, LanesNeverCome, MaskOmitsLane
from ..machine.batch import Batch
from ..machine.control_flow import sites_before_barriers
from .early_returns import returned_plainly
from .evidence import Check, Evidence


class ConvergenceCheck(Check):
    def __init__(self, batch: Batch, evidence: Evidence) -> None:
        super().__init__(batch, evidence)
        returns_early = any(control.returning for control in batch.launch.kernel.facts.controls)
        self.forks = sites_before_barriers(batch.program) if returns_early else frozenset()
        self.last_fork = np.full(batch.size, -1, np.int32)
        """For each thread, the last branch that could have led it to a barrier."""

    def branched(self, site: int, lanes: np.ndarray | slice) -> None:
        if site in self.forks:
            self.last_fork[lanes] = site

    def _returned(self, fork: int, barrier: int) -> bool:
        branch, at = (self.batch.program.instructions[site] for site in (fork, barrier))
        return fork >= 0 and returned_plainly(
            self.batch.launch.kernel, branch.line, (at.line, *at.called_from)
        )

    def barrier_opens(self, blocks: np.ndarray, sites: np.ndarray) -> None:
        batch, waits = self.batch, sites >= 0
        firsts = waits.argmax(axis=1)
        barriers = np.take_along_axis(sites, firsts[:, None], axis=1)
        astray = (sites != barriers) & blocks[:, None]
        if (gone := astray & ~waits).any():
            pairs = barriers << 32 | self.last_fork.reshape(sites.shape) + 1
            distinct, which = np.unique(pairs[gone], return_inverse=True)
            astray[gone] = np.array(
                [not self._returned((p & 0xFFFFFFFF) - 1, p >> 32) for p in distinct.tolist()]
            )[which]
        if not (split := astray.any(axis=1)).any():
            return
        block = int(split.argmax())
        first, sites = block * batch.threads, sites[block]
        one, other = int(firsts[block]), int(astray[block].argmax())
        self.evidence.add(
            DivergentBarrier(
                at=batch.access(first + one, int(sites[one])),
                other=batch.access(first + other, int(sites[other if sites[other] >= 0 else one])),
                count=int(split.sum()),
                time=self.now,
                other_exited=bool(sites[other] < 0),
                arrived=int((sites == sites[one]).sum()),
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
