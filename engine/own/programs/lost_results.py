"""Work that a launch loses. It is a fault once a result made from that launch reaches the host."""

from dataclasses import dataclass, replace
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from ...analysis.findings.finding import Finding
from ...analysis.words import capitalised
from ...backends.model.lost_work import Audit, lost_work
from ...backends.model.lost_work.subject import Subject
from ...backends.model.machine.memory import Region
from ...backends.model.persistent.heap import Allocation
from ...backends.model.persistent.launch import Ran
from ...backends.model.persistent.usage import LaunchArgument, Use
from ...core.plan import Launch
from ...core.trace.hazards import DroppedInput, EndsAtStart, Hazard
from ...core.trace.journal import HostCall, Journal, Note, Recognised, Withdrawn
from .histories import Histories
from .launch import ProgramLaunch
from .unread import held

_SMALL, _LARGE = 1 << 16, 1 << 22
"""Between these numbers of values read, a launch's totals are followed only if it has far fewer results."""
_MOST_REMEMBERED = 4096
_MOST_CARRIED = 16
"""The losses that one result remembers."""


@dataclass(eq=False)
class _Loss:
    finding: Finding
    is_reported: bool = False
    is_made_good: bool = False
    """Whether a later launch read the values that this one did not."""


@dataclass(frozen=True)
class _Mark:
    """One cell that holds a result of a launch that lost work. The result lasts as long as these bytes do."""

    loss: _Loss
    at: slice
    contents: bytes

    def is_in(self, data: np.ndarray) -> bool:
        return data[self.at].tobytes() == self.contents


