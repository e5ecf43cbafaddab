"""Rounds joined into steps: a round of combining, with the loads that feed it and the store that keeps it."""

from ...core.trace.data import CONSTANT, GARBAGE, OUTSIDE, Kind
from ..rounds import Round
from ..story import Strip
from .group_writes import GroupWriter
from .groups import grouped
from .load_steps import Loader
from .step_writes import Draft, StepKind, Write, condensed
from .stretches import RoundGroup


class Drafter(Loader):
    def draft(self) -> list[Draft]:
        handlers = {Kind.LOAD: self._load, Kind.SHUFFLE: self._shuffle, Kind.COMBINE: self._combine,
                    Kind.STORE: self._store, Kind.ATOMIC: self._atomic}  # fmt: skip
        flow = self.places.flow
        for each in grouped(flow, self.registers.threads):
            if isinstance(each, RoundGroup):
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
            first = self._free(round_).first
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
        homes = self.home.get(a, -1), self.home.get(b, -1)
        if a >= 0 and self.kind[a] != Kind.LOAD:
            self.home[event] = homes[0]
        elif b >= 0 and self.kind[b] != Kind.LOAD:
            self.home[event] = homes[1]
        else:
            self.home[event] = min(homes) if min(homes) >= 0 else max(homes)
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
        first, writes = self._free(round_, filled).first, []
        for event, thread, lane, own, other in lanes:
            sources = [self._in_lane(own, thread, filled), self._in_lane(other, lane, filled)]
            distance = abs(lane - thread) or None if lane >= 0 else None
            writes.append(Write(event, thread, first + thread, sources, [own, other], distance=distance))
        self._start("shuffle", round_, self.places.held(writes))

    def _in_lane(self, event: int, lane: int, strip: Strip) -> int:
        """The slot of a lane's value. For a constant, or for garbage, it is the lane's register."""
        if lane < 0 or (event >= 0 and (self.kind[event], self.left[event]) != (Kind.SHUFFLE, GARBAGE)):
            return self.places.of(event)
        return strip.first + lane if lane < self.registers.threads else -1

    def _group(self, group: RoundGroup) -> None:
        writer, flow, filled = GroupWriter(self.places, group), self.places.flow, tuple[Strip, ...]()
        for shuffle, user in writer.shuffles.items() if group.together else ():
            held, constants = writer.offered(shuffle)
            if held or constants:
                filled += (self._fill_registers(flow.rounds[user], held, constants, filled),)
                writer.constants |= {(shuffle, lane): filled[-1].first + lane for lane in constants}
        self._close_gathering()
        if writes := writer.writes():
            rounds = [flow.rounds[index] for index in group.rounds]
            kind, stores = (
                writer.kind(writes),
                [row for r in rounds if r.kind == Kind.STORE for row in r.rows],
            )
            self.drafts.append(Draft(kind, rounds[0].line, self.places.held(writes), rounds, group=group))
            self._stored(stores)

    def _store(self, round_: Round) -> None:
        values = [self.left[event] for event in round_.rows]
        to_work, last = self.role[round_.rows[0]] == "work", self.drafts[-1] if self.drafts else None
        loading = last is None or self._loading()
        fresh = [
            value in self.gathered and (self.kind[value] == Kind.LOAD or loading)
            for value in values
            if value >= 0
        ]
        if to_work and all(fresh) and (fresh or loading):
            self._load_cells(round_)
        elif last and self._completes(last, round_, values, to_work):
            self._complete(last, round_, values)
        else:
            self._copy(last, round_, to_work)
        if to_work:
            self._stored(round_.rows)

    def _copied(self, store: int) -> Write:
        value, slot = self.left[store], self.slot[store]
        return self._write(
            store, self.thread[store], slot, [value], self.places.distance(self.place.get(value, -1), slot)
        )

    def _copy(self, last: Draft | None, round_: Round, to_work: bool) -> None:
        writes = [self._copied(event) for event in round_.rows]
        if to_work and all(write.distance is not None for write in writes):
            self._start("combine", round_, writes)  # one cell over another
        elif last and _goes_on(last, "store", round_) and _are_apart(last.writes, writes):
            last.writes += writes
            last.rounds.append(round_)
        else:
            self._start("store", round_, writes)

    def _stored(self, stores: list[int]) -> None:
        """Draw stored values in their cells from now on, unless they are used after those are overwritten."""
        values = {self.left[event]: self.slot[event] for event in stores if self.left[event] >= 0}
        for value in (self.left[event] for event in stores if self.outlasting[event]):
            if self.role[value] == "input" or self.places.in_register(value):
                values.pop(value, None)
        self.place.update(values)
        self.home.update(values)
        self.gathered.difference_update(values)
        self.registers.release(list(values))

    def _completes(self, last: Draft, round_: Round, values: list[int], to_work: bool) -> bool:
        """Whether a store keeps what the last step combined. A scan's first threads only pass a cell on."""
        if last.kind != "combine" or (last.group and any(self.outlasting[event] for event in round_.rows)):
            return False
        combined, first = {write.event for write in last.writes}, self.slot[round_.rows[0]]
        if combined == set(values):
            return to_work or first in (slot for write in last.writes for slot in write.sources)
        other_arm = first in self.places.strip_of(last.writes[0].target).slots and not last.barriers
        if not (to_work and (other_arm or combined <= set(values))):
            return False
        busy = {write.thread for write in last.writes}
        passed = ((e, value) for e, value in zip(round_.rows, values, strict=True) if value not in combined)
        return all(
            self.thread[e] not in busy and value >= 0 and self.role[value] == "work" for e, value in passed
        )

    def _complete(self, last: Draft, round_: Round, values: list[int]) -> None:
        stores, combined = dict(zip(values, round_.rows, strict=True)), {write.event for write in last.writes}
        last.writes = [
            Write(store, w.thread, self.slot[store], *w[3:]) if (store := stores.get(w.event, -1)) >= 0 else w
            for w in last.writes
        ]
        passing = (self._copied(event) for event in round_.rows if self.left[event] not in combined)
        last.writes += [write._replace(distance=None) for write in passing]
        last.rounds.append(round_)
        self.place.update((value, self.slot[event]) for value, event in stores.items() if value >= 0)
        self.registers.release(values)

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
