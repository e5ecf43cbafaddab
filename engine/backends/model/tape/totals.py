"""The plain sums, maxima and minima on a tape: which terms each has, and how often."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .nodes import Op, Tape
from .structure import FEW, mixed

PLAIN = (Op.ADD, Op.MAX, Op.MIN)


@dataclass(frozen=True)
class TermKind:
    """The terms of one form in the totals that reach a result, such as every `x[i] * x[i]` in a sum."""

    op: Op
    nodes: np.ndarray
    """One node for each different term."""
    times: np.ndarray
    """How often each arrives, over all the different totals."""
    totals: np.ndarray
    """A total that each is in."""
    is_shared: bool
    """Whether some term is in two different totals."""

    @property
    def overlaps(self) -> bool:
        """Whether its totals are windows or prefixes of one another, as in a stencil or a scan."""
        return self.is_shared and bool(self.times.mean() > 2)


class DistinctTotals:
    """Threads that each work out the same total, as after a butterfly shuffle, have one total between
    them."""

    def __init__(self, tape: Tape, results: Sequence[np.ndarray]) -> None:
        self.tape, self.ops = tape, tape.ops[: tape.size]
        self.live = tape.sources(results)
        self.count = np.zeros(tape.size, np.float32)
        """The number of terms in a total, and 0 for any other node."""
        self.first, self.last = np.full(tape.size, tape.size, np.int32), np.zeros(tape.size, np.int32)
        """The first and the last input in a term. Those of `x[i] - mean` are both x[i]."""
        self.form = np.zeros(tape.size, np.uint64)
        self._fingerprint = np.zeros(tape.size, np.uint64)
        for step in tape.steps:
            if step.issue:
                self._note(step.op, step.nodes, tape.operands_of(step))
            elif step.op == Op.INPUT:
                self.first[step.nodes] = self.last[step.nodes] = np.arange(step.nodes.start, step.nodes.stop)
                self.form[step.nodes] = step.nodes.start
                self._fingerprint[step.nodes] = mixed(self.first[step.nodes].astype(np.uint64))
        self.roots = self._roots(results)
        """One node for each different total that is used whole."""

    def _note(self, op: Op, nodes: slice, operands: np.ndarray) -> None:
        counts = self.count[operands]
        short = counts < FEW
        self.first[nodes] = np.where(short, self.first[operands], self.tape.size).min(axis=0)
        self.last[nodes] = np.where(short, self.last[operands], 0).max(axis=0)
        self.form[nodes] = mixed(np.uint64(op), np.where(short, self.form[operands], 1).sum(axis=0))
        fingerprints = self._fingerprint[operands]
        if op in PLAIN:
            inner = self.ops[operands] == op
            self.count[nodes] = np.where(inner, counts, self.tape.varies[operands]).sum(axis=0)
            self._fingerprint[nodes] = np.where(inner, fingerprints, mixed(fingerprints, np.uint64(op))).sum(
                axis=0
            )
        else:
            self._fingerprint[nodes] = mixed(np.uint64(op), *fingerprints)

    def _roots(self, results: Sequence[np.ndarray]) -> np.ndarray:
        used, users = np.zeros(self.tape.size, bool), np.flatnonzero(self.live & (self.ops > Op.SCALAR))
        for operands in self.tape.operands[users].T:
            used[operands[self.ops[operands] != self.ops[users]]] = True
        for nodes in results:
            used[nodes] = True
        roots = np.flatnonzero(used & (self.count > 1))
        return roots[np.unique(self._fingerprint[roots], return_index=True)[1]]

    def terms_under(self, totals: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each side, the operands of these nodes that are terms with an input, and a mask of the
        nodes."""
        for operands in self.tape.operands[totals, :2].T:
            is_term = (self.ops[operands] != self.ops[totals]) & (self.last[operands] > 0)
            yield operands[is_term], is_term

    def kinds(self) -> Iterator[TermKind]:
        """Only those that have a total of more than a few terms."""
        tape = self.tape
        times, low, high = (
            np.zeros(tape.size, np.float32),
            np.full(tape.size, tape.size, np.int32),
            np.zeros(tape.size, np.int32),
        )
        times[self.roots], low[self.roots], high[self.roots] = 1, self.roots, self.roots
        for step in (step for step in reversed(tape.steps) if step.op in PLAIN):
            own = step.nodes.start + np.flatnonzero(times[step.nodes])
            for operands in tape.operands[own, :2].T:
                inner = self.ops[operands] == step.op
                np.add.at(times, operands[inner], times[own[inner]])
                np.minimum.at(low, operands[inner], low[own[inner]])
                np.maximum.at(high, operands[inner], high[own[inner]])
        for op in PLAIN:
            parts = np.flatnonzero((times > 0) & (self.ops == op))
            sides = [(nodes, parts[is_term]) for nodes, is_term in self.terms_under(parts)]
            nodes, parents = map(np.concatenate, zip(*sides, strict=True))
            for form in np.unique(self.form[nodes[self.count[high[parents]] >= FEW]]):
                own, above = nodes[self.form[nodes] == form], parents[self.form[nodes] == form]
                # In `x[i] - mean`, x[i] is added once more, but that is no total of its kind.
                _, total_of, terms = np.unique(high[above], return_inverse=True, return_counts=True)
                belongs = terms[total_of] >= np.minimum(self.count[high[above]], FEW // 2)
                own, above = own[belongs], above[belongs]
                if not len(own):
                    continue
                _, first, same = np.unique(self._fingerprint[own], return_index=True, return_inverse=True)
                totals = high[above[first]]
                is_shared = bool((low[above] != totals[same]).any() or (high[above] != totals[same]).any())
                yield TermKind(op, own[first], np.bincount(same, times[above]), totals, is_shared)

    def inputs_of(self, terms: np.ndarray) -> np.ndarray:
        """A mask of the input nodes that these terms are made of directly."""
        inputs = np.zeros(self.tape.size + 1, bool)
        inputs[self.first[terms]] = inputs[self.last[terms]] = True
        return inputs[:-1] & (self.ops == Op.INPUT)
