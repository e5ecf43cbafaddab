"""Rounds joined into steps: a round of combining, with the loads that feed it and the store that keeps it."""

import numpy as np

from ..trace.data import CONSTANT, GARBAGE, OUTSIDE, Kind
from .group_writes import GroupWriter
from .groups import Group, grouped
from .places import Places
from .registers import Bank
from .rounds import Round
from .step_writes import Draft, StepKind, Write, condensed


class Drafter:
    def __init__(self, places: Places) -> None:
        self.places, self.registers, self.place = places, places.registers, places.place
        self.kind, self.thread, self.offset = places.kind, places.thread, places.offset
        self.left, self.right, self.slot, self.role = places.left, places.right, places.slot, places.role
        self.drafts: list[Draft] = []
        self.home: dict[int, int] = {}
        """The cell that a value belongs to, even while the compiler keeps it in a register."""
        self.gathered: set[int] = set()
        """The values made of inputs alone."""
        self.told: set[int] = set()
        self.telling: set[int] = set()
        """Those of them whose making an earlier step shows, and the open load step."""
        self.shuffles: dict[int, list[int]] = {}
        self.gathering: dict[int, Write] = {}
        """The open load step's writes to registers, by slot."""

    def draft(self) -> list[Draft]:
        handlers = {Kind.LOAD: self._load, Kind.SHUFFLE: self._shuffle, Kind.COMBINE: self._combine,
                    Kind.STORE: self._store, Kind.ATOMIC: self._atomic}  # fmt: skip
        flow = self.places.flow
        for each in grouped(flow):
            if isinstance(each, Group):
                self._group(each)
            elif each.kind in handlers:
                handlers[each.kind](each)
            elif each.kind == Kind.BARRIER and self.drafts:
                self.drafts[-1].barriers += 1
            elif each.kind == Kind.WARP_BARRIER and self.drafts:
                self.drafts[-1].warp_barrier = True
        if not self.drafts:  # the block only looked
            for round_ in (r for r in flow.rounds if r.kind == Kind.LOAD and self.role[r.rows[0]] == "input"):
                self._gather(round_, round_.rows)
        self._close_gathering()
        return condensed(self.drafts)

    def _start(self, kind: StepKind, round_: Round, writes: list[Write]) -> None:
        self._close_gathering()
        self.drafts.append(Draft(kind, round_.line, writes, [round_]))

    def _close_gathering(self) -> None:
        for write in self.gathering.values():
            self.drafts[-1].writes.append(
                self._from_inputs(write, write.event) if write.reads == [write.event] else write
            )
        self.told |= self.telling
        self.gathering, self.telling = {}, set()

    def _from_inputs(self, write: Write, value: int) -> Write:
        """The write, with the inputs of a gathered value as its operands, however they were used."""
        if value not in self.gathered:
            return write
        sources, reads, undrawn, seen, todo = [], [], 0, set(), [value]
        while todo:
            event = todo.pop()
            if event < 0 or event in seen:
                continue
            seen.add(event)
            if self.kind[event] != Kind.LOAD and event not in self.told:
                undrawn += self.places.undrawn[event]
                todo += [self.right[event], self.left[event]]
            elif (
                slot := self.slot[event] if self.kind[event] == Kind.LOAD else self.place.get(event, -1)
            ) >= 0:
                sources.append(slot)
                reads.append(event)
            else:
                undrawn += 1
        self.telling.update(event for event in seen if self.kind[event] == Kind.COMBINE)
        return write._replace(sources=sources, reads=reads, undrawn=undrawn)

    def _loading(self) -> bool:
        last = self.drafts[-1] if self.drafts else None
        return last is not None and last.kind == "load" and not (last.barriers or last.group)

    def _open_load(self, round_: Round) -> Draft:
        """The load step that is under way, or a new one."""
        if self._loading():
            self.drafts[-1].rounds.append(round_)
        else:
            self._start("load", round_, [])
        return self.drafts[-1]

    def _write(
        self, event: int, thread: int, target: int, reads: list[int], distance: int | None = None
    ) -> Write:
        sources = [self.places.of(read) for read in reads]
        undrawn = sum(
            slot < 0 <= read and self.kind[read] == Kind.LOAD
            for slot, read in zip(sources, reads, strict=True)
        )
        return Write(event, thread, target, sources, reads, undrawn, distance)

    def _bank(self, round_: Round, wanted: Bank | None = None) -> Bank:
        flow, rows = self.places.flow, round_.rows
        threads = [self.thread[event] for event in rows]
        return self.registers.free(threads, rows[0], flow.round_of[rows[0]], [wanted])

    def _load(self, round_: Round) -> None:
        for event in round_.rows:
            self.place[event] = self.home[event] = self.slot[event]
            if self.role[event] == "input":
                self.gathered.add(event)

    def _shuffle(self, round_: Round) -> None:
        for event in round_.rows:
            self.place[event] = self.place.get(self.left[event], -1)
        constants = {self.offset[event]: event for event in round_.rows if self.left[event] == CONSTANT}
        for lane, event in constants.items():
            self.shuffles[lane] = [*self.shuffles.get(lane, ())[-1:], event]

    def _gather(self, round_: Round, values: list[int]) -> None:
        """Only a thread's last total is drawn, so each takes the place of the one before."""
        self._open_load(round_)
        first = (self.registers.at(next(iter(self.gathering), -1)) or self._bank(round_)).strip.first
        writes = [
            self._write(event, self.thread[event], first + self.thread[event], [value])
            for event, value in zip(round_.rows, values, strict=True)
        ]
        self.gathering.update((write.target, write) for write in self.places.held(writes))

    def _combine(self, round_: Round) -> None:
        operands = [(self.left[event], self.right[event]) for event in round_.rows]
        made = [event for pair in operands for event in pair if event >= 0]
        if all(event in self.gathered for event in made) and (made or self._loading() or not self.drafts):
            self.gathered.update(round_.rows)
            self._gather(round_, round_.rows)
        elif self._only_loads(operands):
            self._gather(round_, [max(pair) for pair in operands])
        elif any(self.kind[event] == Kind.SHUFFLE for event in made):
            self._combine_lanes(round_, operands)
        else:
            first = self._bank(round_).strip.first
            writes = [
                self._combine_cells(e, first, *pair) for e, pair in zip(round_.rows, operands, strict=True)
            ]
            self._start("combine", round_, self.places.held(writes))

    def _only_loads(self, operands: list[tuple[int, int]]) -> bool:
        """Adding a cell to the starting value of a running total is a load, to a reader."""
        return all(
            min(pair) == CONSTANT and max(pair) >= 0 and self.kind[max(pair)] == Kind.LOAD
            for pair in operands
        )

    def _combine_cells(self, event: int, registers: int, a: int, b: int) -> Write:
        homes = [self.home.get(operand, -1) for operand in (a, b)]
        kept = [home for home, e in zip(homes, (a, b), strict=True) if e >= 0 and self.kind[e] != Kind.LOAD]
        self.home[event] = kept[0] if kept else min((home for home in homes if home >= 0), default=-1)
        thread = self.thread[event]
        return self._write(event, thread, registers + thread, [a, b], self.places.distance(*homes))

    def _combine_lanes(self, round_: Round, operands: list[tuple[int, int]]) -> None:
        lanes, needed = [], {}
        for event, (own, other) in zip(round_.rows, operands, strict=True):
            own, other = (other, own) if other < 0 or self.kind[other] != Kind.SHUFFLE else (own, other)
            shuffled = other >= 0 and self.kind[other] == Kind.SHUFFLE
            thread, lane = self.thread[event], self.offset[other] if shuffled else -1
            theirs = self.left[other] if shuffled else other
            lanes.append((event, thread, lane, own, other if theirs == GARBAGE else theirs))
            needed[thread] = own
            if shuffled:
                needed.setdefault(lane, theirs)
        filled = self._fill_registers(round_, needed, {})
        cells, first, of, writes = (
            filled.strip.slots,
            self._bank(round_, filled).strip.first,
            self.places.of,
            [],
        )
        for event, thread, lane, own, other in lanes:
            absent = lane >= 0 and (
                other < 0 or self.left[other] == GARBAGE and self.kind[other] == Kind.SHUFFLE
            )
            sources = [
                of(own) if own >= 0 else cells[thread],
                (*cells[lane : lane + 1], -1)[0] if absent else of(other),
            ]
            distance = abs(lane - thread) or None if lane >= 0 else None
            writes.append(Write(event, thread, first + thread, sources, [own, other], distance=distance))
        self._start("shuffle", round_, self.places.held(writes))

    def _fill_registers(
        self, round_: Round, needed: dict[int, int], constants: dict[int, float], taken: tuple[Bank, ...] = ()
    ) -> Bank:
        """Show values entering the registers that a shuffle is about to read, and give those."""
        registers, padding = self.registers, next(iter(self.shuffles.values()), [])
        needed = {thread: event for thread, event in needed.items() if thread < registers.threads}
        there = {t: self.place[e] for t, e in needed.items() if registers.holding(e, self.place.get(e, -1))}
        cells = [thread for thread in (*needed, *constants) if thread not in there]
        bank, user = registers.at(max(there.values(), default=-1)), round_.rows[0]
        if bank is None or cells:
            bank = registers.free(cells or [0], user, self.places.flow.round_of[user] - 1, [bank], taken)
        writes = []
        for thread in cells:
            event, target = needed.get(thread, CONSTANT), bank.strip.first + thread
            if event >= 0:
                writes.append(self._write(event, thread, target, [event]))
            elif thread in constants:
                writes.append(Write(CONSTANT, thread, target, [], [], number=constants[thread]))
            elif event == CONSTANT and padding:
                writes.append(
                    Write(CONSTANT, thread, target, [], [], padding=tuple(self.shuffles.get(thread, padding)))
                )
        self.shuffles = {}
        if writes:
            loaded = [w.event for w in writes if w.event >= 0 and self.kind[w.event] == Kind.LOAD]
            self._open_load(Round(Kind.LOAD, round_.line, loaded))
            self.gathering.update((write.target, write) for write in self.places.held(writes))
        return bank

    def _group(self, group: Group) -> None:
        writer, flow, filled = GroupWriter(self.places, group), self.places.flow, tuple[Bank, ...]()
        for shuffle, user in writer.shuffles.items() if group.together else ():
            held, constants = writer.offered(shuffle)
            if held or constants:
                filled += (self._fill_registers(flow.rounds[user], held, constants, filled),)
                writer.constants |= {(shuffle, lane): filled[-1].strip.first + lane for lane in constants}
        self._close_gathering()
        if writes := writer.writes():
            rounds = [flow.rounds[index] for index in group.rounds]
            self.drafts.append(
                Draft(writer.kind(writes), rounds[0].line, self.places.held(writes), rounds, group=group)
            )
            self._stored(
                [write.event for write in writes if write.event >= 0 and self.kind[write.event] == Kind.STORE]
            )

    def _store(self, round_: Round) -> None:
        slot, values = self.slot, [self.left[event] for event in round_.rows]
        to_work, last = self.role[round_.rows[0]] == "work", self.drafts[-1] if self.drafts else None
        rows, loading = list(zip(round_.rows, values, strict=True)), last is None or self._loading()
        fresh = [
            value in self.gathered and (self.kind[value] == Kind.LOAD or loading)
            for value in values
            if value >= 0
        ]

        if to_work and all(fresh) and (fresh or loading):
            step = self._open_load(round_)
            if fresh and not any(write.sources for write in (*step.writes, *self.gathering.values())):
                step.line = round_.line
            for event, value in rows:
                step.writes.append(
                    self._from_inputs(Write(event, self.thread[event], slot[event], [], []), value)
                )
                if (held := self.gathering.get(self.place.get(value, -1))) and held.event == value:
                    del self.gathering[held.target]
            self.registers.release(values)
        elif last and self._completes(last, round_, values, to_work):
            stores = {value: event for event, value in rows}
            combined = {write.event for write in last.writes}
            last.writes = [
                w._replace(event=stores[w.event], target=slot[stores[w.event]]) if w.event in stores else w
                for w in last.writes
            ]
            last.writes += [
                self._write(e, self.thread[e], slot[e], [v]) for e, v in rows if v not in combined
            ]
            last.rounds.append(round_)
            self.registers.release(values)
            to_work = True
        else:
            # A max spelt with `if` combines by copying one cell over another.
            distance = self.places.distance
            writes = [
                self._write(e, self.thread[e], slot[e], [v], distance(self.place.get(v, -1), slot[e]))
                for e, v in rows
            ]
            copies = to_work and all(write.distance is not None for write in writes)
            if last and not copies and _goes_on(last, "store", round_) and _are_apart(last.writes, writes):
                last.writes += writes
                last.rounds.append(round_)
            else:
                self._start("combine" if copies else "store", round_, writes)
        if to_work:
            self._stored(round_.rows)

    def _stored(self, stores: list[int]) -> None:
        """Their values are drawn in their cells from now on, unless they are needed for longer than that."""
        values = {self.left[event]: self.slot[event] for event in stores if self.left[event] >= 0}
        for event in np.array(stores, int)[self.places.flow.outlasting[stores]].tolist():
            if (
                self.registers.holding(value := self.left[event], self.places.of(value))
                or self.role[value] == "input"
            ):
                values.pop(value, None)
        self.place.update(values)
        self.home.update(values)
        self.gathered.difference_update(values)
        self.registers.release(list(values))

    def _completes(self, last: Draft, round_: Round, values: list[int], to_work: bool) -> bool:
        """Whether a store keeps what the last step combined. A scan's first threads only pass a cell on."""
        combined = {write.event for write in last.writes}
        if last.kind != "combine" or (last.group and self.places.flow.outlasting[round_.rows].any()):
            return False
        if combined == set(values):
            return to_work or self.slot[round_.rows[0]] in (s for write in last.writes for s in write.sources)
        passing = [e for e, value in zip(round_.rows, values, strict=True) if value not in combined]
        targets = self.places.strip_of(last.writes[0].target)
        follows = combined <= set(values) or (
            self.slot[round_.rows[0]] in targets.slots and not last.barriers
        )
        idle = {self.thread[event] for event in passing}.isdisjoint(write.thread for write in last.writes)
        return (
            to_work
            and follows
            and idle
            and all(self.left[e] >= 0 and self.role[self.left[e]] == "work" for e in passing)
        )

    def _atomic(self, round_: Round) -> None:
        writes = []
        for event in round_.rows:
            self.place[event] = cell = self.slot[event]
            if self.right[event] != OUTSIDE:  # else a compare-and-swap that changed nothing
                write = self._write(event, self.thread[event], cell, [self.right[event]])
                writes.append(
                    write._replace(sources=[cell, *write.sources], reads=[self.left[event], *write.reads])
                )
        last = self.drafts[-1] if self.drafts else None
        if last and _goes_on(last, "atomic", round_):
            last.writes += writes
            last.rounds.append(round_)
        elif writes:
            self._start("atomic", round_, writes)


def _goes_on(last: Draft, kind: StepKind, round_: Round) -> bool:
    """Whether a round is another turn of the loop that made a step."""
    return (last.kind, last.line) == (kind, round_.line) and not (last.barriers or last.group)


def _are_apart(some: list[Write], others: list[Write]) -> bool:
    return {write.target for write in some}.isdisjoint(write.target for write in others if write.target >= 0)
