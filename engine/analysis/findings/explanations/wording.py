"""What every explanation needs: its shape, and the names of threads and calls in the kernel's language."""

from typing import NamedTuple

from ....core.ptx.dialects import DIALECTS
from ....core.trace.data import Trace
from ....core.trace.hazards import Access, Hazard
from ...cell_names import cell_named
from ...struct_arrays import located


class Words(NamedTuple):
    headline: str
    what: str
    advice: str
    """It has not been tried on the kernel, and is shown as something to try."""
    has_moment: bool = True
    """Whether it happens in one step."""
    afterwards: str = ""
    """Sentences to follow the one that says in which step it happens."""


DOES = {"read": "reads", "write": "writes", "atomic": "atomically updates", "": "uses"}
_IDENTITY = {
    "max": "-infinity (for integers, the lowest one)",
    "min": "+infinity (for integers, the highest one)",
}


class Wording:
    def __init__(self, trace: Trace) -> None:
        self.trace, self.spelling = trace, DIALECTS[trace.language].spelling
        self.hides_threads = DIALECTS[trace.language].hides_threads
        self.identity = _IDENTITY.get(trace.op or "", "0")

    @property
    def may_be_a_tree(self) -> bool:
        """Whether words such as "stride" and "tree" can fit. They fit no matrix product or transpose."""
        return self.trace.op not in (None, "reference", "matmul", "transpose")

    def cell(self, hazard: Hazard) -> str:
        return cell_named(self.trace, *located(self.trace, hazard))

    def threads(self, access: Access) -> int:
        return self.trace.passes[access.launch].threads

    def who(self, access: Access, beside: Access | None = None) -> str:
        if self.hides_threads:
            return f"program {access.block}{f' in pass {access.launch}' if access.launch else ''}"
        if beside and (beside.launch, beside.block) == (access.launch, access.block):
            return f"thread {access.thread}"
        block = f" of block {access.block}" if self.trace.passes[access.launch].grid != (1, 1, 1) else ""
        return f"thread {access.thread}{block}{f' in pass {access.launch}' if access.launch else ''}"
