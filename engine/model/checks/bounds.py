"""Accesses outside their array, and how much dynamic shared memory the kernel needs."""

import numpy as np

from ...ptx.program import Instruction
from ...trace.hazards import OutOfBounds
from ..machine.memory import Region, Target
from .evidence import Check

_ACTIONS = {"st": "write", "atom": "atomic", "red": "atomic"}


class BoundsCheck(Check):
    def reached(self, region: Region, nbytes: int) -> None:
        if region.dynamic:
            self.evidence.shared_needed = max(self.evidence.shared_needed, nbytes)

    def strayed(self, instruction: Instruction, target: Target, nbytes: int, misaligned: bool) -> None:
        region, action = target.region, _ACTIONS.get(instruction.opcode, "read")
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
