"""Load steps, which stay open while values come from the input, or enter registers to be shuffled."""

from ...core.trace.data import CONSTANT, Kind
from ..rounds import Round
from ..story import Strip
from .step_writes import Draft, StepKind, Write
from .value_places import Places


class Loader:
    def __init__(self, places: Places) -> None:
        self.places, self.registers, self.place = places, places.registers, places.place
        self.kind, self.thread, self.offset = places.kind, places.thread, places.offset
        self.left, self.right, self.slot, self.role = places.left, places.right, places.slot, places.role
        self.outlasting = places.flow.outlasting.tolist()
        self.drafts: list[Draft] = []
        self.home: dict[int, int] = {}
        """The cell that a value belongs to, even while the compiler keeps it in a register."""
        self.gathered: set[int] = set()
        """The values made of inputs alone."""
        self.told: set[int] = set()
        """The gathered values whose making an earlier step shows."""
        self.telling: set[int] = set()
        """The gathered values whose making the open load step shows."""
        self.shuffles: dict[int, list[int]] = {}
        self.gathering: dict[int, Write] = {}
        """The open load step's writes to registers, by slot."""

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
        if self.kind[value] == Kind.LOAD and self.slot[value] >= 0:
            return Write(
                write.event, write.thread, write.target, [self.slot[value]], [value], 0, write.distance
            )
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
        sources, undrawn = list(map(self.places.of, reads)), 0
        if -1 in sources:
            pairs = zip(sources, reads, strict=True)
            undrawn = sum(slot < 0 <= read and self.kind[read] == Kind.LOAD for slot, read in pairs)
        return Write(event, thread, target, sources, reads, undrawn, distance)

    def _free(self, round_: Round, wanted: Strip | None = None) -> Strip:
        flow, rows = self.places.flow, round_.rows
        threads = [self.thread[event] for event in rows]
        return self.registers.free(threads, rows[0], flow.round_of[rows[0]], [wanted])

    def _load(self, round_: Round) -> None:
        slots = {event: self.slot[event] for event in round_.rows}
        self.place.update(slots)
        self.home.update(slots)
        if self.role[round_.rows[0]] == "input":  # a round's events are all loads from one array
            self.gathered.update(slots)

    def _shuffle(self, round_: Round) -> None:
        for event in round_.rows:
            self.place[event] = self.place.get(self.left[event], -1)
        constants = {self.offset[event]: event for event in round_.rows if self.left[event] == CONSTANT}
        for lane, event in constants.items():
            self.shuffles[lane] = [*self.shuffles.get(lane, ())[-1:], event]

    def _gather(self, round_: Round, values: list[int]) -> None:
        """Only a thread's last total is drawn, so each takes the place of the one before."""
        self._open_load(round_)
        first = (self.registers.at(next(iter(self.gathering), -1)) or self._free(round_)).first
        threads = map(self.thread.__getitem__, round_.rows)
        writes = [
            Write(event, thread, first + thread, [-1], [event])  # `_close_gathering` finds its inputs
            if event == value
            else self._write(event, thread, first + thread, [value])
            for event, thread, value in zip(round_.rows, threads, values, strict=True)
        ]
        self.gathering.update((write.target, write) for write in self.places.held(writes))

    def _load_cells(self, round_: Round) -> None:
        """Stores of inputs, or of their totals, which then need no register."""
        step, rows = self._open_load(round_), [(event, self.left[event]) for event in round_.rows]
        first = not any(write.sources for write in (*step.writes, *self.gathering.values()))
        if first and any(value >= 0 for _, value in rows):
            step.line = round_.line
        step.writes += [self._from_inputs(Write(e, self.thread[e], self.slot[e], [], []), v) for e, v in rows]
        moved = [value for event, value in rows if not self.outlasting[event]]
        for value in moved:
            if (held := self.gathering.get(self.place.get(value, -1))) and held.event == value:
                del self.gathering[held.target]
        self.registers.release(moved)

    def _fill_registers(
        self,
        round_: Round,
        needed: dict[int, int],
        constants: dict[int, float],
        taken: tuple[Strip, ...] = (),
    ) -> Strip:
        """Show values entering the registers that a shuffle is about to read, and give those."""
        registers, padding = self.registers, next(iter(self.shuffles.values()), [])
        needed = {thread: event for thread, event in needed.items() if thread < registers.threads}
        there = {t: self.place[e] for t, e in needed.items() if self.places.in_register(e)}
        cells = [thread for thread in (*needed, *constants) if thread not in there]
        strip, user = registers.at(max(there.values(), default=-1)), round_.rows[0]
        if strip is None or cells:
            strip = registers.free(cells or [0], user, self.places.flow.round_of[user] - 1, [strip], taken)
        writes = []
        for thread in cells:
            event, target = needed.get(thread, CONSTANT), strip.first + thread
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
        return strip
