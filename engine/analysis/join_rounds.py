"""Rounds joined into steps: a round of combining, with the loads that feed it and the store that keeps it."""

import numpy as np

from ..trace.data import CONSTANT, GARBAGE, OUTSIDE, Events, Kind
from .layout import Layout
from .rounds import Round
from .step_writes import Draft, StepKind, Write, condensed


class Drafter:
    def __init__(self, events: Events, layout: Layout, undrawn: np.ndarray) -> None:
        self.undrawn = undrawn.tolist()
        self.kind, self.thread, self.offset = (
            events.kind.tolist(),
            events.thread.tolist(),
            events.offset.tolist(),
        )
        self.left, self.right = events.left.tolist(), events.right.tolist()
        self.layout, self.slot, self.role = layout, layout.slot.tolist(), layout.role.tolist()
        self.strip = [strip for strip in layout.strips for _ in strip.slots]
        self.drafts: list[Draft] = []
        self.place: dict[int, int] = {}
        """The slot in which an event's value was last drawn."""
        self.home: dict[int, int] = {}
        """The cell that a value belongs to, even while the compiler keeps it in a register."""
        self.gathered: set[int] = set()
        """The values made of inputs alone."""
        self.told: set[int] = set()
        self.telling: set[int] = set()
        """Those of them whose making an earlier step shows, and the open load step."""
        self.in_register: dict[int, int] = {}
        self.shuffles: dict[int, list[int]] = {}
        self.gathering: dict[int, Write] = {}
        """The open load step's writes to registers, by thread."""

    def draft(self, rounds: list[Round]) -> list[Draft]:
        handlers = {Kind.LOAD: self._load, Kind.SHUFFLE: self._shuffle, Kind.COMBINE: self._combine,
                    Kind.STORE: self._store, Kind.ATOMIC: self._atomic}  # fmt: skip
        for round_ in rounds:
            if round_.kind in handlers:
                handlers[round_.kind](round_)
            elif round_.kind == Kind.BARRIER and self.drafts:
                self.drafts[-1].barriers += 1
            elif round_.kind == Kind.WARP_BARRIER and self.drafts:
                self.drafts[-1].warp_barrier = True
        if not self.drafts:  # the block only looked
            for round_ in (r for r in rounds if r.kind == Kind.LOAD and self.role[r.rows[0]] == "input"):
                self._gather(round_, round_.rows)
        self._close_gathering()
        return condensed(self.drafts)

    def source(self, event: int) -> int:
        """Look through conversions of type."""
        while event >= 0 and self.kind[event] == Kind.CONVERT:
            event = self.left[event]
        return event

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
                undrawn += self.undrawn[event]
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

    def _open_load(self, round_: Round) -> Draft:
        """The load step that is under way, or a new one."""
        last = self.drafts[-1] if self.drafts else None
        if last and last.kind == "load" and not last.barriers:
            last.rounds.append(round_)
            return last
        self._start("load", round_, [])
        return self.drafts[-1]

    def _place(self, event: int) -> int:
        return self.place.get(event, self.slot[event] if event >= 0 and self.kind[event] == Kind.LOAD else -1)

    def _write(
        self, event: int, thread: int, target: int, reads: list[int], distance: int | None = None
    ) -> Write:
        sources = [self._place(read) for read in reads]
        undrawn = sum(
            slot < 0 <= read and self.kind[read] == Kind.LOAD
            for slot, read in zip(sources, reads, strict=True)
        )
        return Write(event, thread, target, sources, reads, undrawn, distance)

    def _hold(self, event: int, thread: int, reads: list[int], distance: int | None = None) -> Write:
        return self._held(self._write(event, thread, self.layout.registers + thread, reads, distance))

    def _held(self, write: Write) -> Write:
        self.place[write.event], self.in_register[write.thread] = write.target, write.event
        return write

    def _load(self, round_: Round) -> None:
        for event in round_.rows:
            self.place[event] = self.home[event] = self.slot[event]
            if self.role[event] == "input":
                self.gathered.add(event)

    def _shuffle(self, round_: Round) -> None:
        for event in round_.rows:
            self.place[event] = self.place.get(self.source(self.left[event]), -1)
        constants = {self.offset[event]: event for event in round_.rows if self.left[event] == CONSTANT}
        for lane, event in constants.items():
            self.shuffles[lane] = [*self.shuffles.get(lane, ())[-1:], event]

    def _gather(self, round_: Round, events: list[int]) -> None:
        self._open_load(round_)
        for event in events:
            self.gathering[self.thread[event]] = self._hold(event, self.thread[event], [event])

    def _combine(self, round_: Round) -> None:
        operands = [(self.source(self.left[e]), self.source(self.right[e])) for e in round_.rows]
        made = [event for pair in operands for event in pair if event >= 0]
        if made and all(event in self.gathered for event in made):
            self.gathered.update(round_.rows)
            self._gather(round_, round_.rows)
        elif self._only_loads(operands):
            self._open_load(round_)
            for event, pair in zip(round_.rows, operands, strict=True):
                self.gathering[self.thread[event]] = self._hold(event, self.thread[event], [max(pair)])
        elif any(self.kind[event] == Kind.SHUFFLE for event in made):
            self._combine_lanes(round_, operands)
        else:
            writes = [self._combine_cells(e, *pair) for e, pair in zip(round_.rows, operands, strict=True)]
            self._start("combine", round_, writes)

    def _only_loads(self, operands: list[tuple[int, int]]) -> bool:
        """Adding a cell to the starting value of a running total is a load, to a reader."""
        return all(
            min(pair) == CONSTANT and max(pair) >= 0 and self.kind[max(pair)] == Kind.LOAD
            for pair in operands
        )

    def _combine_cells(self, event: int, a: int, b: int) -> Write:
        homes = [self.home.get(operand, -1) for operand in (a, b)]
        kept = [home for home, e in zip(homes, (a, b), strict=True) if e >= 0 and self.kind[e] != Kind.LOAD]
        self.home[event] = kept[0] if kept else min((home for home in homes if home >= 0), default=-1)
        return self._hold(event, self.thread[event], [a, b], self._distance(*homes))

    def _distance(self, a: int, b: int) -> int | None:
        if min(a, b) < 0 or self.strip[a] is not self.strip[b]:
            return None
        strip = self.strip[a]
        return abs(int(strip.indices[a - strip.first] - strip.indices[b - strip.first]))

    def _combine_lanes(self, round_: Round, operands: list[tuple[int, int]]) -> None:
        lanes, needed = [], {}
        for event, (own, other) in zip(round_.rows, operands, strict=True):
            own, other = (other, own) if other < 0 or self.kind[other] != Kind.SHUFFLE else (own, other)
            shuffled = other >= 0 and self.kind[other] == Kind.SHUFFLE
            thread, lane = self.thread[event], self.offset[other] if shuffled else -1
            theirs = self.source(self.left[other]) if shuffled else other
            lanes.append((event, thread, lane, [own, other if theirs == GARBAGE else theirs]))
            needed[thread] = own
            if shuffled:
                needed.setdefault(lane, theirs)
        self._fill_registers(round_, needed)
        first, count = self.layout.registers, self.strip[self.layout.registers].length
        writes = []
        for event, thread, lane, reads in lanes:
            own = first + thread
            other = self._place(reads[1]) if lane < 0 else first + lane if lane < count else -1
            distance = abs(lane - thread) or None if lane >= 0 else None
            writes.append(self._held(Write(event, thread, own, [own, other], reads, distance=distance)))
        self._start("shuffle", round_, writes)

    def _fill_registers(self, round_: Round, needed: dict[int, int]) -> None:
        """Show values entering the registers that a shuffle is about to read."""
        padding = next(iter(self.shuffles.values()), [])
        writes = []
        for thread, event in needed.items():
            if event >= 0 and self.in_register.get(thread) != event:
                writes.append(self._hold(event, thread, [event]))
            elif event == CONSTANT and padding:
                self.in_register.pop(thread, None)
                carriers = tuple(self.shuffles.get(thread, padding))
                writes.append(
                    Write(CONSTANT, thread, self.layout.registers + thread, [], [], padding=carriers)
                )
        self.shuffles = {}
        if writes:
            loaded = [w.event for w in writes if w.event >= 0 and self.kind[w.event] == Kind.LOAD]
            self._open_load(Round(Kind.LOAD, round_.line, loaded))
            self.gathering.update((write.thread, write) for write in writes)

    def _store(self, round_: Round) -> None:
        slot, values = self.slot, [self.source(self.left[event]) for event in round_.rows]
        to_work, last = self.role[round_.rows[0]] == "work", self.drafts[-1] if self.drafts else None
        rows = list(zip(round_.rows, values, strict=True))
        loading = last is None or (last.kind == "load" and not last.barriers)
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
                if self.in_register.get(self.thread[event]) == value:
                    self.gathering.pop(self.thread[event], None)
                    del self.in_register[self.thread[event]]
        elif last and self._completes(last, round_, values, to_work):
            stores = {value: event for event, value in rows}
            last.writes = [
                w._replace(event=stores[w.event], target=slot[stores[w.event]]) for w in last.writes
            ]
            last.rounds.append(round_)
            for write in last.writes:
                self.in_register.pop(write.thread, None)
        else:
            # A max spelt with `if` combines by copying one cell over another.
            writes = [
                self._write(e, self.thread[e], slot[e], [v], self._distance(self.place.get(v, -1), slot[e]))
                for e, v in rows
            ]
            copies = to_work and all(write.distance is not None for write in writes)
            self._start("combine" if copies else "store", round_, writes)
        for event, value in rows:
            if to_work and value >= 0:
                self.place[value] = self.home[value] = slot[event]
                self.gathered.discard(value)

    def _completes(self, last: Draft, round_: Round, values: list[int], to_work: bool) -> bool:
        """Whether a store keeps just what the last step combined."""
        if last.kind != "combine" or {write.event for write in last.writes} != set(values):
            return False
        return to_work or self.slot[round_.rows[0]] in (s for write in last.writes for s in write.sources)

    def _atomic(self, round_: Round) -> None:
        writes = []
        for event in round_.rows:
            self.place[event] = cell = self.slot[event]
            if self.right[event] != OUTSIDE:  # else a compare-and-swap that changed nothing
                write = self._write(event, self.thread[event], cell, [self.source(self.right[event])])
                writes.append(
                    write._replace(sources=[cell, *write.sources], reads=[self.left[event], *write.reads])
                )
        last = self.drafts[-1] if self.drafts else None
        if last and last.kind == "atomic" and last.line == round_.line and not last.barriers:
            last.writes += writes
            last.rounds.append(round_)
        elif writes:
            self._start("atomic", round_, writes)
