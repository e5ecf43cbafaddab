"""Two dynamic shared arrays that are used as if each had memory of its own. All start at the same byte."""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from ....core.ptx.flow import functions_in_use, leaves, reachable, results
from ....core.ptx.names import array_name
from ....core.ptx.program import Address, Program, Register, Symbol, Variable
from ....core.trace.data import Kind
from ....core.trace.hazards import SameMemory
from ..machine.batch import Batch
from ..machine.graph import Tick
from ..machine.memory import Region, cells_under
from .evidence import Check, Evidence

_MOST_ARRAYS = 8
_CELL = np.dtype(
    [("written", "u1"), ("read", "u1"), ("lost", "u1"), ("by", "u1"), ("time", "i4"), ("thread", "i4")]
)
"""The first three have a bit per array: it has written the cell, has read the cell's present value, or has
had its value overwritten unread by another array. The rest tell of the latest such overwriting."""


@lru_cache(maxsize=64)
def _arrays_by_site(program: Program) -> tuple[list[Variable], dict[int, int]]:
    """The dynamic arrays, if there are several; and a bit for each from which a site's address may come."""
    arrays = [v for v in program.variables.values() if v.space == "shared" and v.size is None][:_MOST_ARRAYS]
    if len(arrays) < 2:
        return [], {}
    feeds: dict[str, list[str]] = defaultdict(list)
    addresses = {}
    for instruction in (i for i in program.instructions if i.function in functions_in_use(program)):
        address = next((o for o in instruction.operands if isinstance(o, Address)), None)
        if instruction.opcode in ("ld", "st", "atom", "red"):
            addresses[instruction.site] = getattr(address and address.base, "name", "")
            continue
        for source in (o for o in leaves(instruction.operands[1:]) if isinstance(o, Register | Symbol)):
            feeds[source.name] += [r.name for r in results(instruction) if r.type != "pred"]
    reached = [reachable([array.name], feeds) for array in arrays]
    return arrays, {
        site: sum(1 << index for index, names in enumerate(reached) if base in names)
        for site, base in addresses.items()
    }


class OverlapCheck(Check):
    def __init__(self, batch: Batch, evidence: Evidence) -> None:
        super().__init__(batch, evidence)
        self.arrays, self.by_site = _arrays_by_site(batch.program)
        self.cells = np.zeros(0, _CELL)
        """One for every two bytes."""

    def accessed(self, tick: Tick, region: Region, words: np.ndarray, bits: np.ndarray) -> None:
        if not (region.dynamic and (through := self.by_site.get(tick.instruction.site))):
            return
        if not len(self.cells):
            self.cells = np.zeros(len(region.data) // 2, _CELL)
        at = cells_under(words, bits.itemsize, 2)
        cells, positions = self.cells[at], np.arange(len(at)) * len(words) // len(at)
        if tick.kind != Kind.STORE:
            if len(spoilt := np.flatnonzero(cells["lost"] & through)):
                position, cell = int(positions[spoilt[0]]), cells[spoilt[0]]
                index = int(words[position]) % (region.pitch // bits.itemsize)
                self._report(tick, region, position, index, cell, through, len(np.unique(positions[spoilt])))
            cells["read"] |= through
        else:
            others = np.where(cells["read"] & through, 0, cells["written"] & (0xFF ^ through))
            blind = others != 0
            cells["lost"] = (cells["lost"] | others) & (0xFF ^ through)
            cells["by"][blind], cells["time"][blind] = through, self.now
            cells["thread"][blind] = tick.ids[positions[blind]]
            cells["written"] |= through
            cells["read"] = 0
        self.cells[at] = cells

    def _report(
        self, tick: Tick, region: Region, position: int, index: int, cell: np.void, through: int, count: int
    ) -> None:
        store, place = self.batch.graph.issued_at(int(cell["time"]))
        self.evidence.add(
            SameMemory(
                at=place.access(int(cell["thread"]), store, "write"),
                other=tick.access(position),
                array=region.name,
                cell=index,
                count=count,
                time=int(cell["time"]),
                overwritten=self._name(int(cell["lost"]) & through),
                overwriter=self._name(int(cell["by"])),
            )
        )

    def _name(self, bits: int) -> str:
        return array_name(self.batch.launch.kernel, self.batch.program, self.arrays[bits.bit_length() - 1])
