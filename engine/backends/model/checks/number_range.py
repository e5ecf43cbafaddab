"""Values that lose their range or their fraction. Each is a suspect, and a fault if it reaches an output."""

import numpy as np

from ....core.number_types import is_float, number_type, sized
from ....core.ptx.flow import rounding_sites
from ....core.trace.hazards import DoesNotFit, FloatOverflow, FunctionOverflow, Hazard, Narrowing, Wraparound
from ..machine.arithmetic import lost_range, signed
from ..machine.batch import Batch
from ..machine.rounding import odd_float
from .evidence import Check, Evidence


class RangeCheck(Check):
    def __init__(self, batch: Batch, evidence: Evidence) -> None:
        super().__init__(batch, evidence)
        self.data = number_type(evidence.plan.dtype)
        outputs = [number_type(b.dtype) for b in evidence.plan.buffers if b.role == "output"] or [self.data]
        self.output = min(outputs, key=lambda each: (not each.is_float, each.size))
        kinds = {self.data.kind, self.output.kind}
        # Between float data and a float output, integers are the bit tricks of the math library.
        self.may_be_meant = "unsigned" in kinds or kinds == {"float"} or evidence.does_to_data("xor")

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
            held = sized("unsigned" if self.data.kind == "unsigned" else "signed", a.itemsize)
            a, b, result = (each.view(held.dtype) for each in (a, b, result))
            if opcode == "mul":
                wrapped = np.abs(a.astype(np.float64) * b) > 2.0**held.precision
            elif held.kind == "unsigned":
                wrapped = result < a if opcode == "add" else a < b
            else:
                wrapped = (a ^ result) & (b ^ result if opcode == "add" else a ^ b) < 0
            facts = {"left": a, "right": b, "result": result, "bits": 8 * held.size}
            self._suspect(
                Wraparound, nodes, wrapped, operation=opcode, may_be_meant=self.may_be_meant, **facts
            )

    def applied(self, name: str, nodes: np.ndarray, argument: np.ndarray, result: np.ndarray) -> None:
        overflows = np.isinf(result) & np.isfinite(argument) & (np.abs(argument) > 1)  # log(0) is no overflow
        facts = {"function": name, "argument": argument, "bits": 8 * result.itemsize}
        self._suspect(FunctionOverflow, nodes, overflows, **facts)

    def converted(self, nodes: np.ndarray, before: np.ndarray, after: np.ndarray) -> None:
        instruction, _ = self.batch.graph.issued_at(self.now)
        if instruction.site in rounding_sites(self.batch.program):
            return
        data, output = self.data, self.output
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
        data, lost = self.data, lost_range(before, size)
        if "unsigned" in (data.kind, self.output.kind):
            lost &= before.astype(f"u{size}") != before
        facts = {"before": signed(before), "after": signed(before).astype(f"i{size}"), "bits": 8 * size}
        if data.is_float and data.size <= 2 == size:  # the bits of a half
            return
        if data.kind == "signed" and size < data.size and not self.may_be_meant:
            self._suspect(Narrowing, nodes, lost, loses="range", **facts)
        else:
            self._suspect(DoesNotFit, nodes, lost, may_be_meant=self.may_be_meant, **facts)
