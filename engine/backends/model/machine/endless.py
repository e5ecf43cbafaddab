"""Tells a loop that never ends from one that is only slow.

Which way a thread goes depends on a few registers, and on memory if those are loaded from it. When all of
that is as it was on an earlier visit to the same place, the same will happen again for ever.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ....core.ptx.flow import functions_in_use, reachable, reads_kernel_parameter, results, sources
from ....core.ptx.program import Program
from .batch import Batch
from .control_flow import ranks

_FROM_OTHER_THREADS = ("ld", "ldu", "atom", "shfl", "vote", "match", "redux", "bar", "barrier", "activemask")
_FIRST_LOOK = 8


@dataclass(frozen=True)
class Steering:
    """What decides the branches in a program's loops."""

    registers: frozenset[str]
    """Those that change within the loops."""
    inputs: frozenset[int]
    """The sites in loops at which these take a value from memory or from another thread."""


@lru_cache(maxsize=64)
def steering(program: Program) -> Steering:
    called = functions_in_use(program) - {program.entry.name}
    repeated = [i for i in program.instructions if i.site in ranks(program).in_loops or i.function in called]
    needs: dict[str, list[str]] = defaultdict(list)
    for instruction in repeated:
        for result in results(instruction):
            needs[result.name] += [source.name for source in sources(instruction)]
    registers = reachable((i.guard.name for i in repeated if i.guard), needs) & needs.keys()
    inputs = (
        i.site
        for i in repeated
        if i.opcode in _FROM_OTHER_THREADS
        and not reads_kernel_parameter(program, i)
        and any(result.name in registers for result in results(i))
    )
    return Steering(frozenset(registers), frozenset(inputs))


class Repeats:
    """Compares each visit with a saved one, which is renewed whenever the number of visits has doubled."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.steering = batch, steering(batch.program)
        self._visits, self._next_look = 0, _FIRST_LOOK
        self._place: tuple[int, ...] = ()
        self._ids = batch.everyone
        self._saved: list[tuple[np.ndarray, np.ndarray]] = []
        """Each register, and a copy of what it held."""

    def visit(self, sites: tuple[int, ...], ids: np.ndarray) -> bool:
        """Whether these threads have been at these sites before, with nothing that steers them changed."""
        batch = self.batch
        place = (*sites, len(ids), len(batch.bits), batch.session.changes if self.steering.inputs else 0)
        if place == self._place and self._unchanged() and np.array_equal(ids, self._ids):
            return True
        self._visits += 1
        if self._visits == self._next_look:
            self._next_look, self._place, self._ids = 2 * self._visits, place, ids
            registers = [batch.bits[name] for name in sorted(self.steering.registers & batch.bits.keys())]
            self._saved = [(each, each.copy()) for each in (*registers, *batch.returns.values(), batch.alive)]
        return False

    def _unchanged(self) -> bool:
        for index, (register, held) in enumerate(self._saved):
            if register.item(0) != held.item(0) or (register != held).any():
                self._saved.insert(0, self._saved.pop(index))  # it will probably differ next time too
                return False
        return True
