"""Follows garbage from launch to launch. It is a fault once it decides something, or reaches the host."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...analysis.findings.finding import Finding
from ...analysis.words import capitalised
from ...backends.model.persistent.garbage import GarbageRead
from ...backends.model.persistent.heap import UNWRITTEN, Allocation
from ...core.text import counted
from ...core.trace.hazards import UnwrittenRead
from ...core.trace.journal import HostCall, Journal, Note
from .calls import host_finding
from .histories import History
from .launch import ProgramLaunch

_MOST_MARKS = np.iinfo(np.uint16).max


@dataclass(frozen=True)
class _Suspicion:
    fault: Finding
    hazard: UnwrittenRead
    allocation: int


class Unwritten:
    def __init__(self, journal: Journal, drawn: Callable[[int, UnwrittenRead], None]) -> None:
        """`drawn` hears of a launch's hazard once it has turned out to matter."""
        self._journal, self._drawn = journal, drawn
        self._marks: dict[tuple[object, ...], int] = {}
        self._suspicions: dict[int, _Suspicion] = {}
        self.excused = 0
        """Allocations up to this number were there when a call failed, which explains their emptiness."""

    @property
    def suspicions(self) -> int:
        return len(self._suspicions)

    def read_by(self, launch: ProgramLaunch) -> list[tuple[GarbageRead, int]]:
        """The launch's reads of garbage, each with the mark that bytes made from it will carry.

        Ask before the launch's writes are in the histories.
        """
        return [(read, self._mark(launch, read)) for read in launch.ran.garbage]

    def _mark(self, launch: ProgramLaunch, read: GarbageRead) -> int:
        allocation = read.use.allocation
        if read.mark != UNWRITTEN:
            return read.mark
        if allocation.number <= self.excused:
            return 0
        history = launch.histories[allocation]
        key = launch.call, launch.file, read.hazard.at.line, history.made, *history.writers
        mark = self._marks.setdefault(key, min(UNWRITTEN + 1 + len(self._marks), _MOST_MARKS))
        if mark not in self._suspicions:
            fault = _with_its_cause(next(launch.faults([read.hazard])), read, history)
            self._suspicions[mark] = _Suspicion(fault, read.hazard, allocation.number)
        return mark

    def spread(self, launch: ProgramLaunch, reads: list[tuple[GarbageRead, int]]) -> None:
        for read, mark in reads:
            if mark and not read.hazard.reaches_output:
                later = f"Line {read.hazard.at.line} branches on a value computed from it, or indexes by one."
                self._confirm(mark, later if read.mark != UNWRITTEN else "")
            for use, grains in read.spoils.items() if mark else ():
                if use.allocation.host is None:
                    use.allocation.mark(grains, use.region.grain, mark)
                else:
                    self._confirm(mark, f"It ends in {use.name}, which the host can read.")

    def _confirm(self, mark: int, how: str, *calls: HostCall) -> None:
        fault, hazard = self._suspicions[mark].fault, self._suspicions[mark].hazard
        self._journal.add(replace(fault, what=f"{fault.what} {how}".strip(), host=(*fault.host, *calls)))
        self._drawn(fault.launch or 0, hazard)

    def copied_back(
        self, call: HostCall, marks: np.ndarray, allocation: Allocation, history: History, launches: int
    ) -> None:
        """Whether the host uses all that it copies cannot be seen, so a copy with gaps gets only a note."""
        for mark in np.unique(marks[marks > UNWRITTEN]).tolist():
            back = call.place(self._suspicions[mark].fault.file)
            self._confirm(mark, f"{capitalised(back)} copies a result computed from it to the host.", call)
        empty, label = int(np.count_nonzero(marks == UNWRITTEN)), history.label(call.file)
        if not empty or allocation.number <= self.excused:
            return
        here = capitalised(call.place(call.file))
        copies = f"{here} copies {counted(marks.size, 'byte')} of {label} to the host"
        if empty < marks.size or launches == history.launches_before:
            doubt = "If the program uses those, they are garbage."
            self._journal.add(Note(call, f"{copies}, and nothing had written {empty:,} of them. {doubt}"))
            return
        self._journal.add(
            host_finding(
                "uninit-read",
                call,
                "The host copies back a result that was never written",
                f"{copies}, and nothing has written any of them. Memory does not start at zero.",
                "Check that the kernel leaves its result here, and that a thread reaches that store.",
                host=(history.made,),
            )
        )


def _with_its_cause(fault: Finding, read: GarbageRead, history: History) -> Finding:
    """What the host did, and left undone, to the array."""
    use, file = read.use, fault.file
    assert use.region.garbage is not None
    wanted = use.written if read.hazard.at.action == "atomic" else use.read
    needed = int(np.count_nonzero(wanted)) * use.cell
    proper = int(np.count_nonzero(use.region.garbage.reshape(-1, use.cell)[wanted] != UNWRITTEN))
    reads = f"the {counted(needed, 'byte')} that line {fault.line} reads"
    launch = fault.host[0].place(file)
    if not (history.writers or proper):
        cause = f"{history.made.place(file)} allocated it, and nothing set it before the launch on {launch}."
        advice = "Before the launch, copy the data into it; or, if it is a total, zero it."
        return replace(
            fault, what=f"{fault.what} {capitalised(cause)}", advice=advice, host=(history.made, *fault.host)
        )
    if not history.writers:
        return replace(
            fault, what=f"{fault.what} The host set {proper:,} of {reads}.", host=(history.made, *fault.host)
        )
    writer, (verb, nbytes) = [*history.writers.items()][-1]
    who = ("the launch on " if verb == "wrote" else "") + writer.place(file)
    if nbytes == proper:
        cause = f"{who} {verb} {proper:,} of {reads}."
    else:
        cause = (
            f"only {proper:,} of {reads} were written. Last, {who} {verb} {counted(nbytes, 'byte')} there."
        )
    advice = (
        "Make the two launches agree on how many values there are."
        if verb == "wrote"
        else "Check that size: it counts bytes, not values. Or keep the kernel within what was written."
        if use.views and use.views[use.name].shape is None
        else "Copy the whole array, or keep the kernel within what was copied."
    )
    return replace(
        fault, what=f"{fault.what} {capitalised(cause)}", advice=advice, host=(writer, *fault.host)
    )
