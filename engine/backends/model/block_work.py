"""How every block of a launch works: its accesses to memory, and its longest chain of arithmetic."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...core.plan import Plan
from ...core.trace.data import Kind, Shown
from .machine.graph import Tick
from .machine.launches import run_launches
from .machine.memory import Region
from .machine.session import Session
from .machine.watcher import Watcher
from .schedule import Schedule

_HANDED_OVER = -1
"""In place of a chain's length, for a value that is made of another block's result."""


@dataclass(frozen=True, eq=False)
class Accesses:
    """Those of some whole blocks to one array. Every column has an entry for each thread's access."""

    region: Region
    kind: np.ndarray
    block: np.ndarray
    thread: np.ndarray
    offset: np.ndarray
    site: np.ndarray
    line: np.ndarray
    from_another_block: np.ndarray
    """Whether it loads a value that another block has left."""


@dataclass(frozen=True)
class LongestChain:
    steps: int = 0
    block: int = 0
    line: int = 0


class _Recorder(Watcher):
    def __init__(self) -> None:
        self.groups: dict[tuple[int, Region], list[tuple[Tick, np.ndarray]]] = defaultdict(list)
        """The ticks with their offsets, by their batch's first block and their array."""

    def accessed(self, tick: Tick, region: Region, words: np.ndarray, bits: np.ndarray) -> None:
        assert tick.offsets is not None
        self.groups[tick.place.first_block, region].append((tick, tick.offsets.astype(np.uint32)))


class BlockWork:
    """Runs a plan of one launch, with no checks."""

    def __init__(self, plan: Plan, seconds: float | None) -> None:
        session, self._recorder = Session(plan, Shown(-1), Schedule(), None, seconds, None), _Recorder()
        self.unfinished = str(run_launches(session, lambda batch: (self._recorder,)) or "")
        self._graph = session.graph
        self._makers = np.full(self._graph.size, -1, np.int32)
        """The block that made each node. -1 for inputs and constants."""
        for tick in self._graph.ticks:
            self._makers[tick.nodes] = tick.place.first_block + tick.ids // tick.place.threads

    def _from_another_block(self, tick: Tick, operands: np.ndarray) -> np.ndarray:
        makers = self._makers[operands]
        return (makers >= 0) & (makers != self._makers[tick.nodes])

    def accesses(self) -> Iterator[Accesses]:
        for (_, region), recorded in self._recorder.groups.items():
            ticks, offsets = zip(*recorded, strict=True)
            same = [(tick.kind, tick.instruction.site, tick.instruction.line) for tick in ticks]
            kind, site, line = np.repeat(np.array(same, np.int32), [*map(len, offsets)], axis=0).T
            yield Accesses(
                region,
                kind,
                np.concatenate([self._makers[tick.nodes] for tick in ticks]),
                np.concatenate([tick.ids % tick.place.threads for tick in ticks]),
                np.concatenate(offsets),
                site,
                line,
                np.concatenate([self._from_another_block(tick, tick.left) for tick in ticks])
                & (kind == Kind.LOAD),
            )

    def longest_chain(self) -> LongestChain:
        """The most steps in a row within one block. What it makes of other blocks' results is left out."""
        chains, longest = np.zeros(self._graph.size, np.int32), LongestChain()
        for tick in self._graph.ticks:
            sides = [each for each in (tick.left, tick.right) if each is not None]
            handed = _HANDED_OVER if tick.kind == Kind.LOAD else 0
            before = np.array([np.where(self._from_another_block(tick, s), handed, chains[s]) for s in sides])
            own = np.where(
                before.min(axis=0) < 0, _HANDED_OVER, before.max(axis=0) + (tick.kind == Kind.COMBINE)
            )
            chains[tick.nodes] = own
            if len(own) and own.max() > longest.steps:
                block = int(self._makers[tick.base + own.argmax()])
                longest = LongestChain(int(own.max()), block, tick.instruction.line)
        return longest
