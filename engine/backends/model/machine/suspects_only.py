"""Stands in for the graph in a run that is too large for one. It follows only the suspect values.

Each suspect value gets a *mark*, and a result has the highest mark among its operands as its tag. Garbage
has higher marks than other suspects, and an earlier value a higher one than a later. So at the end, the tags
of the outputs say which suspects reached them. Unmarked tags mean nothing, and are used over and over.
"""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ....core.ptx.program import Instruction
from ....core.trace.data import Kind
from ....core.trace.hazards import Access
from .graph import ACTIONS, NOTHING, UNSET, Graph, Place, Tick

_MARKS = 1 << 20
"""How many there are of each kind. The lowest stands for all the values that came too late for their own."""
_LOWEST = {False: _MARKS, True: 2 * _MARKS}


class _Marked(NamedTuple):
    """Some values of one tick, whose marks fall from `highest`."""

    highest: int
    time: int
    action: str
    ids: np.ndarray


class SuspectsOnly(Graph):
    def __init__(self) -> None:
        super().__init__()
        self._instructions: list[Instruction] = []
        self._places: list[Place] = []
        self._marked: dict[bool, list[_Marked]] = {False: [], True: []}
        self._next = {garbage: lowest + _MARKS - 1 for garbage, lowest in _LOWEST.items()}
        self._unset: list[np.ndarray] = []
        self._latest: tuple[Tick, np.ndarray] | None = None

    @property
    def now(self) -> int:
        return len(self._places)

    def issued_at(self, time: int) -> tuple[Instruction, Place]:
        return self._instructions[time - 1], self._places[time - 1]

    def add(self, tick: Tick) -> np.ndarray:
        self._instructions.append(tick.instruction)
        self._places.append(tick.place)
        tick.base = self.size
        tags = np.arange(self.size, self.size + len(tick.ids), dtype=np.int32)
        self._latest = tick, tags
        uses_unset = tick.kind != Kind.LOAD and (unset := tick.takes(UNSET)).any()
        if uses_unset and self.follow(nodes := tags[unset], garbage=True):
            self._unset.append(nodes)
        if self._marked[False] or self._marked[True]:
            highest = tick.left.copy() if tick.right is None else np.maximum(tick.left, tick.right)
            if chain := tick.chain:
                of_chain = np.maximum.reduceat(highest[chain.order], chain.starts)
                highest[chain.order] = np.repeat(of_chain, chain.lengths)
            np.maximum(tags, highest, out=tags, where=highest >= _MARKS)
        return tags

    def follow(self, nodes: np.ndarray, garbage: bool) -> bool:
        """Changes `nodes` into their marks. One that has a mark already stays with its first suspect."""
        assert self._latest is not None
        (tick, tags), lowest, highest = self._latest, _LOWEST[garbage], self._next[garbage]
        fresh = nodes < _MARKS
        positions = nodes[fresh] - self.size
        marks = np.maximum(highest - np.arange(len(positions)), lowest)
        tags[positions] = np.maximum(tags[positions], marks)
        nodes[fresh], nodes[~fresh] = np.where(marks > lowest, marks, NOTHING), NOTHING
        if highest == lowest or not len(positions):
            return False
        self._marked[garbage].append(
            _Marked(highest, self.now, ACTIONS.get(tick.kind, ""), tick.ids[positions])
        )
        self._next[garbage] = max(highest - len(positions), lowest)
        return True

    def lost_track(self, reached: np.ndarray) -> bool:
        return bool(reached[list(_LOWEST.values())].any())

    def nodes_of(self, time: int, threads: np.ndarray) -> None:
        return None

    def worth_keeping(self, tags: np.ndarray) -> np.ndarray:
        return np.unique(tags[tags >= _LOWEST[True]])

    def uses_of_unset(self) -> list[np.ndarray]:
        return self._unset

    def _find(self, mark: int) -> tuple[_Marked, int]:
        among = self._marked[mark >= _LOWEST[True]]
        marked = among[bisect_right(among, -mark, key=lambda each: -each.highest) - 1]
        return marked, marked.highest - mark

    def locate(self, node: int) -> tuple[int, int]:
        marked, position = self._find(node)
        return marked.time - 1, position

    def access(self, node: int) -> Access:
        marked, position = self._find(node)
        instruction, place = self.issued_at(marked.time)
        return place.access(int(marked.ids[position]), instruction, marked.action)

    def weights(self, seeds: Iterable[np.ndarray], signed: bool) -> np.ndarray:
        weight = np.zeros(3 * _MARKS, np.float32)
        for seed in seeds:
            weight[seed[seed >= _MARKS]] = 1
        return weight
