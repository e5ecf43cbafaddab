"""The writes of a group of rounds: what comes out of it, and from which drawn cells each result was made."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ...core.trace.data import CONSTANT, Kind
from ..drawn_cells import MAX_CELLS
from ..membership import among
from ..operations import CHOOSING, OF_TWO, Operation
from ..story import MANY, Strip
from .conditional_stores import Compared, decided
from .formulas import Applied, Formula
from .step_writes import StepKind, Write
from .stretches import RoundGroup
from .value_places import Places

Leaf = tuple[int, int]
"""An operand from outside the group: its slot, and the event that gave its value."""
Operand = int | Leaf

_BINARY = OF_TWO | {"other"}
_LONGEST_FORMULA = 16
_VISITS = 8
"""For each of a group's events. Results that share a long past would take time that grows as its square."""


class GroupWriter:
    def __init__(self, places: Places, group: RoundGroup) -> None:
        self.places, self.flow, self.group = places, places.flow, group
        self.rows = {kind: self._rows(kind) for kind in (Kind.COMBINE, Kind.COMPARE, Kind.STORE)}
        self.inner = {*self.rows[Kind.COMBINE], *self.rows[Kind.STORE]}
        self.visits = _VISITS * len(self.inner) + MAX_CELLS
        self.constants: dict[tuple[int, int], int] = {}
        """The slot in which a lane's constant is drawn, by the round that shuffles it and the lane."""

    def _rows(self, kind: Kind) -> list[int]:
        rounds = (self.flow.rounds[index] for index in self.group.rounds)
        return [row for round_ in rounds if round_.kind == kind for row in round_.rows]

    @cached_property
    def shuffles(self) -> dict[int, int]:
        """The rounds of shuffles that feed it, in order, each with the last of its own that uses it."""
        feeders = {each: index for index in self.group.rounds for each in self.flow.feeders(index)}
        return {
            each: feeders[each] for each in sorted(feeders) if self.flow.rounds[each].kind == Kind.SHUFFLE
        }

    def offered(self, shuffle: int) -> tuple[dict[int, int], dict[int, float]]:
        """What the lanes hold of the value that a round shuffles: an event, or a constant."""
        places, rows = self.places, self.flow.rounds[shuffle].rows
        sent = {places.offset[row]: places.left[row] for row in rows}
        made_in = set(self.flow.rounds_at(np.array([*sent.values()])).tolist()) - {-1}
        held = {lane: event for lane, event in sent.items() if event >= 0}
        constants, received = dict[int, float](), set(rows)
        for row in self.rows[Kind.COMBINE]:
            pair = places.left[row], places.right[row]
            for own, other in (pair, pair[::-1]):
                if own >= 0 and self.flow.round_of[own] in made_in:
                    held.setdefault(places.thread[row], own)
                elif own == CONSTANT and other in received and not math.isnan(places.constant[row]):
                    constants.setdefault(places.thread[row], places.constant[row])
        return held, {lane: value for lane, value in constants.items() if lane not in held}

    def writes(self) -> list[Write]:
        places = self.places
        last = {
            (places.thread[row], places.slot[row], places.offset[row]): row for row in self.rows[Kind.STORE]
        }
        writes = [self._write(row, places.slot[row]) for row in sorted(last.values())]
        if self.rows[Kind.COMPARE] and not self.shuffles:
            writes = decided(places, writes, [self._compared(row) for row in self.rows[Kind.COMPARE]])
        if self.group.together:
            places.note_partners(writes)
        return writes + self._in_registers(self._results())

    def kind(self, writes: list[Write]) -> StepKind:
        def roles(slots: Iterable[int]) -> set[str]:
            return {self.places.strip_of(slot).role for slot in set(slots) - {-1}}

        if roles(write.target for write in writes) == {"output"}:
            return "store"
        if self.shuffles and self.rows[Kind.COMBINE]:
            return "shuffle"
        read = roles(slot for write in writes for slot in write.sources)
        if read <= {"input"}:
            return "load"
        return "combine" if any(write.operations for write in writes) else "store"

    def _results(self) -> dict[int, list[int]]:
        """For each thread, what it computes here and does not store here."""
        places, flow, rows = self.places, self.flow, self.rows[Kind.COMBINE]
        own, stored = set(self.group.rounds), {places.left[row] for row in self.rows[Kind.STORE]}
        taken = {
            side[row]
            for row in (*self.inner, *self.rows[Kind.COMPARE])
            for side in (places.left, places.right)
        }
        users = np.flatnonzero(among(flow.events.kind, (Kind.COMBINE, Kind.STORE, Kind.ATOMIC, Kind.SHUFFLE)))
        users = users[~among(flow.round_of[users], list(own))]
        made = np.array(rows, int)
        wanted = set(made[among(made, np.append(flow.left[users], flow.right[users]))].tolist())
        if self.shuffles and self.group.together:  # every lane works, though few matter
            rounds = {flow.round_of[row] for row in wanted}
            wanted |= {row for row in rows if flow.round_of[row] in rounds}
        results: dict[int, list[int]] = defaultdict(list)
        for row in (row for row in rows if row in wanted and row not in stored):
            results[places.thread[row]].append(row)
        if not self.rows[Kind.STORE]:
            idle = (row for row in rows if row not in taken and places.thread[row] not in results)
            results |= {places.thread[row]: [row] for row in idle}
        return results

    def _in_registers(self, results: dict[int, list[int]]) -> list[Write]:
        registers, threads = self.places.registers, self.places.registers.threads
        turns = range(max(map(len, results.values()), default=0))
        columns = [
            [self._write(rows[turn], -1) for rows in results.values() if rows[turn:]] for turn in turns
        ]
        if self.group.together:
            parts = [[(write.thread, write) for write in column] for column in columns]
        else:
            parts = [[(turn * threads + write.thread, write) for turn in turns for write in columns[turn]]]
        writes, taken = [], list[Strip]()
        for part in filter(None, parts):
            cells, first = [cell for cell, _ in part if cell < MAX_CELLS // threads * threads], part[0][1]
            # A member stays in its strip, which is that of its first operand that no earlier member took.
            wanted = [registers.at(slot) for slot in first.sources]
            taken.append(registers.free(cells, first.event, self.group.rounds[-1], wanted, taken))
            slots = taken[-1].slots
            writes += [
                Write(write.event, write.thread, slots[cell] if cell < len(slots) else -1, *write[3:])
                for cell, write in part
            ]
        return writes

    def _inside(self, event: int) -> int:
        """Look through the group's own stores, and the loads that read them back."""
        places = self.places
        while event >= 0 and (
            (places.kind[event] == Kind.STORE and event in self.inner)
            or (places.kind[event] == Kind.LOAD and places.left[event] in self.inner)
        ):
            event = places.left[event]
        return event

    def _leaf(self, event: int) -> Leaf:
        places = self.places
        if places.kind[event] != Kind.SHUFFLE:
            return places.of(event), event
        if (theirs := places.left[event]) == CONSTANT:
            return self.constants.get((int(self.flow.round_of[event]), places.offset[event]), -1), CONSTANT
        return places.of(theirs), theirs

    def _compared(self, row: int) -> Compared:
        sides = (self._inside(side[row]) for side in (self.places.left, self.places.right))
        leaves = (self._leaf(side) for side in sides if side >= 0 and side not in self.inner)
        return Compared(self.places.thread[row], {slot: read for slot, read in leaves if slot >= 0})

    def _operands(self, event: int) -> list[Operand]:
        """Each is an event of the group, or a leaf. A constant is a leaf only where it is drawn."""
        places = self.places
        left, right = self._inside(places.left[event]), self._inside(places.right[event])
        first = self._operand(event, left, right)
        return [first, self._operand(event, right, left)] if places.operation(event) in _BINARY else [first]

    def _operand(self, event: int, own: int, other: int) -> Operand:
        if own >= 0:
            return own if own in self.inner else self._leaf(own)
        if own != CONSTANT or not self.constants:
            return -1, own
        return self.constants.get(
            (int(self.flow.round_of[max(other, -1)]), self.places.thread[event]), -1
        ), own

    def _walk(self, root: int) -> tuple[dict[int, list[Operand]], list[Leaf], bool]:
        """The group's events that go into one, with their operands; the leaves; and whether that is all."""
        parts: dict[int, list[Operand]] = {}
        leaves: list[Leaf] = []
        todo: list[Operand] = [] if root < 0 else [root if root in self.inner else self._leaf(root)]
        while todo and self.visits > 0:
            if isinstance(each := todo.pop(), tuple):
                leaves.append(each)
            elif each not in parts:
                parts[each], self.visits = self._operands(each), self.visits - 1
                todo += parts[each][::-1]
        return parts, leaves, not todo

    def _value(self, leaf: Leaf) -> Leaf:
        """The same for each load of one cell between two writes to it."""
        slot, read = leaf
        return slot, self.places.left[read] if read >= 0 and self.places.kind[read] == Kind.LOAD else read

    def _write(self, event: int, target: int) -> Write:
        places, root = self.places, self._inside(event)
        parts, leaves, whole = self._walk(root)
        if self.group.together:
            leaves.sort(key=lambda leaf: not self._is_own(leaf[0], event, target))
        drawn = {self._value(leaf): leaf for leaf in leaves if leaf[0] >= 0}
        undrawn, done = int(not whole), frozenset(map(places.operation, parts))
        if len(drawn) < len(leaves):
            undrawn += len({read for slot, read in leaves if slot < 0 <= read})
        if folded := sum(map(places.undrawn.__getitem__, parts)):  # longer arithmetic may use an input twice
            undrawn = undrawn + folded if len(done) == 1 or done <= CHOOSING else MANY
        short = 0 < len(parts) <= _LONGEST_FORMULA and not undrawn
        formula = self._formula(root, parts, list(drawn)) if short else None
        copies = formula is not None and not isinstance(formula, Applied)
        sources, reads = [slot for slot, _ in drawn.values()], [read for _, read in drawn.values()]
        thread = places.thread[event]
        distance = (
            self._distance(parts, thread, target, sources) if self.shuffles or self.group.together else None
        )
        operations = frozenset() if copies else done
        return Write(event, thread, target, sources, reads, undrawn, distance, (), None, operations, formula)

    def _is_own(self, slot: int, event: int, target: int) -> bool:
        strip = self.places.registers.at(slot)
        return slot - strip.first == self.places.thread[event] if strip else slot == target

    def _distance(self, parts: Iterable[int], thread: int, target: int, sources: list[int]) -> int | None:
        """How far away a write's partner is: in lanes, or for values that travel together, in cells."""
        places = self.places
        for row in (row for each in parts for row in (places.left[each], places.right[each])):
            if row >= 0 and places.kind[row] == Kind.SHUFFLE:
                return abs(places.offset[row] - thread) or None
        if not self.group.together or target < 0:
            return None
        near = [slot for slot in sources if slot in places.strip_of(target).slots]
        return places.distance(near[0], (*near, target)[1]) if 0 < len(near) < 3 else None

    def _formula(self, event: int, parts: dict[int, list[Operand]], values: list[Leaf]) -> Formula | None:
        operation: Operation = self.places.operation(event)
        operands: list[Formula] = []
        for each in parts[event]:
            constant = self.places.constant[event]
            if isinstance(each, int):
                operand = self._formula(each, parts, values)
            else:
                known = each[1] == CONSTANT and not math.isnan(constant)
                operand = values.index(self._value(each)) if each[0] >= 0 else constant if known else None
            if operand is None or operation in ("keep", "other"):
                return None
            operands.append(operand)
        if operation == "add" and any(isinstance(each, float) and not each for each in operands):
            return next((each for each in operands if not isinstance(each, float) or each), 0.0)
        return Applied(operation, tuple(operands))
