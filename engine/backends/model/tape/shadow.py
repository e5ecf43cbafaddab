"""The node that each cell of memory holds."""

from collections.abc import Collection

import numpy as np

from ..machine.memory import Region
from .nodes import GARBAGE, NOT_DATA, Issue, Op, Transfer
from .operations import Operations, Word


class Shadow:
    """One array. Make it before the first access, while an input still holds its values."""

    def __init__(self, operations: Operations, region: Region, size: int, inputs: Collection[str]) -> None:
        self.operations, self.region = operations, region
        self.grain = np.dtype(region.dtype).itemsize if region.dtype else size
        """The bytes that share a node: a cell's, or those of the smallest access so far."""
        is_set = region.initialised or region.garbage is not None
        self.nodes = np.full(len(region.data) // self.grain, NOT_DATA if is_set else GARBAGE, np.int32)
        if region.dtype and region.name in inputs:
            tape, values = operations.tape, region.data.view(region.dtype)[: region.size // self.grain]
            self.nodes[: len(values)] = tape.append(Op.INPUT, values)
            tape.inputs[region.name] = tape.steps[-1].nodes

    def refine(self, issue: Issue, size: int) -> None:
        """Cut its words in halves until they have no more than `size` bytes."""
        while self.grain > size:
            held = np.flatnonzero(self.nodes > GARBAGE)
            cutter = Issue(issue.instruction, issue.place, np.full(len(held), issue.ids[0]))
            words = Word(self.nodes[held], self.region.words(self.grain)[held])
            self.nodes, self.grain = np.repeat(self.nodes, 2), self.grain // 2
            for side, half in enumerate(self.operations.halves(cutter, words) if len(held) else ()):
                self.nodes[2 * held + side] = half.nodes

    def read(self, issue: Issue, words: np.ndarray, size: int) -> Word:
        self.refine(issue, size)
        if size > self.grain:
            return self.operations.pair(issue, *(self.read(issue, 2 * words + k, size // 2) for k in (0, 1)))
        word = Word(self.nodes[words], self.region.words(size)[words])
        self._note(False, issue, words, word.nodes)
        return word

    def write(self, issue: Issue, words: np.ndarray, word: Word) -> None:
        self.refine(issue, word.values.itemsize)
        if word.values.itemsize > self.grain:
            for side, half in enumerate(self.operations.halves(issue, word)):
                self.write(issue, 2 * words + side, half)
        else:
            self.nodes[words] = word.nodes
            self._note(True, issue, words, word.nodes)

    def _note(self, stores: bool, issue: Issue, words: np.ndarray, nodes: np.ndarray) -> None:
        if self.region.space in ("shared", "global") or self.region.dtype:
            transfer = Transfer(stores, issue, self.region, words.astype(np.int32), self.grain, nodes)
            self.operations.tape.transfers.append(transfer)
