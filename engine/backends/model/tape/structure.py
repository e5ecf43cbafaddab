"""Sees the additions on a tape as sums of terms, however the threads arranged them; likewise a max or a
min."""

from dataclasses import dataclass

import numpy as np

from .nodes import Op, Tape

COMBINING = (Op.ADD, Op.MAX, Op.MIN, Op.MUL, Op.AND, Op.OR, Op.XOR)
FEW = 8
"""A product or a bitwise operation with no more operands than this is a formula, and not a reduction."""
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Terms:
    """Term i is `weights[i]` times `nodes[i]`, and belongs to total number `owners[i]`."""

    owners: np.ndarray
    nodes: np.ndarray
    weights: np.ndarray

    def of(self, chosen: np.ndarray) -> "Terms":
        return Terms(self.owners[chosen], self.nodes[chosen], self.weights[chosen])

    @staticmethod
    def joined(parts: "list[Terms]") -> "Terms":
        columns = zip(*((part.owners, part.nodes, part.weights) for part in parts), strict=True)
        return Terms(*map(np.concatenate, columns))

    def merged(self) -> "Terms":
        """With the copies of one node in one total made into one term."""
        pairs = self.owners.astype(np.int64) << 32 | self.nodes
        _, first, same = np.unique(pairs, return_index=True, return_inverse=True)
        return Terms(self.owners[first], self.nodes[first], np.bincount(same, self.weights))


def mixed(*parts: np.ndarray | np.uint64) -> np.ndarray:
    mixed = np.zeros(1, np.uint64)
    for part in parts:
        mixed = (mixed + part + np.uint64(1)) * _MIX
        mixed ^= mixed >> np.uint64(29)
    return mixed


class Structure:
    """Facts about every node of a tape, found in one pass."""

    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        self.family = np.zeros(tape.size, np.uint8)
        """The operation of the total that a node can be a part of. A constant times a value is a sum."""
        self.count = np.zeros(tape.size, np.float32)
        """How many terms that total has, apart from constants."""
        self.form = np.zeros(tape.size, np.uint64)
        """Equal for nodes that apply the same operations to the same arrays, whatever the cells and
        constants."""
        self.term_form = np.zeros(tape.size, np.uint64)
        self.key = np.zeros(tape.size, np.int64)
        """The sum of the inputs' nodes that go into a node. It moves in even steps wherever they do."""
        self.lowest = np.full(tape.size, tape.size, np.int32)
        self.highest = np.zeros(tape.size, np.int32)
        """The first and the last input that go into a node."""
        for step in tape.steps:
            if step.issue:
                self._note_operation(step.op, step.nodes, tape.operands_of(step))
            elif step.op != Op.CONSTANT:
                self.form[step.nodes] = mixed(np.uint64(step.nodes.start))
            if step.op == Op.INPUT:
                own = np.arange(step.nodes.start, step.nodes.stop)
                self.lowest[step.nodes] = self.highest[step.nodes] = own
                self.key[step.nodes] = own * (1 + 2 * list(tape.inputs.values()).index(step.nodes))

    def _note_operation(self, op: Op, nodes: slice, operands: np.ndarray) -> None:
        self.key[nodes] = self.key[operands].sum(axis=0)
        self.lowest[nodes], self.highest[nodes] = (
            self.lowest[operands].min(axis=0),
            self.highest[operands].max(axis=0),
        )
        forms = self.form[operands]
        if op in (Op.MUL, Op.AND, Op.OR, Op.XOR):
            self.form[nodes] = mixed(np.uint64(op), forms[0] + forms[1])
        elif op not in (Op.ADD, Op.SUB, Op.MAX, Op.MIN):
            self.form[nodes] = mixed(np.uint64(op), *forms)
        if op not in (*COMBINING, Op.SUB, Op.NEG, Op.DIV):
            return
        family = np.full(operands.shape[1], Op.ADD if op in (Op.SUB, Op.NEG) else op, np.uint8)
        if op in (Op.MUL, Op.DIV):
            family[(forms[1] == 0) | ((forms[0] == 0) & (op == Op.MUL))] = Op.ADD
        inner = self.family[operands] == family
        self.family[nodes] = family
        count = self.count[nodes] = np.where(inner, self.count[operands], forms != 0).sum(axis=0)
        terms = self.term_form[nodes] = np.where(inner, self.term_form[operands], forms).max(axis=0)
        if op in (Op.ADD, Op.SUB, Op.MAX, Op.MIN):
            self.form[nodes] = mixed(np.uint64(family[0]), terms)
        elif op in COMBINING and (many := (count > FEW) & (family == op)).any():
            self.form[nodes][many] = mixed(np.uint64(op), terms[many])

    def terms(self, op: Op, totals: np.ndarray, most_whole: int = 1) -> Terms:
        """The terms of each of these totals, constants included. A node of another family is its own term.

        One scaled or subtracted sum stays whole, as the mean does in `x - mean`. Several of them are the
        parts of one larger sum, as when each block adds its share of a mean.
        """
        found = self._opened(op, Terms(np.arange(len(totals)), totals, np.ones(len(totals))))
        for _ in range(4):
            whole = self.family[found.nodes] == op
            parts = whole & (
                np.bincount(found.owners[whole], minlength=len(totals)).max(initial=0) > most_whole
            )
            if not parts.any():
                break
            found = Terms.joined([found.of(~parts), self._opened(op, found.of(parts))])
        return found

    def _opened(self, op: Op, front: Terms) -> Terms:
        tape, done, closed = self.tape, [front.of(np.zeros(0, int))], np.zeros(len(front.nodes), bool)
        while len(front.nodes):
            ops = tape.ops[front.nodes]
            is_sum = (ops == Op.ADD) | (ops == Op.SUB)
            opens = (self.family[front.nodes] == op) & ~(closed & is_sum)
            done.append(front.of(~opens))
            front, ops, is_sum, closed = front.of(opens), ops[opens], is_sum[opens], closed[opens]
            left, right = tape.operands[front.nodes, 0], tape.operands[front.nodes, 1]
            scales = ~is_sum & (op == Op.ADD)
            weights = front.weights
            if scales.any():
                swapped = scales & (tape.ops[left] == Op.CONSTANT)
                left, right = np.where(swapped, right, left), np.where(swapped, left, right)
                by = tape.values[right]
                weights = weights * np.select([~scales, ops == Op.NEG, ops == Op.DIV], [1, -1, 1 / by], by)
            subtracts = ops[~scales] == Op.SUB
            seconds = Terms(
                front.owners[~scales], right[~scales], np.where(subtracts, -1, 1) * weights[~scales]
            )
            front, closed = (
                Terms.joined([Terms(front.owners, left, weights), seconds]),
                np.append(scales, subtracts),
            )
        return Terms.joined(done)
