"""Faults that compiling hides, found by running the kernels' checking builds. See `core/ptx/markers.py`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....core.ptx.kernel import Kernel
from ....core.ptx.markers import has_unset_values, index_marker, unset_variable
from ....core.ptx.program import Instruction
from ....core.trace.hazards import Hazard, OutOfBounds, StrayIndex, UnsetVariable, UnwrittenRead
from ..machine.graph import Forgetful
from ..machine.launches import run_launches
from ..machine.memory import Region
from ..machine.session import Session
from ..machine.suspects_only import SuspectsOnly
from .evidence import Check, Evidence
from .suspects import used_suspects

_NO_SITE = -1
"""The sites of a checking build mean nothing in the kernel's own PTX."""


def checking_build(kernel: Kernel) -> Kernel:
    return replace(kernel, ptx=kernel.checking_ptx or kernel.ptx, checking_ptx="")


class _MarkerCheck(Check):
    def indexed(
        self, instruction: Instruction, ids: np.ndarray, index: np.ndarray, length: np.ndarray
    ) -> None:
        marker, strays = index_marker(instruction), np.flatnonzero((index < 0) | (index >= length))
        if marker and len(strays):
            self.evidence.add(
                StrayIndex(
                    at=self.batch.access(int(ids[strays[0]]), instruction.site),
                    array=marker.array,
                    count=len(strays),
                    space="shared" if marker.space == "shared" else "global",
                    axis=marker.axis,
                    index=int(index[strays[0]]),
                    length=int(length[strays[0]]),
                )
            )

    def read_unwritten(self, region: Region, nodes: np.ndarray, cells: np.ndarray, size: int) -> None:
        if region.space == "local" and self.batch.graph.has_tags:
            name = unset_variable(self.batch.graph.issued_at(self.now)[0])
            if name is not None:
                self.evidence.keep(
                    replace(
                        self.evidence.doubt(UnsetVariable, nodes, array=name, at_declaration=True),
                        garbage=True,
                    )
                )

    def steered(self, tags: np.ndarray) -> None:
        self.evidence.note_steering(tags)


def hidden_faults(session: Session, known: Sequence[Hazard]) -> tuple[list[Hazard], str]:
    """Run a new session of checking builds. Gives the faults beyond those `known`, and why it stopped."""
    follows = any(has_unset_values(launch.kernel.ptx) for launch in session.plan.launches)
    session.graph = SuspectsOnly() if follows else Forgetful()
    session.hurries = True
    for region in session.buffers.values():
        region.first_leaf = 0
    evidence = Evidence(session.plan, session.graph)
    stop = run_launches(session, lambda batch: (_MarkerCheck(batch, evidence),))
    for hazard in used_suspects(session, evidence) if follows and not stop else ():
        evidence.add(hazard)
    found = (each for each in evidence.hazards() if each.array and not _is_known(each, known))
    faults = [replace(each, at=replace(each.at, site=_NO_SITE), time=0) for each in found]
    return faults, str(stop or evidence.unchecked)


def _is_known(hazard: Hazard, known: Sequence[Hazard]) -> bool:
    if isinstance(hazard, StrayIndex):
        return any(isinstance(each, OutOfBounds) and each.array == hazard.array for each in known)
    local = (each for each in known if isinstance(each, UnwrittenRead) and each.space == "local")
    return any(local) or any(isinstance(each, UnsetVariable) for each in known)
