"""Values that lose their range or their fraction. Each is a suspect, and a fault if it reaches an output."""

import numpy as np

from ...core.number_types import is_float, number_type
from ...ptx.flow import rounding_sites
from ...trace.hazards import DoesNotFit, FloatOverflow, Hazard, Narrowing, Wraparound
from ..machine.arithmetic import lost_range, signed
from ..machine.rounding import odd_float
from .evidence import Check


class RangeCheck(Check):
    def _suspect(self, variety: type[Hazard], nodes: np.ndarray, bad: np.ndarray, **facts: object) -> None:
        if bad.any():
            own = {name: fact[bad] if isinstance(fact, np.ndarray) else fact for name, fact in facts.items()}
            self.evidence.suspect(variety, nodes[bad], **own)

    def combined(
        self, opcode: str, nodes: np.ndarray, a: np.ndarray, b: np.ndarray, result: np.ndarray
    ) -> None:
        if is_float(result.dtype):
            infinite = np.isinf(result)
            if infinite.any():
                self._suspect(
                    FloatOverflow, nodes, infinite & np.isfinite(a) & np.isfinite(b), left=a, right=b
                )
        elif a.itemsize == result.itemsize:
            a, b, result, bits = signed(a), signed(b), signed(result), 8 * a.itemsize
            if opcode == "mul":
                wrapped = np.abs(a.astype(np.float64) * b) > 2.0 ** (bits - 1)
            else:
                wrapped = (a ^ result) & (b ^ result if opcode == "add" else a ^ b) < 0
            self._suspect(
                Wraparound, nodes, wrapped, operation=opcode, left=a, right=b, result=result, bits=bits
            )

    def converted(self, nodes: np.ndarray, before: np.ndarray, after: np.ndarray) -> None:
        if self.batch.graph.ticks[-1].instruction.site in rounding_sites(self.batch.program):
            return
        plan = self.evidence.plan
        data = number_type(plan.dtype)
        outputs = [number_type(b.dtype) for b in plan.buffers if b.role == "output"] or [data]
        output = min(outputs, key=lambda each: (not each.is_float, each.size))
        facts = {"before": before, "after": after, "bits": 8 * after.itemsize}
        changed = (odd_float(after) != odd_float(before)) & (before == before)
        if before.itemsize == 8 and not is_float(before.dtype):  # a float64 may be its own rounding to odd
            changed |= after.astype(before.dtype) != before
        if not is_float(after.dtype):
            clamped = changed & (np.abs(odd_float(before) - odd_float(after)) >= 1)
            self._suspect(DoesNotFit, nodes, clamped, **facts)
            lossy, loses = data.is_float and output.is_float, "fraction"
            changed &= ~clamped
        elif output.is_float and after.itemsize >= min(output.size, data.size):
            self._suspect(DoesNotFit, nodes, np.isinf(after) & changed, **facts)
            return
        else:
            lossy, loses = is_float(before.dtype) and data.is_float, "digits"
        self._suspect(Narrowing, nodes, changed, loses=loses, **facts)
        if lossy and not changed.any():
            self._suspect(Narrowing, nodes, ~changed, loses=loses, latent=True, **facts)

    def truncated(self, nodes: np.ndarray, before: np.ndarray, size: int) -> None:
        data, lost = number_type(self.evidence.plan.dtype), lost_range(before, size)
        facts = {"before": signed(before), "after": signed(before).astype(f"i{size}"), "bits": 8 * size}
        if data.is_float and data.size <= 2 == size:  # the bits of a half
            return
        if data.kind == "signed" and size < data.size:
            self._suspect(Narrowing, nodes, lost, loses="range", **facts)
        else:
            self._suspect(DoesNotFit, nodes, lost, **facts)
