"""Puts operations on the tape in their simplest form, so that padding and masks leave no node behind."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ....core.number_types import is_float, number_type
from ..machine.memory import UNSIGNED
from .nodes import NOT_DATA, Issue, Op, Tape

_HUGE = 1e30
"""A max that starts below minus this is taken to start at minus infinity."""


class Word(NamedTuple):
    """A value in each of some lanes."""

    nodes: np.ndarray
    values: np.ndarray

    def of(self, chosen: np.ndarray | slice) -> "Word":
        return Word(self.nodes[chosen], self.values[chosen])


def constant(values: np.ndarray) -> Word:
    return Word(np.zeros(len(values), np.int32), values)


def identity_of(op: Op, dtype: np.dtype) -> np.ndarray:
    """The value that leaves the other operand of an atomic as it is."""
    held = number_type(dtype)
    if op == Op.AND:
        return ~np.zeros((), dtype)
    return np.array({Op.MAX: held.lowest, Op.MIN: held.highest}.get(op, 0), dtype)


def _is_lowest(values: np.ndarray) -> np.ndarray:
    held = number_type(values.dtype)
    return values <= (max(held.lowest, -_HUGE) if held.is_float else held.lowest + (held.kind == "signed"))


def _is_highest(values: np.ndarray) -> np.ndarray:
    held = number_type(values.dtype)
    return values >= min(held.highest, _HUGE)


Test = Callable[[np.ndarray], np.ndarray]
_NEUTRAL: dict[Op, tuple[tuple[int, ...], Test]] = {
    Op.ADD: ((0, 1), lambda values: values == 0),
    Op.SUB: ((1,), lambda values: values == 0),
    Op.MUL: ((0, 1), lambda values: values == 1),
    Op.DIV: ((1,), lambda values: values == 1),
    Op.MAX: ((0, 1), _is_lowest),
    Op.MIN: ((0, 1), _is_highest),
    Op.AND: ((0, 1), lambda values: ~values == 0),
    Op.OR: ((0, 1), lambda values: values == 0),
    Op.XOR: ((0, 1), lambda values: values == 0),
}
"""For each operation: the sides on which a constant can leave the other operand as it is, and the test."""
_ABSORBING: dict[Op, Test] = {
    Op.MUL: lambda values: values == 0,
    Op.AND: lambda values: values == 0,
    Op.OR: lambda values: ~values == 0,
}
_COMBINE: dict[Op, np.ufunc] = {
    Op.ADD: np.add,
    Op.MAX: np.maximum,
    Op.MIN: np.minimum,
    Op.AND: np.bitwise_and,
    Op.OR: np.bitwise_or,
    Op.XOR: np.bitwise_xor,
    Op.OTHER: np.maximum,
}
_MOVES_BITS = (Op.BITS, Op.PAIR, Op.SHR, Op.AND, Op.OR)


class Operations:
    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        self._constants: dict[float, int] = {}

    def nodes_of(self, word: Word) -> np.ndarray:
        """The word's nodes, with one made for each of its constants."""
        plain = word.nodes == NOT_DATA
        if not plain.any():
            return word.nodes
        nodes, values = word.nodes.copy(), word.values[plain].astype(np.float64)
        if (values == values[0]).all():
            if (value := float(values[0])) not in self._constants:
                self._constants[value] = int(self.tape.append(Op.CONSTANT, values[:1])[0])
            nodes[plain] = self._constants[value]
        else:
            nodes[plain] = self.tape.append(Op.CONSTANT, values)
        return nodes

    def apply(self, op: Op, issue: Issue, operands: Sequence[Word], result: np.ndarray) -> Word:
        """One operation, whose `result` the machine has worked out."""
        nodes = np.zeros(len(result), np.int32)
        # Arithmetic on float parameters keeps their names. An index or a condition made from them does not.
        is_data = (lambda tags: tags != NOT_DATA) if is_float(result.dtype) else self.tape.varies.__getitem__
        todo = is_data(operands[0].nodes)
        for operand in operands[1:]:
            todo = todo | is_data(operand.nodes)
        if op in _NEUTRAL and len(operands) == 2:
            for side in _NEUTRAL[op][0]:
                own, other = operands[side], operands[1 - side]
                if not (plain := todo & (own.nodes == NOT_DATA)).any():
                    continue
                passes = plain & _NEUTRAL[op][1](own.values)
                nodes[passes] = other.nodes[passes]
                todo = todo & ~passes
                if op in _ABSORBING and (absorbs := plain & _ABSORBING[op](own.values)).any():
                    self.tape.masked.append(other.nodes[absorbs])
                    todo &= ~absorbs
        if todo.all():
            return Word(
                self.tape.append(op, result, [self.nodes_of(each) for each in operands], issue), result
            )
        if todo.any():
            made_of = [self.nodes_of(each.of(todo)) for each in operands]
            nodes[todo] = self.tape.append(op, result[todo], made_of, issue.of(todo))
        return Word(nodes, result)

    def select(self, issue: Issue, condition: Word, first: Word, second: Word) -> Word:
        """`condition ? first : second`, as a max, a min or a masked term of a sum where it is one."""
        tape, values = self.tape, np.where(condition.values, first.values, second.values)
        nodes = np.where(condition.values, first.nodes, second.nodes)
        same = (first.nodes == second.nodes) & ((first.nodes != NOT_DATA) | (first.values == second.values))
        fixed = condition.nodes == NOT_DATA
        if fixed.any():
            tape.masked.append(np.where(condition.values, second.nodes, first.nodes)[fixed & ~same])
        if (open_ := ~(fixed | same)).any():
            yes, no = (self.nodes_of(arm.of(open_)) for arm in (first, second))
            nodes[open_] = self._choice(issue.of(open_), condition.nodes[open_], yes, no, values[open_])
        return Word(nodes, values)

    def _choice(
        self, issue: Issue, test: np.ndarray, first: np.ndarray, second: np.ndarray, values: np.ndarray
    ) -> np.ndarray:
        tape = self.tape
        negated = tape.ops[test] == Op.NOT
        test = np.where(negated, tape.operands[test, 0], test)
        first, second = np.where(negated, second, first), np.where(negated, first, second)
        # After `if (c) x = a; else x = b;`, the value that x had before is gone.
        first, second = self._knowing(test, True, first), self._knowing(test, False, second)
        nodes, todo = np.zeros(len(test), np.int32), np.ones(len(test), bool)

        def make(op: Op, where: np.ndarray, *operands: np.ndarray) -> None:
            if (where := where & todo).any():
                nodes[where] = tape.append(op, values[where], [x[where] for x in operands], issue.of(where))
                todo[where] = False

        left, right, order = tape.operands[test, 0], tape.operands[test, 1], tape.ops[test]
        above, below = (order == Op.GT) | (order == Op.GE), (order == Op.LT) | (order == Op.LE)
        straight = self._alike(first, left) & self._alike(second, right)
        crossed = self._alike(first, right) & self._alike(second, left)
        for op, where, test_identity in (
            (Op.MAX, above & straight | below & crossed, _is_lowest),
            (Op.MIN, below & straight | above & crossed, _is_highest),
        ):
            for own, other in ((first, second), (second, first)) if where.any() else ():
                starts = (
                    where
                    & (tape.ops[own] == Op.CONSTANT)
                    & test_identity(tape.values[own].astype(values.dtype))
                )
                nodes[starts], todo[starts] = other[starts], False
            make(op, where, first, second)
        # `if (c) s += x` is s + (c ? x : 0), which keeps the sum in one piece.
        for grown, kept, is_first in ((first, second, True), (second, first, False)):
            for side in (0, 1):
                adds = todo & (tape.ops[grown] == Op.ADD) & (tape.operands[grown, side] == kept)
                if adds.any():
                    tape.masked.append(grown[adds])
                    term, zero = tape.operands[grown, 1 - side], self.nodes_of(constant(np.zeros(len(test))))
                    yes, no = (term[adds], zero[adds]) if is_first else (zero[adds], term[adds])
                    added = np.where((tape.values[test] != 0) == is_first, tape.values[term], 0)
                    term[adds] = self._choice(
                        issue.of(adds), test[adds], yes, no, added[adds].astype(values.dtype)
                    )
                    make(Op.ADD, adds, kept, term)
        make(Op.SELECT, todo, test, first, second)
        return nodes

    def _knowing(self, test: np.ndarray, holds: bool, nodes: np.ndarray) -> np.ndarray:
        """What these nodes come to, given the outcome of a test that they may have made themselves."""
        tape, ops = self.tape, self.tape.ops[nodes]
        own, compared, order = tape.operands[nodes], tape.operands[test], tape.ops[test]
        nodes = np.where((ops == Op.SELECT) & (own[:, 0] == test), own[:, 1 if holds else 2], nodes)
        picks = ((ops == Op.MAX) | (ops == Op.MIN)) & (order >= Op.LT) & (order <= Op.GE)
        if not picks.any():
            return nodes
        picks &= (np.sort(own, axis=1) == np.sort(compared, axis=1)).all(axis=1)
        left_wins = ((order >= Op.GT) == holds) == (ops == Op.MAX)
        return np.where(picks, np.where(left_wins, compared[:, 0], compared[:, 1]), nodes)

    def _alike(self, nodes: np.ndarray, others: np.ndarray) -> np.ndarray:
        tape = self.tape
        constants = (tape.ops[nodes] == Op.CONSTANT) & (tape.ops[others] == Op.CONSTANT)
        return (nodes == others) | (constants & (tape.values[nodes] == tape.values[others]))

    def combine(self, op: Op, issue: Issue, keys: np.ndarray, word: Word) -> tuple[np.ndarray, Word]:
        """Combine the lanes that have the same key. Returns the keys in order, and the result for each.

        It makes a tree, where the machine made a chain, so that the result is never far from its terms.
        """
        order = np.argsort(keys, kind="stable")
        keys, word, issue = keys[order], word.of(order), issue.of(order)
        while (repeated := keys[1:] == keys[:-1]).any():
            places = np.arange(len(keys))
            ranks = places - np.maximum.accumulate(np.where(np.append(False, repeated), 0, places))
            is_second = ranks % 2 == 1
            seconds = places[is_second]
            left, right = word.of(seconds - 1), word.of(seconds)
            both = self.apply(op, issue.of(seconds), [left, right], _COMBINE[op](left.values, right.values))
            word.nodes[seconds - 1], word.values[seconds - 1] = both
            keys, word, issue = keys[~is_second], word.of(~is_second), issue.of(~is_second)
        return keys, word

    def halves(self, issue: Issue, word: Word) -> list[Word]:
        """The lower and the upper half of a word."""
        tape = self.tape
        bits = np.ascontiguousarray(word.values).view(UNSIGNED[word.values.itemsize // 2]).reshape(-1, 2)
        packed, found = tape.ops[word.nodes] == Op.PAIR, []
        for side in (0, 1):
            own = tape.operands[word.nodes, side]
            cut = Word(np.where(packed, NOT_DATA, word.nodes), word.values)
            nodes = self.apply(Op.BITS, issue, [cut], bits[:, side]).nodes
            found.append(
                Word(np.where(packed & (tape.ops[own] != Op.CONSTANT), own, nodes), bits[:, side].copy())
            )
        return found

    def pair(self, issue: Issue, low: Word, high: Word) -> Word:
        size = low.values.itemsize
        bits = np.stack([half.values.view(UNSIGNED[size]) for half in (low, high)], axis=1)
        return self.repacked(Op.PAIR, issue, [low, high], bits.view(UNSIGNED[2 * size])[:, 0])

    def repacked(self, op: Op, issue: Issue, operands: Sequence[Word], result: np.ndarray) -> Word:
        """Bits are moved. If that only puts a value together again or widens it, it keeps its node.

        A double is shuffled in two halves, and a bfloat16 becomes a float by a shift.
        """
        tape, origins = self.tape, []
        for nodes, _ in operands:
            for _ in range(3):
                nodes = np.where(np.isin(tape.ops[nodes], _MOVES_BITS), tape.operands[nodes, 0], nodes)
            origins.append(nodes)
        origin = np.max(origins, axis=0)
        if result.itemsize >= 4 and all(((each == origin) | (each == NOT_DATA)).all() for each in origins):
            data = origin != NOT_DATA
            for kind in "fi":
                whole = result.view(f"{kind}{result.itemsize}")
                if np.array_equal(whole[data], tape.values[origin[data]], equal_nan=True):
                    return Word(origin, result)
        return self.apply(op, issue, operands, result)
