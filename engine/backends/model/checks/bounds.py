"""Accesses outside their array."""

import numpy as np

from ....core.ptx.program import Instruction
from ....core.trace.hazards import OutOfBounds
from ..machine.batch import Batch
from ..machine.graph import Tick
from ..machine.memory import Region, Target
from .evidence import Check, Evidence

_ACTIONS = {"st": "write", "atom": "atomic", "red": "atomic"}


class BoundsCheck(Check):
    def __init__(self, batch: Batch, evidence: Evidence) -> None:
        super().__init__(batch, evidence)
        self.filling = evidence.shared_need.watch(batch.blocks)

    def accessed(self, tick: Tick, region: Region, words: np.ndarray, bits: np.ndarray) -> None:
        if region.dynamic:
            offsets = words * bits.itemsize % region.pitch if tick.offsets is None else tick.offsets
            self._note(tick.instruction, tick.ids, offsets, bits.itemsize)

    def _note(self, instruction: Instruction, ids: np.ndarray, offsets: np.ndarray, size: int) -> None:
        if self.filling.is_within(offsets):
            return
        place = self.batch.place.launch, instruction.site
        self.filling.note(place, instruction.opcode != "ld", ids, self.batch.block_of[ids], offsets, size)

    def strayed(self, instruction: Instruction, target: Target, nbytes: int, misaligned: bool) -> None:
        region, action = target.region, _ACTIONS.get(instruction.opcode, "read")
        if region and region.dynamic:
            self._note(instruction, target.ids, target.offsets, nbytes)
        size = np.dtype(region.dtype).itemsize if region and region.dtype else nbytes
        self.evidence.add(
            OutOfBounds(
                at=self.batch.access(int(target.ids[0]), instruction.site, action),
                array=region.name if region else "",
                cell=int(target.offsets[0]) // size,
                count=len(target.ids),
                time=self.now,
                space="shared" if (region or instruction).space == "shared" else "global",
                outside="wild"
                if not region
                else "misaligned"
                if misaligned
                else "dynamic"
                if region.dynamic
                else "array",
                array_bytes=region.size if region else 0,
                cell_bytes=size,
                access_bytes=nbytes,
            )
        )