class LostResults:
    def __init__(self, journal: Journal, histories: Histories) -> None:
        self._journal, self._histories = journal, histories
        self._known: dict[object, Audit] = {}
        self._findings: dict[object, Finding] = {}
        self._marks: WeakKeyDictionary[Allocation, list[_Mark]] = WeakKeyDictionary()
        self._unread: WeakKeyDictionary[Allocation, list[tuple[_Loss, int]]] = WeakKeyDictionary()
        """For each input, the losses that are only values left unread, each with the first such byte."""

    @property
    def suspicions(self) -> int:
        return len(self._findings)

    def after(self, launch: ProgramLaunch, recognised: Recognised) -> list[Hazard]:
        """Ask before the launch's writes are in the histories.

        Returns what it lost that no later launch can make good.
        """
        ran, certain = launch.ran, []
        losses = [loss for use in ran.uses for loss in self._taken_over(use)]
        for hazard in self._lost_by(launch, recognised):
            use = next((use for use in ran.uses if use.name == hazard.array), None)
            own = use.renumbered(hazard) if use else hazard
            if (key := (launch.call, launch.file, own)) not in self._findings:
                self._findings[key] = next(launch.faults([own]))
            losses.append(_Loss(replace(self._findings[key], launch=launch.number)))
            if (
                use
                and isinstance(hazard, DroppedInput)
                and hazard.fate in ("beyond-grid", "never-read", "skipped")
            ):
                self._unread.setdefault(use.allocation, []).append((losses[-1], hazard.cell * use.cell))
            else:
                certain.append(own)
        # Launches that repeat one fault need only the latest mark.
        latest = {(loss.finding.host, loss.finding.what): loss for loss in losses if not loss.is_made_good}
        for use in (use for use in ran.uses if use.is_written):
            self._mark(use, list(latest.values())[-_MOST_CARRIED:])
        return certain

    def _taken_over(self, use: Use) -> list[_Loss]:
        """The earlier losses that a launch builds on, by reading one array. It may make some good, too."""
        waiting = []
        for loss, byte in self._unread.pop(use.allocation, ()):
            loss.is_made_good = bool(use.read[byte // use.cell])
            if not loss.is_made_good:
                waiting.append((loss, byte))
            elif loss.is_reported:
                self._journal.add(Withdrawn(loss.finding))
        if waiting:
            self._unread[use.allocation] = waiting[-_MOST_REMEMBERED:]
        return [
            mark.loss
            for mark in self._marks.get(use.allocation, ())
            if mark.is_in(use.before)
            and (use.read[mark.at.start // use.cell] or use.has_atomics)
            # A min that a later launch lowers did not end at its start after all.
            and not (isinstance(mark.loss.finding.hazard, EndsAtStart) and not mark.is_in(use.region.data))
        ]

    def _mark(self, use: Use, losses: list[_Loss]) -> None:
        kept = [
            mark for mark in self._marks.pop(use.allocation, ()) if not use.written[mark.at.start // use.cell]
        ]
        if losses:
            start = int(use.written.argmax()) * use.cell
            at = slice(start, start + max(use.cell, 4))
            kept += [_Mark(loss, at, use.region.data[at].tobytes()) for loss in losses]
        if kept:
            self._marks[use.allocation] = kept[-_MOST_REMEMBERED:]
        for loss in losses if use.allocation.host is not None else ():
            self._report(loss, f"The result is in {use.name}, which the host can read.")

    def copied(self, source: Allocation, target: Allocation, shift: int) -> None:
        """Between two allocations on the device. Bytes move by `shift`."""
        for mark in self._marks.get(source, ()):
            moved = replace(mark, at=slice(mark.at.start + shift, mark.at.stop + shift))
            if target is not source and moved.at.start >= 0 and moved.is_in(target.data):
                self._marks.setdefault(target, []).append(moved)

    def copied_back(self, call: HostCall, allocation: Allocation) -> None:
        for mark in self._marks.get(allocation, ()):
            if mark.is_in(allocation.data):
                place = capitalised(call.place(mark.loss.finding.file))
                self._report(mark.loss, f"{place} copies the result to the host.", call)

    def _report(self, loss: _Loss, how: str, *calls: HostCall) -> None:
        if not (loss.is_reported or loss.is_made_good):
            finding, loss.is_reported = loss.finding, True
            self._journal.add(replace(finding, what=f"{finding.what} {how}", host=(*finding.host, *calls)))

    def _lost_by(self, launch: ProgramLaunch, recognised: Recognised) -> tuple[Hazard, ...]:
        ran, work = launch.ran, launch.ran.work
        if ran.stop or ran.hazards or not ran.inputs or not any(use.is_written for use in ran.uses):
            return ()
        numbers = frozenset(
            int.from_bytes(given, "little", signed=True) for given in work.parameters if len(given) in (4, 8)
        ) - {view.address for view in work.arrays.values()}
        is_stuck = any(use.has_atomics and self._leaves_a_zero(use) for use in ran.uses)
        amounts = tuple(
            (each.reads, each.writes, each.view.address - each.use.allocation.address)
            for each in ran.arguments
        )
        key = work.kernel, work.geometry.grid, work.geometry.block, numbers, amounts, is_stuck
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        if key not in self._known:
            is_judged = bool(recognised.problem or recognised.accusation)
            self._known[key] = self._audit(ran, numbers, needs_totals=is_stuck or not is_judged)
            if why := self._known[key].not_followed:
                self._journal.add(Note(launch.call, _unchecked(launch, why)))
        # Whether a min ends at its start depends on the data, so the next launch has to be looked at again.
        found = self._known[key]
        if any(isinstance(hazard, EndsAtStart) for hazard in found.hazards):
            del self._known[key]
        return found.hazards

    @staticmethod
    def _leaves_a_zero(use: Use) -> bool:
        """Whether some cell that it updates is still zero."""
        size = max(use.cell, 4)
        cells = (use.touched.start + np.flatnonzero(use.written[use.touched])[:64]) * use.cell // size
        return not use.region.data.reshape(-1, size)[cells].any(axis=1).all()

    def _audit(self, ran: Ran, numbers: frozenset[int], needs_totals: bool) -> Audit:
        work, inputs = ran.work, [each for each in ran.inputs if each.name == each.use.name]
        reads = {
            each.name: each.use.read
            | each.use.written
            | ~held(each.use, self._histories[each.use.allocation])
            for each in inputs
        }
        told = {each.name: _told(each, numbers) for each in inputs}
        launch = Launch(work.geometry.grid, work.geometry.block, work.geometry.shared_bytes, work.kernel, ())
        subject = Subject(launch, ran.session_with, told, numbers, partial(self._is_zeroed_by_host, ran))
        most = max(each.reads for each in ran.inputs)
        has_tail = any(not reads[name][cells.stop - 1] for name, cells in told.items() if cells)
        results = sum(each.writes for each in ran.arguments if each not in ran.inputs)
        has_few = 8 * sum(each.writes for each in ran.arguments) <= most
        is_wanted, is_affordable = needs_totals or has_tail, most <= _SMALL or (has_few and most <= _LARGE)
        audit = lost_work(subject, reads, in_totals=is_wanted and is_affordable)
        # A launch with about as many results as inputs has no totals, unless it builds them in its input.
        may_have_totals = has_few or (8 * results <= most and "bar.sync" in work.kernel.ptx)
        return audit if is_wanted and may_have_totals else Audit(audit.hazards)

    def _is_zeroed_by_host(self, ran: Ran, region: Region, start: float) -> bool:
        """Any other start may be the best value so far, from the host or from an earlier launch."""
        histories = (
            self._histories.get(use.allocation) for use in ran.uses if use.region.address == region.address
        )
        return start == 0 and all(history is None or history.results is None for history in histories)


def _unchecked(launch: ProgramLaunch, why: str) -> str:
    return (
        f"The launch on {launch.call.place(launch.file)} was not checked for values that a total drops or "
        f"takes twice, because {why}."
    )


def _told(argument: LaunchArgument, numbers: frozenset[int]) -> range:
    """The cells that a kernel is told of: its whole argument, or as many of those as one of its numbers
    says."""
    use, extent = argument.use, argument.view.extent
    first, size = (extent.start - use.allocation.address) // use.cell, len(extent) // use.cell
    if len(extent) != argument.view.nbytes:  # a slice with gaps
        return range(0)
    reach = size - int(use.read[first : first + size][::-1].argmax())
    return range(first, first + min((number for number in numbers if reach <= number <= size), default=size))
