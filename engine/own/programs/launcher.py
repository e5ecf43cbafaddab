"""Runs a program's launches, and writes down what each one showed."""

from dataclasses import replace
from zlib import crc32

from ...analysis.findings.finding import Finding
from ...backends.model.persistent.launch import Ran
from ...backends.model.persistent.session import LaunchWork
from ...core.trace.hazards import Hazard, UnwrittenRead
from ...core.trace.journal import Checked, HostCall, Journal, Launched, Recognised
from .histories import Histories
from .launch import ProgramLaunch
from .lost_results import LostResults
from .program import Wishes
from .recognise import recognise
from .totals import RepeatedTotals
from .unread import Coverage
from .unwritten import Unwritten

_MOST_FAULTY_PICTURES = 20
_MOST_REMEMBERED = 4096


class Launcher:
    """A launch that repeats an earlier one gets its words, and costs no analysis."""

    def __init__(self, journal: Journal, wishes: Wishes, histories: Histories) -> None:
        self._journal, self._wishes, self._histories = journal, wishes, histories
        self.unwritten = Unwritten(journal, self._add_to_picture)
        self.totals = RepeatedTotals(journal, histories)
        self.lost = LostResults(journal, histories)
        self._coverage = Coverage(journal, histories)
        self.count = 0
        self._recognised: dict[object, Recognised] = {}
        self._faults: dict[object, list[Finding]] = {}
        self._pictured: set[int] = set()
        self._added: set[tuple[int, Hazard]] = set()

    def run(self, call: HostCall, file: str, work: LaunchWork) -> Ran:
        ran, known = Ran(work), self._doubts
        launch = ProgramLaunch(self.count, call, file, ran, self._histories)
        self.count += 1
        recognised = Recognised(None, "stopped early") if ran.stop else self._recognise(ran)
        # An integer total may wrap and wrap back, and an infinity may be divided away.
        hazards = [each for each in ran.hazards if not (recognised.problem and each.kind == "overflow")]
        checked: Checked = "incomplete" if ran.stop or ran.unchecked else "all"
        left = () if ran.stop else tuple(self._coverage.unread(launch))
        self._journal.add(
            Launched(launch.number, call, work.kernel.name, work.geometry, recognised, left, checked)
        )
        for fault in self._faults_of(launch, hazards):
            self._journal.add(replace(fault, launch=launch.number))
        if recognised.accusation and not hazards:
            headline, advice = (
                "The answer is not what the kernel's name says",
                "Check the kernel on its own, with `reduction-lab check`, to see where the values go wrong.",
            )
            self._journal.add(
                Finding(
                    "wrong-result",
                    call.line,
                    headline,
                    recognised.accusation,
                    advice,
                    launch.number,
                    file=call.file,
                )
            )
        garbage = self.unwritten.read_by(launch)
        hazards += self.lost.after(launch, recognised)
        for use in ran.uses:
            if use.is_written and (history := self._histories.get(use.allocation)):
                history.wrote(call, "wrote", int(use.written[use.touched].sum()) * use.cell, use.written)
        self.totals.left_by(launch, recognised)
        if self._is_pictured(launch, is_news=self._doubts > known):
            self._pictured.add(launch.number)
            self._journal.pictures.add((launch.number, launch.picture(hazards, recognised)))
        ran.finish()
        self.unwritten.spread(launch, garbage)
        return ran

    @property
    def _doubts(self) -> int:
        """How many different findings there are, with those that a later call may yet bring to light."""
        return len(self._faults) + self.unwritten.suspicions + len(self.totals.repeats) + self.lost.suspicions

    def _recognise(self, ran: Ran) -> Recognised:
        work, size = ran.work, ran.work.geometry
        scalars = tuple(p for p in work.parameters if not work.heap.near(int.from_bytes(p[:8], "little")))
        amounts = tuple((each.reads, each.writes, bool(each.start.any())) for each in ran.arguments)
        key: object = (
            work.kernel,
            size.grid,
            size.block,
            scalars,
            amounts,
            bool(ran.hazards),
            bool(ran.garbage),
        )
        if len(self._recognised) > _MOST_REMEMBERED:
            self._recognised.clear()
        # From another start, the same launch may leave another result.
        found = self._recognised.get(key, Recognised())
        if found.problem and not found.on_top and any(each.start.any() for each in ran.arguments):
            key = key, *(crc32(each.start.tobytes()) for each in ran.arguments)
        if key not in self._recognised:
            self._recognised[key] = recognise(ran)
        return self._recognised[key]

    def _faults_of(self, launch: ProgramLaunch, hazards: list[Hazard]) -> list[Finding]:
        if not hazards:
            return []
        key = launch.call, launch.file, frozenset((type(h), h.at.line, h.array) for h in hazards)
        if key not in self._faults:
            self._faults[key] = list(launch.faults(hazards))
        return self._faults[key]

    def _is_pictured(self, launch: ProgramLaunch, is_news: bool) -> bool:
        wished = self._wishes.pictured
        room = len(self._pictured) < len(wished) + _MOST_FAULTY_PICTURES
        return launch.ran.followed and (launch.number in wished or bool(wished and is_news and room))

    def _add_to_picture(self, number: int, hazard: UnwrittenRead) -> None:
        if number in self._pictured and (number, hazard) not in self._added:
            self._added.add((number, hazard))
            self._journal.pictures.add((number, hazard))
